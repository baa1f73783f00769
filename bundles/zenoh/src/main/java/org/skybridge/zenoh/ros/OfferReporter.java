package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.KeyIndex;
import org.skybridge.zenoh.mapping.BridgeTokens;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.DeclarationTable;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.routing.Interest;

/**
 * Tells the gateway's router what the sessions publish and serve. A token describes a publisher in full. An interest
 * or a sample only hints at a publisher, so hints count only while no token describes the topic.
 */
final class OfferReporter {
    /** Keys that one session may make known by samples alone. */
    private static final int MAX_SAMPLED_KEYS = 1024;

    /** A server that a session has announced, and the key that it answers under. */
    record Server(Face face, KeyExpr key, String hash, boolean isBridge) {}

    private record Name(int domain, String name, String type) {
        Name(Topic topic) {
            this(topic.domain(), topic.name(), topic.type());
        }
    }

    /** The evidence for one topic. */
    private static final class Evidence {
        int tokens;
        int hints;

        /** The topic as the last hint gave it. */
        @Nullable
        Topic guess;

        @Nullable
        Handle hinted;
    }

    private final Exchange exchange;
    private final LivelinessTokens tokens;
    private final DeclarationTable declarations;
    private final Map<Name, Evidence> evidenceByTopic = new HashMap<>();
    /** By the declaration or interest that is the evidence. */
    private final Map<Object, Handle> reports = new HashMap<>();

    private final Map<Face, List<Handle>> sampled = new HashMap<>();
    private final KeyIndex<Server> servers = new KeyIndex<>();
    private final Set<Face> rosNodes = new HashSet<>();

    OfferReporter(Exchange exchange, LivelinessTokens tokens, DeclarationTable declarations) {
        this.exchange = exchange;
        this.tokens = tokens;
        this.declarations = declarations;
    }

    void onToken(Face from, Declaration token) {
        if (tokens.isOwn(token.key)) {
            return;
        }
        LivelinessTokens.Offer offer = LivelinessTokens.offerOf(token.key, exchange.domain());
        Mark link = LivelinessTokens.linkOf(token.key);
        if (offer != null) {
            reports.put(
                    token,
                    from.quota.offer(
                            offer.topic(), () -> offer.isServer() ? reportServer(from, offer, null) : report(offer)));
        } else if (BridgeTokens.isOfBridge(token.key)) {
            onBridgeToken(from, token);
        } else if (!link.equals(Mark.NONE)) {
            reports.put(token, exchange.meet(link));
        } else if (!from.isPico && !LivelinessTokens.nodeName(token.key).isEmpty()) {
            rosNodes.add(from);
        }
    }

    private void onBridgeToken(Face from, Declaration token) {
        BridgeTokens.Endpoint endpoint = BridgeTokens.endpointOf(token.key);
        Topic topic = endpoint == null ? null : endpoint.topic(exchange.domain());
        if (endpoint == null || topic == null) {
            return;
        }
        boolean isServer = endpoint.kind().equals(LivelinessTokens.SERVER);
        LivelinessTokens.Offer offer = new LivelinessTokens.Offer(topic, Mark.NONE, isServer);
        if (isServer) {
            reports.put(token, from.quota.offer(topic, () -> reportServer(from, offer, KeyExpr.of(endpoint.key()))));
        } else if (endpoint.kind().equals(LivelinessTokens.PUBLISHER)) {
            reports.put(token, from.quota.offer(topic, () -> reportBridged(offer, endpoint.key())));
        }
    }

    /** The token also explains the plain key, which is then no topic of its own unless a route asks for it. */
    private Handle reportBridged(LivelinessTokens.Offer publisher, String key) {
        Topic plain = new Topic(exchange.domain(), key, "", Qos.DEFAULT);
        int weight =
                exchange.routedNames().stream().anyMatch(names -> !names.equals(TopicPattern.ALL) && names.matches(key))
                        ? 0
                        : 1;
        Handle report = report(publisher);
        count(plain, weight, 0);
        return () -> {
            count(plain, -weight, 0);
            report.close();
        };
    }

