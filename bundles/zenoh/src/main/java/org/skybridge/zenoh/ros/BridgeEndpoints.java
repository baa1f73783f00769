package org.skybridge.zenoh.ros;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.BridgeTokens;

/**
 * What instances of zenoh-bridge-ros2dds have announced on the link. The gateway's endpoints also use a bridge's key
 * for as long as a bridge has the other end of it.
 */
final class BridgeEndpoints {
    private record End(String kind, String key) {}

    private final Exchange exchange;
    private final Runnable onPresenceChanged;
    private final Map<End, Integer> announced = new HashMap<>();
    private final Map<End, List<Consumer<Boolean>>> followers = new HashMap<>();
    private int tokens;

    BridgeEndpoints(Exchange exchange, Runnable onPresenceChanged) {
        this.exchange = exchange;
        this.onPresenceChanged = onPresenceChanged;
    }

    /** Whether a bridge is there to be told of the topic. It knows no domains, so it is in the link's own. */
    boolean isFor(Topic topic) {
        return tokens > 0 && fits(topic);
    }

    private boolean fits(Topic topic) {
        return topic.domain() == exchange.domain()
                && !topic.type().isEmpty()
                && KeyExpr.parse(BridgeTokens.keyOf(topic)) != null;
    }

    /** For a token of which {@link BridgeTokens#isOfBridge} is true. */
    void onToken(KeyExpr token, boolean made) {
        tokens += made ? 1 : -1;
        if (tokens == (made ? 1 : 0)) {
            onPresenceChanged.run();
        }
        BridgeTokens.Endpoint endpoint = BridgeTokens.endpointOf(token);
        if (endpoint != null) {
            End end = new End(endpoint.kind(), endpoint.key());
            boolean before = announced.containsKey(end);
            announced.merge(end, made ? 1 : -1, (count, change) -> count + change == 0 ? null : count + change);
            if (before != announced.containsKey(end)) {
                List.copyOf(followers.getOrDefault(end, List.of())).forEach(follower -> follower.accept(!before));
            }
        }
    }

    /**
     * Keeps something open while a bridge has an endpoint of a kind on the topic, until the handle is closed.
     *
     * @param opener is given the bridge's key
     */
    Handle whileAnnounced(String kind, Topic topic, Function<KeyExpr, Handle> opener) {
        // A bridge's keys have no hash.
        if (!fits(topic) || topic.match() == HashMatch.SAME) {
            return () -> {};
        }
        End end = new End(kind, BridgeTokens.keyOf(topic));
        ArrayDeque<Handle> open = new ArrayDeque<>(1);
        Consumer<Boolean> follower = isThere -> {
            if (isThere) {
                open.add(opener.apply(KeyExpr.of(end.key())));
            } else if (!open.isEmpty()) {
                open.remove().close();
            }
        };
        followers.computeIfAbsent(end, unused -> new ArrayList<>(1)).add(follower);
        follower.accept(announced.containsKey(end));
        return () -> {
            followers.computeIfPresent(end, (unused, list) -> list.remove(follower) && list.isEmpty() ? null : list);
            follower.accept(false);
        };
    }
}
