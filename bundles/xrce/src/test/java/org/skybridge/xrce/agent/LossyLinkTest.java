package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.xrce.agent.AgentRig.MS;
import static org.skybridge.xrce.agent.AgentRig.SECOND;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.junit.Test;
import org.skybridge.testkit.ClientInput;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.wire.Xrce;

/** Reliable commands over a radio, to a device that holds messages behind a gap as eProsima's client does. */
public class LossyLinkTest {
    private static final long MAX_AGE_NS = 500 * MS;

    private record InTransit(long dueNs, Runnable arrive) {}

    private static final class Radio {
        final AgentRig rig = new AgentRig();
        final ScriptedDevice device = rig.readyDevice("a:1").read(0x80);
        final List<Integer> delivered = new ArrayList<>();
        final long startNs = rig.link.nowNs();
        long delayNs = MS;
        LongPredicate loses = elapsedNs -> false;
        long latestNs = Long.MIN_VALUE;
        int framesDown;

        private final ClientInput input = new ClientInput(device.nextFromAgent, this::onPart, this::onAcknack);
        private final ArrayDeque<InTransit> inTransit = new ArrayDeque<>();
        private final ArrayDeque<byte[]> waiting = new ArrayDeque<>();
        private int published;

        void publish(int size, long maxAgeNs) {
            waiting.add(ByteBuffer.allocate(size)
                    .putInt(published++)
                    .putLong(rig.link.nowNs() + maxAgeNs)
                    .array());
        }

        void pass(long nanos) {
            for (long left = nanos; left > 0; left -= MS) {
                while (!waiting.isEmpty()
                        && rig.sink()
                                .offer(
                                        XrceWire.sample(waiting.peek()),
                                        ByteBuffer.wrap(waiting.peek()).getLong(4))) {
                    waiting.remove();
                }
                rig.link.endTurn();
                while (!device.peer.sent.isEmpty()) {
                    byte[] message = device.peer.sent.remove();
                    framesDown += message[1] == (byte) 0x80 ? 1 : 0;
                    carry(() -> input.receive(message));
                }
                rig.link.advance(MS);
                while (!inTransit.isEmpty() && inTransit.peek().dueNs() <= rig.link.nowNs()) {
                    inTransit.remove().arrive().run();
                }
            }
        }

        void stream(int count, int size, long periodNs) {
            for (int i = 0; i < count; i++) {
                publish(size, MAX_AGE_NS);
                pass(periodNs);
            }
            pass(3 * SECOND);
        }

        private void carry(Runnable arrive) {
            if (!loses.test(rig.link.nowNs() - startNs)) {
                inTransit.add(new InTransit(rig.link.nowNs() + delayNs, arrive));
            }
        }

        private void onAcknack(byte[] payload) {
            carry(() -> device.send(XrceWire.message(0, 0, XrceWire.submessage(Xrce.ACKNACK, 1, payload))));
        }

        private void onPart(XrceWire.Part part) {
            if (part.id() == Xrce.DATA) {
                ByteBuffer sample = ByteBuffer.wrap(part.content());
                delivered.add(sample.getInt());
                latestNs = Math.max(latestNs, rig.link.nowNs() - sample.getLong());
            }
        }

        long reported() {
            return rig.link.exchange.drops.stream()
                    .filter(drop -> drop.equals("/a expired_in_stream 1"))
                    .count();
        }
    }

    private static List<Integer> upTo(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    @Test
    public void everyCommandCrossesALinkThatLosesTwoMessagesInFive() {
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            Radio radio = new Radio();
            radio.loses = elapsedNs -> random.nextInt(100) < 40;
            radio.stream(300, 64, 20 * MS);
            assertEquals("seed " + seed, upTo(300), radio.delivered);
        }
    }

    @Test
    public void aLongHealthyLinkCarriesAWholeWindowInEachRoundTripAndSoonNoRepeats() {
        Radio radio = new Radio();
        radio.delayNs = 50 * MS;
        radio.stream(300, 400, 30 * MS);
        assertEquals(upTo(300), radio.delivered);
        assertTrue(radio.framesDown + " frames", radio.framesDown <= 305);
    }

    @Test
    public void aLossyLinkWhoseDelayGrowsIsNotFloodedWithRepeats() {
        Random random = new Random(1);
        Radio radio = new Radio();
        radio.loses = elapsedNs -> random.nextInt(100) < 5;
        radio.stream(100, 64, 20 * MS);
        radio.delayNs = 60 * MS;
        radio.framesDown = 0;
        radio.stream(500, 64, 20 * MS);
        assertTrue(radio.delivered.size() + " delivered", radio.delivered.size() >= 590);
        assertTrue(radio.framesDown + " frames", radio.framesDown <= 500);
    }

    @Test
    public void noFadeMakesTheDeviceActOnAnOldCommandAndEachThatIsMissingIsReported() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            Radio radio = new Radio();
            radio.delayNs = (1 + random.nextInt(20)) * MS;
            int percent = random.nextInt(50);
            long fadeFromNs = (200 + random.nextInt(500)) * MS;
            long fadeToNs = fadeFromNs + (300 + random.nextInt(1200)) * MS;
            radio.loses = ns -> (ns >= fadeFromNs && ns < fadeToNs) || (ns < fadeToNs && random.nextInt(100) < percent);
            int count = 200;
            for (int i = 0; i < count; i++) {
                // Routes differ in their max_age, and a few samples need fragments.
                radio.publish(
                        random.nextInt(20) == 0 ? 1200 : 12 + random.nextInt(200),
                        random.nextInt(5) == 0 ? (200 + random.nextInt(600)) * MS : MAX_AGE_NS);
                radio.pass((10 + random.nextInt(30)) * MS);
            }
            radio.pass(2 * SECOND);
            String where = "seed " + seed;
            assertTrue(where + ": " + radio.latestNs / MS + " ms late", radio.latestNs <= radio.delayNs + MS);
            assertEquals(where, radio.delivered.stream().distinct().sorted().toList(), radio.delivered);
            assertTrue(where, radio.delivered.contains(count - 1));
            assertTrue(where, radio.delivered.size() + radio.reported() >= count);
        }
    }
}
