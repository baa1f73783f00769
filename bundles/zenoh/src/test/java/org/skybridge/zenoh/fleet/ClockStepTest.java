package org.skybridge.zenoh.fleet;

import static org.junit.Assert.assertEquals;
import static org.skybridge.zenoh.Rig.HASH;
import static org.skybridge.zenoh.Rig.MILLISECOND;

import java.util.List;
import org.junit.Test;
import org.skybridge.api.topic.Qos;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;

/** An rmw_zenoh node whose wall clock is set while its command publisher pauses. */
public class ClockStepTest {
    private static final List<Long> STEPS_MS = List.of(-3_600_000L, -9000L, -5000L, -700L, 700L, 5000L, 3_600_000L);
    private static final long OTHER_HOST_MS = 86_400_000;
    private static final int COMMAND = 1;
    private static final int STREAM = 2;

    private final Rig rig = new Rig();
    private final ScriptedPeer node = rig.rust();
    private final FakeExchange.FakeInlet inlet = rig.tap(Rig.rosTopic("/cmd", HASH, Qos.DEFAULT));

    /** How far the node's clock is ahead of this host's. */
    private long aheadMs;

    /** Returns the age that the gateway sees in a sample that is written after a pause, and then held up. */
    private long ageMs(int writer, long pauseMs, long heldMs) {
        rig.link.advance(pauseMs * MILLISECOND);
        long stampNs = stampNs();
        rig.link.advance(heldMs * MILLISECOND);
        return ageOnArrivalMs(writer, stampNs);
    }

    private long stampNs() {
        return rig.link.wallNs(rig.link.nowNs()) + aheadMs * MILLISECOND;
    }

    private long ageOnArrivalMs(int writer, long stampNs) {
        byte[] gid = new byte[16];
        gid[0] = (byte) writer;
        node.send(out -> {
            ScriptedPeer.key(out.u8(0x3d), Rig.rosKey("/cmd", HASH)).u8(0x81);
            out.u8(0x43).u8(33).u64(1).u64(stampNs).sized(gid).sized(new byte[] {0, 1, 0, 0});
        });
        return (rig.link.nowNs() - inlet.samples.remove(0).receivedNs()) / MILLISECOND;
    }

    private void stream(int writer) {
        for (int i = 0; i < 20; i++) {
            assertEquals(0, ageMs(writer, 50, 0));
        }
    }

    @Test
    public void aStepOfThisHostsClockCostsANodeOnItNoCommand() {
        for (long stepMs : STEPS_MS) {
            stream(COMMAND);
            rig.link.wallStepNs += stepMs * MILLISECOND;
            assertEquals("step " + stepMs, 0, ageMs(COMMAND, 9000, 0));
        }
        assertEquals(2000, ageMs(COMMAND, 1000, 2000));
    }

    @Test
    public void aStepThatAnotherWriterOfTheNodeHasShownCostsNoCommand() {
        aheadMs = OTHER_HOST_MS;
        for (long stepMs : STEPS_MS) {
            stream(COMMAND);
            stream(STREAM);
            aheadMs += stepMs;
            stream(STREAM);
            assertEquals("step " + stepMs, 0, ageMs(COMMAND, 0, 0));
        }
    }

    @Test
    public void aStepThatAnotherWriterHasShownHidesNoStall() {
        aheadMs = OTHER_HOST_MS;
        for (long stepMs : STEPS_MS) {
            stream(COMMAND);
            stream(STREAM);
            aheadMs += stepMs;
            stream(STREAM);
            long heldMs = Math.min(Math.abs(stepMs), 5000);
            assertEquals("step " + stepMs, heldMs, ageMs(COMMAND, 0, heldMs));
            assertEquals(0, ageMs(COMMAND, 50, 0));
        }
    }

    @Test
    public void aFirstCommandThatAnotherWriterHasOvertakenShowsItsAge() {
        aheadMs = OTHER_HOST_MS;
        stream(STREAM);
        long stampNs = stampNs();
        stream(STREAM);
        assertEquals(1000, ageOnArrivalMs(COMMAND, stampNs));
        assertEquals(900, ageOnArrivalMs(COMMAND, stampNs + 100 * MILLISECOND));
        assertEquals(0, ageMs(COMMAND, 50, 0));
    }

    @Test
    public void aStepBackJustBeforeAWritersFirstSampleIsKnownByItsNextOnes() {
        aheadMs = OTHER_HOST_MS;
        stream(STREAM);
        aheadMs -= 5000;
        for (int i = 0; i < 4; i++) {
            assertEquals(5000, ageMs(COMMAND, 50, 0));
        }
        stream(COMMAND);
    }

    @Test
    public void aStepBackThatNoStallExplainsCostsAWriterNotEvenItsFirstCommand() {
        aheadMs = OTHER_HOST_MS;
        stream(STREAM);
        aheadMs -= 3_600_000;
        for (int i = 0; i < 12; i++) {
            rig.link.advance(5000 * MILLISECOND);
            node.subscribe("renews/the/lease/" + i);
        }
        assertEquals(0, ageMs(COMMAND, 0, 0));
    }

    @Test
    public void aStallIsNotExcusedBecauseItsStampHappensToShowOurTime() {
        aheadMs = 2000;
        stream(COMMAND);
        assertEquals(2000, ageMs(COMMAND, 5000, 2000));
    }
}
