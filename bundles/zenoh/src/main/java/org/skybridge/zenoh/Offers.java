package org.skybridge.zenoh;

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
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * Tells the router who publishes and serves what. A token says all about a publisher. An interest or a sample only hints at one,
 * so hints count while no token tells of the topic.
 */
final class Offers {
    /** Keys that one session may make known by samples alone. */
    static final int MAX_SAMPLED_KEYS = 1024;

    /** A server that a session has announced, and the key that it answers under. */
    record Server(Face face, KeyExpr key) {}

    private record Name(int domain, String name, String type) {
        Name(Topic topic) {
            this(topic.domain(), topic.name(), topic.type());
        }
    }

    /** The evidence for one topic. */
    private static final class Known {
        int tokens;
        int hints;

        @Nullable
        Handle hinted;
    }

    private final Exchange exchange;
    private final Tokens tokens;
    private final Declarations declarations;
    private final Map<Name, Known> known = new HashMap<>();
    /** By the declaration or interest that is the evidence. */
    private final Map<Object, Handle> reports = new HashMap<>();

    private final Map<Face, List<Handle>> sampled = new HashMap<>();
    private final KeyIndex<Server> servers = new KeyIndex<>();
    private final Set<Face> rosNodes = new HashSet<>();

    Offers(Exchange exchange, Tokens tokens, Declarations declarations) {
        this.exchange = exchange;
        this.tokens = tokens;
        this.declarations = declarations;
    }

    void onToken(Face from, Declaration token) {
        if (tokens.isOwn(token.key)) {
            return;
        }
        Tokens.Offer offer = Tokens.offerOf(token.key, exchange.domain());
        Mark link = Tokens.linkOf(token.key);
        if (offer != null) {
            reports.put(
                    token,
                    from.quota.offer(
                            offer.topic(), () -> offer.isServer() ? reportServer(from, offer) : report(offer)));
        } else if (!link.equals(Mark.NONE)) {
            reports.put(token, exchange.meet(link));
        } else if (!from.embedded && !Tokens.nodeName(token.key).isEmpty()) {
            rosNodes.add(from);
        }
    }

    void onInterest(Interest interest) {
        Topic topic = hintedBy(interest.owner(), interest.key());
        if (topic != null) {
            reports.put(interest, interest.owner().quota.offer(topic, () -> hint(topic)));
        }
    }

    void onSample(Face from, KeyExpr key) {
        Topic topic = hintedBy(from, key);
        if (topic != null && !known.containsKey(new Name(topic))) {
            List<Handle> hints = sampled.computeIfAbsent(from, unused -> new ArrayList<>());
            if (hints.size() < MAX_SAMPLED_KEYS) {
                hints.add(from.quota.offer(topic, () -> hint(topic)));
            }
        }
    }

    /** Gateways and rmw_zenoh give every publisher a token, with the QoS that a hint would have to guess. */
    private @Nullable Topic hintedBy(Face from, KeyExpr key) {
        Topic topic = from.leadsToGateways ? null : TopicKeys.topic(key, exchange.domain());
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

    /** Under each hash, the longest known first. */
    List<Server> servers(KeyExpr pattern) {
        return servers.intersecting(pattern);
    }

    private Handle reportServer(Face from, Tokens.Offer offer) {
        Topic topic = offer.topic();
        KeyExpr key = TopicKeys.parseKey(topic, TopicKeys.hashOf(topic));
        if (key == null) {
            return () -> {};
        }
        Server server = new Server(from, key);
        servers.add(key, server);
        Service.Hashes hashes = new Service.Hashes(topic.hash(), "", "");
        Handle report =
                exchange.offerServer(new Service(topic.domain(), topic.name(), topic.type(), hashes), offer.mark());
        return () -> {
            servers.remove(key, server);
            report.close();
        };
    }

    private Handle report(Tokens.Offer publisher) {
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
        Known entry = known.computeIfAbsent(new Name(topic), unused -> new Known());
        entry.tokens += tokens;
        entry.hints += hints;
        boolean due = entry.hints > 0 && entry.tokens == 0;
        if (due && entry.hinted == null) {
            entry.hinted = exchange.offer(
                    new Topic(topic.domain(), topic.name(), topic.type(), topic.hash(), Qos.DEFAULT), Mark.NONE);
        } else if (!due && entry.hinted != null) {
            entry.hinted.close();
            entry.hinted = null;
        }
        if (entry.tokens + entry.hints == 0) {
            known.remove(new Name(topic));
            // Someone else may be sending on it still; the next sample will show.
            declarations.invalidateRoutes();
        }
    }
}
