package org.skybridge.record.capture;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.CallFollower;
import org.skybridge.internal.core.RouteInfo;

/** What a recording asks of the gateway. It may block, so it is never called on the loop. */
public interface GatewayView {
    /** The definition that describes a node's samples, one of which has so many bytes; null if none is known. */
    @Nullable
    MessageType type(TopicId id, String name, int bytes);

    List<RouteInfo> routes();

    /** The links whose protocol serves devices. */
    Set<String> deviceLinks();

    /** The names of the topics that networks have. */
    Set<String> offers();

    /** Has the router show it the devices' calls, also while this bundle is replaced. */
    void showCalls(CallFollower calls);

    /** It does nothing the second time. */
    void stopShowingCalls(CallFollower calls);
}
