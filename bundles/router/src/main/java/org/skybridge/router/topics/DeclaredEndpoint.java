package org.skybridge.router.topics;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.forwarding.SampleRoute;
import org.skybridge.router.vehicles.EndpointFindings;
import org.skybridge.router.vehicles.RoutedDevice;

/** What a device's writer and reader have in common. */
abstract class DeclaredEndpoint extends RouteOwner {
    final RoutedDevice device;
    final Topic declared;
    final EndpointFindings findings;

    private final String node;

    /** Its keys in {@link Transforms}. */
    private final List<String> transformed = new ArrayList<>(0);

    DeclaredEndpoint(RoutedDevice device, Topic declared, String node, TopicResolver resolver) {
        super(resolver);
        this.device = device;
        this.declared = declared;
        this.node = node;
        findings = new EndpointFindings(device);
    }

    /** The forms that this endpoint's topic has on a network: those that a transform gives, or else just the one. */
    final List<Transform.Form> formsOf(Topic onNetwork, Transform.Direction direction) {
        var crossing = new Transform.Crossing(device.link.name(), device.name, direction, onNetwork);
        String key = Transforms.keyOf(crossing);
        if (resolver.transforms.awaiting.contains(key)) {
            findings.transformAbsent(onNetwork.name());
            return List.of();
        }
        List<Transform.Form> forms = device.link.isLocal() ? null : resolver.transforms.forms(crossing);
        if (forms == null) {
            return List.of(new Transform.Form(onNetwork, SampleRoute.UNCHANGED));
        }
        if (!transformed.contains(key)) {
            transformed.add(key);
        }
        return forms;
    }

    @Override
    void withdraw() {
        transformed.forEach(resolver.transforms::forget);
        findings.clearOthers();
    }

    @Override
    final String nodeAt(String shown) {
        return device.nodeAt(node, declared.name(), shown);
    }
}
