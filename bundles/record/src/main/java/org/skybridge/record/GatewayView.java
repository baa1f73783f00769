package org.skybridge.record;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.RouteInfo;

/** What a recording asks of the gateway. It is called on the recording's own thread, and may block. */
interface GatewayView {
    @Nullable
    MessageType type(String name);

    List<RouteInfo> routes();

    /** The links whose protocol serves devices. */
    Set<String> deviceLinks();
}
