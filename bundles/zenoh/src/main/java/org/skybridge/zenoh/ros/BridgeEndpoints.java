package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.BridgeTokens;
import org.skybridge.zenoh.mapping.EndpointToken;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.support.SharedHandles;
import org.skybridge.zenoh.tables.Declaration;

/**
 * What instances of zenoh-bridge-ros2dds have announced on the link. The gateway's endpoints also use a bridge's key
 * for as long as a bridge has the other end of it.
 */
final class BridgeEndpoints {
    private record End(String kind, String key) {}

    /** Keeps something open while its end is announced. */
    private record Follower(Supplier<Handle> opener, Handles open) {
        void start() {
            open.add(opener.get());
        }
    }

    private final Exchange exchange;
    private final Runnable onPresenceChanged;
    private final SharedHandles<End> announced = new SharedHandles<>(this::onAnnounced);
    private final Map<End, List<Follower>> followers = new HashMap<>();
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

    /** For a bridge's token, with what it says if it is an endpoint's. */
    void onToken(Declaration token, @Nullable EndpointToken endpoint) {
        count(1);
        token.held.add(() -> count(-1));
        if (endpoint != null) {
            token.held.add(announced.hold(new End(endpoint.kind(), endpoint.keys())));
        }
    }

    private void count(int change) {
        tokens += change;
        if (tokens == 0 || tokens == change) {
            onPresenceChanged.run();
        }
    }

    private Handle onAnnounced(End end) {
        followers.getOrDefault(end, List.of()).forEach(Follower::start);
        return () -> followers
                .getOrDefault(end, List.of())
                .forEach(follower -> follower.open().close());
    }

    /**
     * Keeps something open while a bridge has an endpoint of a kind on the topic, until the handle is closed.
     *
     * @param opener is given the bridge's key
     */
    Handle whileAnnounced(String kind, Topic topic, Function<KeyExpr, Handle> opener) {
        // A bridge's keys have no hash.
        if (!fits(topic) || topic.match() == HashMatch.SAME) {
            return Handles.NONE;
        }
        End end = new End(kind, BridgeTokens.keyOf(topic));
        Follower follower = new Follower(() -> opener.apply(KeyExpr.of(end.key())), new Handles());
        followers.computeIfAbsent(end, unused -> new ArrayList<>(1)).add(follower);
        if (announced.isHeld(end)) {
            follower.start();
        }
        return () -> {
            followers.computeIfPresent(end, (unused, list) -> list.remove(follower) && list.isEmpty() ? null : list);
            follower.open().close();
        };
    }
}
