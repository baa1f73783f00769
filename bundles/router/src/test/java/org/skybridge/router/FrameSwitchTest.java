package org.skybridge.router;

import static org.junit.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.route.FramePort.Kind;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.core.Rule;
import org.skybridge.testkit.Allocation;

/** What the rules come to for frames that a protocol forwards itself. */
public class FrameSwitchTest extends OnRig {
    private final Router.Attachment gcs = rig.link("gcs");
    private final Sample frame = new Sample().wrap(ByteBuffer.allocate(4), 0, 4);
    private final FramePort attitude = fc.openFramePort("1:1", List.of("m/ATTITUDE", "m/30"), Kind.TELEMETRY);
    private final FramePort unknown = fc.openFramePort("1:1", List.of("m/9999"), Kind.UNKNOWN);
    private final FramePort ack = fc.openFramePort("1:1", List.of("m/COMMAND_ACK", "m/77"), Kind.ESSENTIAL);

    private static Rule limited(String topic, long intervalNs, long maxAgeNs) {
        TopicPattern pattern = TopicPattern.parse(topic);
        return new Rule(
                "fc",
                "gcs",
                pattern,
                pattern,
                "",
                Rule.Kind.ALLOW,
                new Rule.Limits(intervalNs, maxAgeNs, 0, null, null),
                "test");
    }

    private List<String> routes(FramePort port) {
        return port.accept(frame).stream()
                .map(route -> route.to() + " " + route.intervalNs() + " " + route.maxAgeNs())
                .toList();
    }

    @Test
    public void aWildcardLimitsTheRateOfTelemetryOnly() {
        rig.apply(limited("m/*", 7, 100));
        assertEquals(List.of("gcs 7 100"), routes(attitude));
        assertEquals(List.of("gcs 0 100"), routes(unknown));
        assertEquals(List.of("gcs 0 100"), routes(ack));

        rig.apply(limited("m/9999", 5, 100), limited("m/30", 6, 100), limited("m/*", 7, 100));
        assertEquals(List.of("gcs 6 100"), routes(attitude));
        assertEquals(List.of("gcs 5 100"), routes(unknown));
    }

    @Test
    public void anEssentialMessageCrossesWhereAnyDoesAtTheShortestAgeUnlessItIsDenied() {
        rig.apply(limited("m/VFR_HUD", 7, 900), limited("m/ALTITUDE", 7, 300));
        assertEquals(List.of(), routes(attitude));
        assertEquals(List.of(), routes(unknown));
        assertEquals(List.of("gcs 0 300"), routes(ack));

        rig.apply(limited("m/*", 0, 900), Rule.of("fc", "gcs", TopicPattern.parse("m/77"), Rule.Kind.DENY, "test"));
        assertEquals(List.of(), routes(ack));
        assertEquals(Map.of("no_route", 3L), rig.health.dropped());
    }

    @Test
    public void onlyAnEssentialDropRaisesAFindingAndALinkThatLeavesHasNoRoute() {
        rig.apply(limited("m/*", 0, 100));
        attitude.accept(frame).get(0).drops().dropped(DropReason.TOO_OLD, 1);
        assertEquals(0, rig.health.findings.size());
        ack.accept(frame).get(0).drops().dropped(DropReason.TOO_OLD, 1);
        assertEquals(1, rig.health.findings.size());
        assertEquals(Map.of("too_old", 2L), rig.health.dropped());

        gcs.close();
        assertEquals(List.of(), routes(ack));
    }

    @Test
    public void acceptingAllocatesNothing() {
        rig.apply(limited("m/*", 0, 100));
        assertEquals(
                0,
                Allocation.bytesPerRun(
                        20_000, () -> attitude.accept(frame).get(0).forwarded().increment()));
    }
}
