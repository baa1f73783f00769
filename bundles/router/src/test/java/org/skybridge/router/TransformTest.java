package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.router.Rig.MS;
import static org.skybridge.router.Rig.VOLATILE;
import static org.skybridge.router.Rig.topic;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Rule;

/** The seam for converting a topic on its routes. */
public class TransformTest extends OnRig {
    private final Rig.FakeNetwork ros = rig.network("ros");
    private final Device device = fc.openDevice("a", 1);
    private final Sample converted = new Sample();
    private final ByteBuffer bytes = ByteBuffer.allocate(8);
    private final Map<String, Transform.Endpoint> attached = new HashMap<>();

    /** Doubles each number, and refuses 0. */
    private Transform.Converter converter = sample -> {
        int number = sample.buffer().getInt(sample.offset());
        return number == 0
                ? null
                : converted
                        .wrap(bytes.putInt(0, 2 * number), 0, 8)
                        .stamp(sample.encoding(), sample.origin(), sample.sequence(), sample.receivedNs());
    };

    private final Transform toVersion1 = new Transform() {
        @Override
        public List<Conversion> conversions(Crossing crossing, Findings findings) {
            Topic from = crossing.from().topic();
            Topic to = crossing.to().topic();
            Topic newer = new Topic(0, to.name() + "_v1", "pkg/msg/Newer", "RIHS01_1", to.qos());
            Conversion other =
                    crossing.command() ? new Conversion(newer, to, converter) : new Conversion(from, newer, converter);
            return to.name().equals("/other") ? null : List.of(other, new Conversion(from, to, Converter.UNCHANGED));
        }

        @Override
        public Handle attach(Endpoint endpoint) {
            attached.put(endpoint.end().topic().name(), endpoint);
            return () -> attached.remove(endpoint.end().topic().name());
        }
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
        assertEquals(List.of("not_converted"), rig.health.codes());
    }

    @Test
    public void aNetworkGetsNoFormThatARuleDenies() {
        rig.apply(
                Rig.rule("fc", "ros", "/**"),
                Rule.of("fc", "ros", TopicPattern.parse("/out_v1"), Rule.Kind.DENY, "test"));
        rig.publish(device.openWriter(topic("/out", VOLATILE), ""), 1);
        assertEquals("/out", Rig.one(ros.outlets).topic.name());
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
    public void whileATransformIsAwayWhatItConvertedWaitsAndTheRestPasses() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        Rig.Recorder other = rig.read(device, topic("/other", VOLATILE));
        rig.router.removeTransform(toVersion1);
        assertEquals(Map.of(), attached);
        assertEquals("an update or a stop is no problem", List.of(), rig.health.findings);
        rig.pass(2100 * MS, device);
        rig.publish(ros.inlet("/in_v1"), 3);
        rig.publish(ros.inlet("/in"), 1);
        rig.publish(ros.inlet("/other"), 2);
        assertEquals(List.of("transform_absent"), rig.health.codes());

        rig.router.addTransform(toVersion1);
        rig.turn();
        assertEquals(List.of(List.of(1, 6), List.of(2)), List.of(in.got, other.got));
        assertEquals(List.of(), rig.health.findings);
        assertEquals("the subscriptions stayed open", 3, ros.subscribed);
    }

    @Test
    public void aSampleWaitsForItsConverterNoLongerThanItsAge() {
        Transform.Converter doubling = converter;
        converter = Transform.Converter.WAITING;
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        rig.publish(ros.inlet("/in_v1"), 1);
        rig.pass(400 * MS, device);
        rig.publish(ros.inlet("/in_v1"), 2);
        rig.pass(200 * MS, device);
        converter = doubling;
        attached.get("/in").revise();
        rig.pass(10 * MS, device);
        assertEquals(List.of(4), in.got);
        assertEquals(Map.of("too_old", 1L), rig.health.dropped());
    }

    @Test
    public void aTransformCanTalkToADeviceUnseen() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        Inlet out = device.openWriter(topic("/other", VOLATILE), "");
        assertTrue(attached.get("/in").send(rig.sample(7, 4, 0), Long.MAX_VALUE));
        attached.get("/other").filter(sample -> sample.sequence() != 2);
        rig.publish(out, 1, 2, 3);
        assertEquals(List.of(List.of(7), List.of(1, 3)), List.of(in.got, ros.outlet("/other").got));
    }
}
