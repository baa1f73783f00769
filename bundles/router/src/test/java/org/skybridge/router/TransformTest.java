package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.skybridge.router.Rig.VOLATILE;
import static org.skybridge.router.Rig.topic;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;
import org.skybridge.router.forwarding.SampleRoute;

/** The seam for converting a topic between a device and a network. */
public class TransformTest extends OnRig {
    private final Rig.FakeNetwork ros = rig.network("ros");
    private final Device device = fc.openDevice("a", 1);
    private final Sample converted = new Sample();
    private final ByteBuffer bytes = ByteBuffer.allocate(8);

    /** Doubles each number, and refuses 0. */
    private final Transform.Converter doubling = sample -> {
        int number = sample.buffer().getInt(sample.offset());
        return number == 0
                ? null
                : converted
                        .wrap(bytes.putInt(0, 2 * number), 0, 8)
                        .stamp(sample.encoding(), sample.origin(), sample.sequence(), sample.receivedNs());
    };

    private final Transform toVersion1 = crossing -> {
        Topic own = crossing.topic();
        Topic newer = new Topic(own.domain(), own.name() + "_v1", "pkg/msg/Newer", "RIHS01_1", own.qos());
        return own.name().equals("/other")
                ? null
                : List.of(new Transform.Form(newer, doubling), new Transform.Form(own, SampleRoute.UNCHANGED));
    };

    @Before
    public void start() {
        rig.applyDefault("fc", "ros");
        rig.router.addTransform(toVersion1);
    }

    @Test
    public void aNetworkGetsEachFormWithItsOwnNameTypeAndHash() {
        rig.publish(device.openWriter(topic("/out", VOLATILE), ""), 1, 0, 3);

        assertEquals(List.of(2, 6), ros.outlet("/out_v1").got);
        assertEquals(new Topic(0, "/out_v1", "pkg/msg/Newer", "RIHS01_1", VOLATILE), ros.outlet("/out_v1").topic);
        assertEquals(List.of(1, 0, 3), ros.outlet("/out").got);
        assertEquals(Map.of("not_converted", 1L), rig.health.dropped());
    }

    @Test
    public void aDeviceGetsEachFormConvertedUnlessARuleDeniesIt() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        rig.publish(ros.inlet("/in_v1"), 5);
        rig.publish(ros.inlet("/in"), 5);
        rig.apply(
                Rig.rule("ros", "fc", "/**"),
                Rule.of("ros", "fc", TopicPattern.parse("/in_v1"), Rule.Kind.DENY, "test"));
        rig.publish(ros.inlet("/in_v1"), 6);

        assertEquals(List.of(10, 5), in.got);
    }

    @Test
    public void whileATransformIsAwayItsTopicsAreNotCarriedAndOthersAre() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        Rig.Recorder other = rig.read(device, topic("/other", VOLATILE));
        rig.router.removeTransform(toVersion1);
        rig.publish(ros.inlet("/in"), 1);
        rig.publish(ros.inlet("/other"), 2);
        assertEquals(List.of("transform_absent"), rig.health.codes());
        rig.router.addTransform(toVersion1);
        rig.publish(ros.inlet("/in_v1"), 3);

        assertEquals(List.of(List.of(6), List.of(2)), List.of(in.got, other.got));
        assertEquals(List.of(), rig.health.findings);
        assertEquals("the subscriptions stayed open", 3, ros.subscribed);
    }
}
