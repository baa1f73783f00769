package org.skybridge.frame;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.wire.Framing;

/** A serial line that loses, adds and damages bytes. */
public class NoiseTest {
    @Test
    public void xrceLosesOnlyTheDamagedFrames() {
        // A flag starts a frame whatever came before.
        sendThroughNoise(new XrceSerialFraming(), 0);
    }

    @Test
    public void zenohLosesAtMostOneFrameAfterTheDamage() {
        // Without a delimiter, what came before runs into the next packet.
        sendThroughNoise(new ZenohSerialFraming(), 1);
    }

    private static void sendThroughNoise(Framing framing, int framesToRecover) {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            End sender = new End(framing, true);
            End receiver = new End(framing, false);
            List<String> sent = new ArrayList<>();
            List<String> owed = new ArrayList<>();
            int wireBytes = 0;
            int cleanRun = framesToRecover;
            for (int i = 0; i < 50; i++) {
                String frame = End.HEX.toHexDigits(i)
                        + End.HEX.formatHex(EveryFramingTest.awkward(random, random.nextInt(300)));
                sent.add(frame);
                String wire = sender.encode(frame);
                if (random.nextInt(4) == 0) {
                    wire = damage(wire, random);
                    cleanRun = 0;
                } else if (cleanRun++ >= framesToRecover) {
                    owed.add(frame);
                }
                receiver.feed(wire);
                wireBytes += wire.length() / 2;
            }
            String which = "seed " + seed;
            assertTrue(which, receiver.frames.containsAll(owed));
            sent.retainAll(receiver.frames);
            assertEquals(which, sent, receiver.frames);

            int framedBytes = 0;
            for (String frame : receiver.frames) {
                framedBytes += sender.encode(frame).length() / 2;
            }
            assertEquals(which, wireBytes, framedBytes + receiver.faultBytes() + receiver.codec.pending());
        }
    }

    /** Puts up to 20 other bytes in the place of up to 20, past XRCE's addresses, which its CRC does not cover. */
    private static String damage(String wire, Random random) {
        int length = wire.length() / 2;
        int from = random.nextInt(3, length + 1);
        int to = Math.min(length, from + random.nextInt(20));
        String noise = End.HEX.formatHex(EveryFramingTest.awkward(random, random.nextInt(20)));
        return wire.substring(0, 2 * from) + noise + wire.substring(2 * to);
    }
}