    void onInterest(Interest interest) {
        Topic topic = hintedBy(interest.owner(), interest.key());
        if (topic != null) {
            reports.put(interest, interest.owner().quota.offer(topic, () -> hint(topic)));
        }
    }

    void onSample(Face from, KeyExpr key) {
        Topic topic = hintedBy(from, key);
        if (topic != null && !evidenceByTopic.containsKey(new Name(topic))) {
            List<Handle> hints = sampled.computeIfAbsent(from, unused -> new ArrayList<>());
            if (hints.size() < MAX_SAMPLED_KEYS) {
                hints.add(from.quota.offer(topic, () -> hint(topic)));
            }
        }
    }

    /**
     * Returns the topic that a key hints at, or null. Hints from gateways and rmw_zenoh nodes are ignored: they give
     * every publisher a token, with the QoS that a hint would have to guess.
     */
    private @Nullable Topic hintedBy(Face from, KeyExpr key) {
        Topic topic = from.leadsToGateways || !from.mayUse(key) ? null : TopicKeys.topic(key, exchange.domain());
        return topic != null && TopicKeys.isRos(topic) && rosNodes.contains(from) ? null : topic;
    }

    void onWithdrawn(Object evidence) {
        Handle report = reports.remove(evidence);
        if (report != null) {
            report.close();
        }
    }

    void onClosed(Face face) {
        rosNodes.remove(face);
        Objects.requireNonNullElse(sampled.remove(face), List.<Handle>of()).forEach(Handle::close);
    }

    /** Returns the servers under every hash. Within one hash, the longest known comes first. */
    List<Server> servers(KeyExpr pattern) {
        return servers.intersecting(pattern);
    }

    private Handle reportServer(Face from, LivelinessTokens.Offer offer, @Nullable KeyExpr bridgesKey) {
        Topic topic = offer.topic();
        KeyExpr key = TopicKeys.parseKey(topic, TopicKeys.hashOf(topic));
        if (key == null) {
            return () -> {};
        }
        Server server =
                new Server(from, bridgesKey != null ? bridgesKey : key, TopicKeys.hashOf(topic), bridgesKey != null);
        servers.add(key, server);
        Service.Hashes hashes = new Service.Hashes(topic.hash(), "", "");
        Handle report =
                exchange.offerServer(new Service(topic.domain(), topic.name(), topic.type(), hashes), offer.mark());
        return () -> {
            servers.remove(key, server);
            report.close();
        };
    }

    private Handle report(LivelinessTokens.Offer publisher) {
        Handle offer = exchange.offer(publisher.topic(), publisher.mark());
        int weight = publisher.mark().equals(Mark.NONE) ? 1 : 0;
        count(publisher.topic(), weight, 0);
        return () -> {
            count(publisher.topic(), -weight, 0);
            offer.close();
        };
    }

    private Handle hint(Topic topic) {
        count(topic, 0, 1);
        return () -> count(topic, 0, -1);
    }

    private void count(Topic topic, int tokens, int hints) {
        Evidence entry = evidenceByTopic.computeIfAbsent(new Name(topic), unused -> new Evidence());
        entry.tokens += tokens;
        entry.hints += hints;
        entry.guess = hints > 0 ? topic : entry.guess;
        boolean due = entry.hints > 0 && entry.tokens == 0;
        if (due && entry.hinted == null) {
            entry.hinted = exchange.offer(Objects.requireNonNull(entry.guess), Mark.NONE);
        } else if (!due && entry.hinted != null) {
            entry.hinted.close();
            entry.hinted = null;
        }
        if (entry.tokens + entry.hints == 0) {
            evidenceByTopic.remove(new Name(topic));
            // Someone else may be sending on it still; the next sample will show.
            declarations.invalidateRoutes();
        }
    }
}
