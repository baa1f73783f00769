package org.skybridge.router.topics;

import java.util.List;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.forwarding.SampleRoute;
import org.skybridge.router.vehicles.EndpointFindings;
import org.skybridge.router.vehicles.RoutedDevice;

/** What a device's writer and reader have in common. */
abstract class DeviceEndpoint extends RouteOwner {
    final RoutedDevice device;
    final Topic declared;
    final EndpointFindings findings;

    private final String node;
    private boolean transformed;

    DeviceEndpoint(RoutedDevice device, Topic declared, String node, TopicResolver resolver) {
        super(resolver);
        this.device = device;
        this.declared = declared;
        this.node = node;
        findings = new EndpointFindings(device);
    }

    /** The forms that this endpoint's topic has on a network: those that a transform gives, or else just the one. */
    final List<Transform.Form> formsOf(Topic onNetwork, Transform.Direction direction) {
        List<Transform.Form> forms = device.link.isLocal()
                ? null
                : resolver.transforms.forms(
                        new Transform.Crossing(device.link.name(), device.name, direction, onNetwork));
        if (forms == null && transformed && resolver.transforms.isOneAwaited()) {
            findings.transformAbsent(onNetwork.name());
            return List.of();
        }
        transformed = forms != null;
        return forms != null ? forms : List.of(new Transform.Form(onNetwork, SampleRoute.UNCHANGED));
    }

    @Override
    final String nodeAt(String shown) {
        return device.nodeAt(node, declared.name(), shown);
    }
}
