package org.skybridge.router.calls;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.vehicles.RoutedDevice;

/** A client or a server: one that a device declared, or one that the router opened on a network. */
abstract class CallEnd implements Handle {
    final CallResolver calls;
    final RoutedLink link;
    final @Nullable RoutedDevice device;
    final List<CallRoute> routes = new ArrayList<>(2);

    /** As its link knows it, namespace included. */
    Service service;

    /** What closes with it: a device's claim on the service, or the endpoint on a network. */
    @Nullable
    Handle held;

    boolean closed;

    CallEnd(CallResolver calls, RoutedLink link, @Nullable RoutedDevice device, Service service) {
        this.calls = calls;
        this.link = link;
        this.device = device;
        this.service = service;
    }

    String owner() {
        return device == null ? link.name() : device.label();
    }

    Transform.End end() {
        return endOf(link, device == null ? null : device.name, service, "");
    }

    /** A service as a transform sees it. */
    static Transform.End endOf(RoutedLink link, @Nullable String device, Service service, String hash) {
        Topic topic = new Topic(service.domain(), service.name(), service.type(), hash, Qos.DEFAULT);
        return new Transform.End(link.name(), device, topic);
    }

    boolean isRefused() {
        return device != null && device.isRefused();
    }

    /** Ends its routes, and the calls on them. */
    void dispose() {
        closed = true;
        List.copyOf(routes).forEach(CallRoute::close);
        if (held != null) {
            held.close();
        }
    }

    @Override
    public void close() {
        calls.remove(this);
    }
}
