package org.skybridge.router.calls;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.vehicles.RoutedDevice;

/** A client or a server: one that a device declared, or one that the router opened on a network. */
abstract class CallEnd {
    final RoutedLink link;
    final @Nullable RoutedDevice device;
    final List<CallRoute> routes = new ArrayList<>(2);

    /** As its link knows it, namespace included. */
    Service service;

    boolean closed;

    CallEnd(RoutedLink link, @Nullable RoutedDevice device, Service service) {
        this.link = link;
        this.device = device;
        this.service = service;
    }

    String owner() {
        return device == null ? link.name() : device.label();
    }

    Transform.End end() {
        return endOf(link, device == null ? null : device.name, service);
    }

    static Transform.End endOf(RoutedLink link, @Nullable String device, Service service) {
        return new Transform.End(
                link.name(), device, new Topic(service.domain(), service.name(), service.type(), Qos.DEFAULT));
    }

    boolean isRefused() {
        return device != null && device.isRefused();
    }

    /** Ends its routes, and the calls on them. */
    final void closeRoutes() {
        closed = true;
        List.copyOf(routes).forEach(CallRoute::close);
    }
}
