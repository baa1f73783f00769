package org.skybridge.zenoh.ros;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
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
import org.skybridge.zenoh.mapping.EndpointToken;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationTable;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Interest;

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

    /** Under every hash. Within one hash, the longest known comes first. */
    final KeyIndex<Server> servers = new KeyIndex<>();

    private final Exchange exchange;
    private final DeclarationTable declarations;
    private final FirstSamples firstSamples;
    private final Map<Name, Evidence> evidenceByTopic = new HashMap<>();
    private final Map<Face, Integer> sampledKeys = new HashMap<>();
    private final Set<Face> rosNodes = new HashSet<>();

    OfferReporter(Exchange exchange, DeclarationTable declarations, FirstSamples firstSamples) {
        this.exchange = exchange;
        this.declarations = declarations;
        this.firstSamples = firstSamples;
    }

    /** For another's token, with what it says if it is an endpoint's. */
    void onToken(Face from, Declaration token, @Nullable EndpointToken endpoint) {
        Topic topic = endpoint == null ? null : endpoint.topic();
        Mark link = LivelinessTokens.linkOf(token.key);
        if (!link.equals(Mark.NONE)) {
            token.held.add(exchange.meet(link));
        } else if (!from.isPico && !LivelinessTokens.nodeName(token.key).isEmpty() && rosNodes.add(from)) {
            from.held.add(() -> rosNodes.remove(from));
        } else if (endpoint == null
                || topic == null
                || (endpoint.isBridged() && endpoint.zid().isGateway())) {
            return;
        } else if (endpoint.kind().equals(LivelinessTokens.SERVER)) {
            token.held.add(from.quota.offer(topic, () -> reportServer(from, endpoint, topic)));
        } else if (endpoint.kind().equals(LivelinessTokens.PUBLISHER)) {
            token.held.add(from.quota.offer(topic, () -> reportPublisher(endpoint, topic)));
        }
    }

    private Handle reportServer(Face from, EndpointToken endpoint, Topic topic) {
        KeyExpr key = TopicKeys.parseKey(topic, TopicKeys.hashOf(topic));
        if (key == null) {
            return Handles.NONE;
        }
        KeyExpr answersUnder = endpoint.isBridged() ? KeyExpr.of(endpoint.keys()) : key;
        Server server = new Server(from, answersUnder, TopicKeys.hashOf(topic), endpoint.isBridged());
        servers.add(key, server);
        Service service =
                new Service(topic.domain(), topic.name(), topic.type(), new Service.Hashes(topic.hash(), "", ""));
        return Handles.of(exchange.offerServer(service, endpoint.mark()), () -> servers.remove(key, server));
    }

    private Handle reportPublisher(EndpointToken endpoint, Topic topic) {
        Handles report = Handles.of(exchange.offer(topic, endpoint.mark()));
        if (endpoint.mark().equals(Mark.NONE)) {
            report.add(note(topic, 1, 0));
        }
        // A bridge's token also explains the plain key, which is then no topic of its own unless a route asks for it.
        Predicate<TopicPattern> asks = names -> !names.equals(TopicPattern.ALL) && names.matches(endpoint.keys());
        if (endpoint.isBridged() && exchange.routedNames().stream().noneMatch(asks)) {
            report.add(note(new Topic(exchange.domain(), endpoint.keys(), "", Qos.DEFAULT), 1, 0));
        }
        return report;
    }

    void onInterest(Interest interest) {
        Topic topic = hintedBy(interest.owner(), interest.key());
        if (topic != null) {
            interest.held().add(interest.owner().quota.offer(topic, () -> note(topic, 0, 1)));
        }
    }

    void onSample(Face from, KeyExpr key) {
        Topic topic = hintedBy(from, key);
        if (topic == null
                || evidenceByTopic.containsKey(new Name(topic))
                || sampledKeys.getOrDefault(from, 0) >= MAX_SAMPLED_KEYS) {
            return;
        }
        sampledKeys.merge(from, 1, Integer::sum);
        from.held.add(() -> sampledKeys.remove(from));
        from.held.add(from.quota.offer(topic, () -> {
            if (exchange.routedNames().stream().anyMatch(names -> names.matches(topic.name()))) {
                firstSamples.keep(key, note(topic, 0, 1));
            }
            return note(topic, 0, 1);
        }));
    }

    /**
     * Returns the topic that a key hints at, or null. Hints from gateways and rmw_zenoh nodes are ignored: they give
     * every publisher a token, with the QoS that a hint would have to guess.
     */
    private @Nullable Topic hintedBy(Face from, KeyExpr key) {
        Topic topic = from.leadsToGateways || !from.mayUse(key) ? null : TopicKeys.topic(key, exchange.domain());
        return topic != null && TopicKeys.isRos(topic) && rosNodes.contains(from) ? null : topic;
    }

    /** Counts evidence until the handle is closed. */
    private Handle note(Topic topic, int tokens, int hints) {
        count(topic, tokens, hints);
        return () -> count(topic, -tokens, -hints);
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
