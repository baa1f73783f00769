package org.skybridge.router.topics;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.vehicles.EndpointFindings;
import org.skybridge.router.vehicles.RoutedDevice;

/** What a device's writer and reader have in common. */
abstract class DeclaredEndpoint extends RouteOwner implements Transform.Endpoint {
    final RoutedDevice device;
    final Topic declared;
    final EndpointFindings findings;
    private final String node;
    private final Map<Transform, Handle> attachments = new HashMap<>(2);

    DeclaredEndpoint(RoutedDevice device, Topic declared, String node, TopicResolver resolver) {
        super(resolver);
        this.device = device;
        this.declared = declared;
        this.node = node;
        findings = new EndpointFindings(device);
    }

    /** Applications are no devices, and no transform watches them. */
    final void attachTo(Transform transform) {
        if (!device.link.isLocal()) {
            attachments.put(transform, transform.attach(this));
        }
    }

    final void detachFrom(Transform transform) {
        Handle attachment = attachments.remove(transform);
        if (attachment != null) {
            attachment.close();
        }
    }

    final List<Transform.Conversion> conversions(Transform.End from, Transform.End to, boolean command) {
        return crossings.resolve(
                new Transform.Crossing(from, to, false, command),
                findings.about(end().topic().name()));
    }

    @Override
    public final Transform.End end() {
        return new Transform.End(device.link.name(), device.name, device.withNamespace(declared));
    }

    @Override
    public final boolean isWriter() {
        return this instanceof WriterEndpoint;
    }

    @Override
    public void revise() {
        resolver.reviseSoon(this);
        resolver.transforms.onRevised.run();
    }

    @Override
    public void filter(@Nullable Predicate<Sample> filter) {}

    @Override
    public void identify(String hash) {}

    @Override
    public boolean send(Sample sample, long expiresNs) {
        return false;
    }

    @Override
    void withdraw() {
        List.copyOf(attachments.keySet()).forEach(this::detachFrom);
        findings.clearOthers();
    }

    @Override
    final String nodeAt(String shown) {
        return device.nodeAt(node, declared.name(), shown);
    }
}
