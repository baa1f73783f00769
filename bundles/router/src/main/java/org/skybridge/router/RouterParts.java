package org.skybridge.router;

import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Loop;
import org.skybridge.internal.core.RouterState;
import org.skybridge.router.calls.CallResolver;
import org.skybridge.router.forwarding.TopicNodes;
import org.skybridge.router.frames.FrameSwitch;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.DropFindings;
import org.skybridge.router.rules.KnownTypes;
import org.skybridge.router.rules.NearMisses;
import org.skybridge.router.rules.RoutingTable;
import org.skybridge.router.topics.TopicResolver;
import org.skybridge.router.vehicles.DeviceNodes;
import org.skybridge.router.vehicles.RoutedDevice;
import org.skybridge.router.vehicles.VehicleClaims;

/** The parts of one router, joined to each other. */
final class RouterParts {
    final Loop loop;
    final RoutingTable table = new RoutingTable();
    final DeviceNodes deviceNodes = new DeviceNodes(table);
    final KnownTypes types = new KnownTypes();
    final DropFindings dropFindings;
    final OtherGateways gateways;
    final VehicleClaims claims;
    final TopicNodes nodes;
    final TopicResolver topics;
    final CallResolver calls;
    final FrameSwitch frames;
    private final NearMisses nearMisses;

    /** Set while the links declare again what they had declared to an earlier router. */
    @Nullable
    RouterState inherited;

    RouterParts(Loop loop, RandomGenerator random) {
        this.loop = loop;
        dropFindings = new DropFindings(loop);
        gateways = new OtherGateways(table, random.nextInt(1, Integer.MAX_VALUE), this::onGatewaysChanged);
        claims = new VehicleClaims(loop, table, this::onDeviceChanged);
        nodes = new TopicNodes(loop, types, gateways);
        topics = new TopicResolver(table, nodes);
        calls = new CallResolver(loop, table, types, topics.transforms, gateways);
        calls.lastId = random.nextLong(1L << 62);
        topics.transforms.onRevised = calls::reviseSoon;
        frames = new FrameSwitch(loop, table);
        nearMisses = new NearMisses(
                loop, table, () -> Stream.concat(topics.names(), calls.names()).toList());
        table.onChange = nearMisses::onChange;
    }

    long openedNs(String device) {
        return inherited == null ? loop.nowNs() : inherited.openedNs().getOrDefault(device, loop.nowNs());
    }

    private void onGatewaysChanged() {
        calls.reviseSoon();
        topics.reviseOffersSoon();
    }

    private void onDeviceChanged(RoutedDevice device) {
        device.onRefusalChanged.run();
        calls.reviseSoon();
        topics.reviseDevice(device);
    }

    void close() {
        topics.close();
        calls.close();
        claims.close();
        nearMisses.close();
        dropFindings.close();
        nodes.use(null);
    }
}
