package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.router.Rig.VOLATILE;
import static org.skybridge.router.Rig.rule;
import static org.skybridge.router.Rig.topic;

import java.util.List;
import java.util.Map;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Router;

/** This gateway and another, which are both on a DDS and a Zenoh network. */
public class OtherGatewaysTest {
    private static final Topic TOPIC = topic("/t", VOLATILE);
    private static final int LOWER = -1;
    private static final int HIGHER = Integer.MAX_VALUE;
    private static final int ITS_DDS = 1;
    private static final int ITS_ZENOH = 2;
    private static final int ITS_DEVICES = 3;

    private final Rig rig = new Rig();
    private final Rig.FakeNetwork dds = rig.network("dds");
    private final Rig.FakeNetwork zenoh = rig.network("zenoh");
    private final Router.Attachment fc = rig.link("fc");

    @Before
    public void start() {
        rig.apply(
                rule("dds", "zenoh", "/**"),
                rule("zenoh", "dds", "/**"),
                rule("dds", "fc", "/**"),
                rule("zenoh", "fc", "/**"));
    }

    @After
    public void stop() {
        rig.close();
    }

    /** Returns its presence in DDS. */
    private Handle meet(int gateway) {
        Handle unused = zenoh.exchange.meet(new Mark(gateway, ITS_ZENOH, 0));
        return dds.exchange.meet(new Mark(gateway, ITS_DDS, 0));
    }

    private Mark writes(Rig.FakeNetwork network, Mark writer) {
        Handle unused = network.exchange.offer(TOPIC, writer);
        rig.turn();
        return writer;
    }

    private void publish(Rig.FakeNetwork network, Mark writer, int number) {
        long nowNs = rig.loop.nowNs();
        network.inlet("/t")
                .publish(rig.sample(number, 4, nowNs).stamp(Sample.Encoding.CDR_LE, writer.origin(5), number, nowNs));
        rig.turn();
    }

    private List<String> routes() {
        return rig.router.routes().stream()
                .map(route -> route.from() + ">" + route.to())
                .sorted()
                .toList();
    }

    @Test
    public void whatItTookFromDdsIsNotCarriedBackButZenohsOwnSamplesAre() {
        meet(HIGHER);
        Mark relayed = writes(zenoh, new Mark(HIGHER, ITS_ZENOH, ITS_DDS));
        assertEquals(List.of(), routes());
        writes(zenoh, Mark.NONE);
        publish(zenoh, relayed, 1);
        publish(zenoh, Mark.NONE, 2);
        assertEquals(List.of(2), dds.outlet("/t").got);
        assertEquals(Map.of("other_gateway", 1L), rig.health.dropped());
    }

    @Test
    public void whatItTookFromAnotherDdsNetworkIsCarried() {
        meet(LOWER).close();
        publish(zenoh, writes(zenoh, new Mark(LOWER, ITS_ZENOH, ITS_DDS)), 1);
        assertEquals(List.of(1), dds.outlet("/t").got);
    }

    @Test
    public void theLowerGatewayCarriesATopicUntilItLeaves() {
        meet(HIGHER);
        Handle lower = meet(LOWER);
        writes(dds, Mark.NONE);
        writes(zenoh, new Mark(HIGHER, ITS_ZENOH, ITS_DDS));
        assertEquals(List.of("dds>zenoh"), routes());
        writes(zenoh, new Mark(LOWER, ITS_ZENOH, ITS_DDS));
        assertEquals(List.of(), routes());
        lower.close();
        rig.turn();
        assertTrue(routes().contains("dds>zenoh"));
    }

    @Test
    public void aDeviceGetsItsDevicesSamplesOnceAndNoNetworkGetsThemAgain() {
        meet(LOWER);
        Rig.Recorder reader = rig.read(fc.openDevice("a", 1), TOPIC);
        Mark inZenoh = writes(zenoh, new Mark(LOWER, ITS_ZENOH, ITS_DEVICES));
        assertEquals(List.of("dds>fc/a", "zenoh>dds", "zenoh>fc/a"), routes());
        Mark inDds = writes(dds, new Mark(LOWER, ITS_DDS, ITS_DEVICES));
        assertEquals(List.of("dds>fc/a", "zenoh>fc/a"), routes());
        publish(zenoh, inZenoh, 1);
        publish(dds, inDds, 1);
        assertEquals(List.of(1), reader.got);
    }

    @Test
    public void aDeviceGetsARelayedSampleOnlyIfNoRouteBringsTheOriginal() {
        meet(LOWER);
        Rig.Recorder reader = rig.read(fc.openDevice("a", 1), TOPIC);
        Mark relayed = writes(zenoh, new Mark(LOWER, ITS_ZENOH, ITS_DDS));
        publish(zenoh, relayed, 1);
        rig.apply(rule("zenoh", "fc", "/**"));
        publish(zenoh, relayed, 2);
        assertEquals(List.of(2), reader.got);
    }

    @Test
    public void aRestartedLinkGetsItsLingeringWriterBack() {
        rig.apply(rule("fc", "dds", "/**"));
        Inlet unused = fc.openDevice("a", 1).openWriter(TOPIC, "");
        fc.close();
        rig.publish(rig.link("fc").openDevice("a", 1).openWriter(TOPIC, ""), 1);
        assertEquals(List.of(1), dds.outlet("/t").got);
    }

    @Test
    public void aVehicleOnANetworkAndOneWithAReaderExcludeEachOther() {
        Topic command = topic("/fmu/in/cmd", VOLATILE);
        Device onZenoh = zenoh.exchange.openDevice("z", 0);
        Device onXrce = fc.openDevice("x", 1);
        Handle unused = onZenoh.claim(command);
        rig.read(onXrce, command);
        assertEquals(List.of(false, true), List.of(onZenoh.isRefused(), onXrce.isRefused()));
        onZenoh.close();
        rig.turn();
        Device late = zenoh.exchange.openDevice("late", 0);
        unused = late.claim(command);
        assertEquals(List.of(false, true), List.of(onXrce.isRefused(), late.isRefused()));
    }
}
