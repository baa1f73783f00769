package org.skybridge.router;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Service;

/** A client or a server: one that a device declared, or one that the router opened on a network. */
abstract class CallEnd {
    final Side side;
    final @Nullable RoutedDevice device;
    final List<CallRoute> routes = new ArrayList<>(2);

    /** As its link knows it, namespace included. */
    Service service;

    boolean closed;

    CallEnd(Side side, @Nullable RoutedDevice device, Service service) {
        this.side = side;
        this.device = device;
        this.service = service;
    }

    String owner() {
        return device == null ? side.name() : device.label();
    }

    boolean isRefused() {
        return device != null && device.isRefused();
    }

    /** Ends its routes, and the calls on them. */
    final void shut() {
        closed = true;
        List.copyOf(routes).forEach(CallRoute::close);
    }
}
