package org.skybridge.xrce.agent;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.xrce.agent.AgentRig.MS;
import static org.skybridge.xrce.agent.AgentRig.SECOND;
import static org.skybridge.xrce.agent.ScriptedDevice.acknack;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.wire.Xrce;

/** Samples of several fragments on their way to a device. Messages are numbered from the first of the test. */
public class FragmentTest {
    private static final int THREE_FRAGMENTS = 1200;
    private static final int SEVEN_FRAGMENTS = 3400;

    private final AgentRig rig = new AgentRig();
    private final ScriptedDevice device = rig.readyDevice("a:1").read(0x80);
    private final int base = device.nextFromAgent;

    private boolean offer(int length) {
        byte[] sample = new byte[length];
        Arrays.fill(sample, (byte) 7);
        return rig.offer(sample);
    }

    private List<Integer> sent(int id) {
        return device.take(id).stream().map(part -> part.sequence() - base).toList();
    }

    private void report(int first, int missing) {
        device.send(acknack(base + first, missing));
    }

    @Test
    public void theFirstFragmentLeavesOnlyWhenTheDeviceHasShownThatItHasTheOthers() {
        offer(THREE_FRAGMENTS);
        offer(4);
        assertEquals(List.of(1, 2), sent(Xrce.FRAGMENT));
        // This says nothing of the last, which the device may not know of.
        report(0, 0b0001);
        assertEquals(List.of(), sent(Xrce.FRAGMENT));
        report(0, 0b1101);
        assertEquals(List.of(2), sent(Xrce.FRAGMENT));
        report(0, 0b1001);
        XrceWire.Part first = device.take(Xrce.FRAGMENT).get(0);
        assertEquals(base, first.sequence());
        assertEquals("000a001607", first.hex().substring(8, 18));
        report(3, 1);
        assertEquals(List.of(3), sent(Xrce.DATA));
    }

    @Test
    public void aSampleThatExpiresWhileAnyFragmentIsMissingGoesToNoReader() {
        offer(THREE_FRAGMENTS);
        rig.link.advance(SECOND);
        List<XrceWire.Part> heartbeats = device.take(Xrce.HEARTBEAT);
        assertEquals(
                "%02x00%02x0080".formatted(base, base + 3), heartbeats.get(1).hex());
        report(0, 0b1011);
        assertEquals(List.of(1), sent(Xrce.FRAGMENT));
        report(0, 0b1001);
        assertArrayEquals(new byte[496], device.take(Xrce.FRAGMENT).get(0).content());
        assertEquals(Map.of("expired_in_stream", 1L), rig.link.health.dropped());
    }

    @Test
    public void aRunWaitsForTheMessagesBeforeIt() {
        offer(4);
        offer(THREE_FRAGMENTS);
        assertEquals(List.of(), sent(Xrce.FRAGMENT));
        report(1, 0);
        assertEquals(List.of(2, 3), sent(Xrce.FRAGMENT));
    }

    @Test
    public void aDeviceThatKeepsTheLastOfEightBlanksGetsSamplesOfEightFragments() {
        assertFalse(offer(SEVEN_FRAGMENTS));
        assertEquals(List.of(7), sent(Xrce.DATA));
        report(0, 0b0111_1111);
        assertEquals(List.of(0, 1, 2, 3, 4, 5, 6), sent(Xrce.DATA));
        assertFalse(offer(SEVEN_FRAGMENTS));
        long resumes = rig.link.exchange.resumes;
        report(8, 0);
        assertEquals(resumes + 1, rig.link.exchange.resumes);

        assertTrue(offer(SEVEN_FRAGMENTS));
        assertEquals(List.of(9, 10, 11, 12, 13, 14), sent(Xrce.FRAGMENT));
        assertEquals(Map.of(), rig.link.health.dropped());
    }

    @Test
    public void aDeviceThatAsksForItDoesNotAndIsMeasuredAgainOnlyLater() {
        assertFalse(offer(SEVEN_FRAGMENTS));
        report(0, 0b1111_1111);
        report(8, 0);
        device.peer.sent.clear();
        rig.link.advance(100 * MS);

        assertTrue(offer(SEVEN_FRAGMENTS));
        assertTrue(offer(20_000));
        rig.link.endTurn();
        assertEquals(0, device.peer.sent.size());
        assertEquals(Map.of("oversize_reliable", 2L), rig.link.health.dropped());
        rig.link.advance(10 * SECOND);
        assertFalse(offer(SEVEN_FRAGMENTS));
    }
}
