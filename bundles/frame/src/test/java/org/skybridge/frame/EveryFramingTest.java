package org.skybridge.frame;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.testkit.Allocation;

/** What holds for all framings. */
@RunWith(Parameterized.class)
public class EveryFramingTest {
    private static final byte[] SPECIAL = {0, 1, 0x7D, 0x7E, 0x5D, 0x5E, (byte) 0xFF};

    @Parameterized.Parameters(name = "{index}")
    public static List<Framing> framings() {
        return List.of(new XrceSerialFraming(), new ZenohSerialFraming(), new LengthPrefixFraming());
    }

    private final Framing framing;
    private final End sender;
    private final End receiver;

    public EveryFramingTest(Framing framing) {
        this.framing = framing;
        sender = new End(framing, true);
        receiver = new End(framing, false);
    }

    /** Bytes of which a random share means something to a framing. */
    static byte[] awkward(Random random, int length) {
        double share = Math.pow(random.nextDouble(), 6);
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = random.nextDouble() < share
                    ? SPECIAL[random.nextInt(SPECIAL.length)]
                    : (byte) random.nextInt(1, 0x7D);
        }
        return bytes;
    }

    @Test
    public void framesOfEverySmallSizeMakeTheRoundTrip() {
        Random random = new Random(1);
        for (int length = 1; length < 1100; length++) {
            List<String> frames = List.of("11".repeat(length), End.HEX.formatHex(awkward(random, length)));
            receiver.frames.clear();
            receiver.feed(sender.encode(frames.get(0)) + sender.encode(frames.get(1)));
            assertEquals(frames, receiver.frames);
        }
        assertEquals(Map.of(), receiver.faults);
    }

    @Test
    public void theLargestFrameMakesTheRoundTripWithinTheStatedSize() {
        for (String fill : List.of("00", "11", "7e")) {
            String frame = fill.repeat(Framing.MAX_FRAME);
            byte[] wire = End.HEX.parseHex(sender.encode(frame));
            assertTrue(wire.length <= Framing.MAX_ENCODED);
            End end = new End(framing, false).feed(wire, 0, wire.length).feed(wire, 0, wire.length - 1);
            assertEquals(wire.length - 1, end.codec.pending());
            assertEquals(List.of(frame, frame), end.feed(wire, wire.length - 1, wire.length).frames);
        }
    }

    @Test
    public void aLargerFrameIsNotEncoded() {
        ByteBuffer out = ByteBuffer.allocate(2 * Framing.MAX_ENCODED);
        assertFalse(sender.codec.encode(ByteBuffer.allocate(Framing.MAX_FRAME + 1), 0, out));
        assertEquals(0, out.position());
    }

    @Test
    public void encodesOnlyWhatFitsWholeAndLeavesTheFrameAlone() {
        String hex = "7e0011".repeat(400);
        ByteBuffer frame = ByteBuffer.wrap(End.HEX.parseHex("aabb" + hex)).position(2);
        int needed = sender.encode(hex).length() / 2;
        for (int room = 0; room <= needed; room++) {
            ByteBuffer out = ByteBuffer.allocate(5 + room).position(5);
            assertEquals(room == needed, sender.codec.encode(frame, 0, out));
            assertEquals(room == needed ? 5 + needed : 5, out.position());
            assertEquals(2, frame.position());
        }
    }

    @Test
    public void randomBytesHaveOneOutcomeHoweverTheyAreCutOrHandedOver() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            StringBuilder hex = new StringBuilder();
            for (int part = 0; part < 20; part++) {
                String bytes = End.HEX.formatHex(awkward(random, random.nextInt(1, 400)));
                hex.append(random.nextInt(3) == 0 ? bytes : sender.encode(bytes));
            }
            byte[] stream = End.HEX.parseHex(hex);
            End cut = new End(framing, false);
            int at = 0;
            while (at < stream.length) {
                int next = Math.min(stream.length, at + random.nextInt(1 << random.nextInt(10)) + 1);
                cut.feed(stream, at, next);
                at = next;
                if (random.nextInt(4) == 0) {
                    int pending = cut.codec.pending();
                    cut.replaceCodec();
                    cut.feed(stream, at - pending, at);
                }
            }
            End whole = new End(framing, false).feed(stream, 0, stream.length);
            assertEquals("seed " + seed, whole.outcome(), cut.outcome());
        }
    }

    @Test
    public void neitherDecodingNorEncodingAllocates() {
        long[] decoded = new long[1];
        FrameCodec decoder = framing.newCodec(false, new FrameHandler() {
            @Override
            public void onFrame(ByteBuffer frame, int address) {
                decoded[0]++;
            }

            @Override
            public void onFault(Fault fault, int bytes) {
                throw new AssertionError(fault);
            }

            @Override
            public void onRestart() {}

            @Override
            public void sendRaw(ByteBuffer bytes) {}
        });
        ByteBuffer plain = ByteBuffer.wrap(End.HEX.parseHex("11".repeat(64)));
        ByteBuffer escaped = ByteBuffer.wrap(End.HEX.parseHex("7e0011".repeat(1000)));
        ByteBuffer wire = ByteBuffer.allocateDirect(8192);
        long allocated = Allocation.bytesPerRun(1000, () -> {
            sender.codec.encode(plain, 0, wire.clear());
            sender.codec.encode(escaped, 0, wire);
            int length = wire.position();
            decoder.decode(wire, 0, 500);
            decoder.decode(wire, 500, length - 500);
        });
        assertEquals(0, allocated);
        assertEquals(8000, decoded[0]);
    }
}
