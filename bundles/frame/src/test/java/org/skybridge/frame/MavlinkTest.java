package org.skybridge.frame;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.Test;
import org.skybridge.api.wire.FrameHandler.Fault;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;

@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
public class MavlinkTest {
    private static final String HEARTBEAT = "fd09000000010100000000000000020c000303b331";
    private static final String SIGNED = "fd09010000010100000000000000020c00030354c9010100000000000f08a6b01a23";
    private static final String VERSION_1 = "fe094e0101000000000002035104031c7f";

    private final End end = new End(new MavlinkFraming(), false);

    private static byte[] frame(int id, int seed, byte[] payload) {
        ByteBuffer out = Frames.begin(
                        ByteBuffer.allocate(Frames.MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN), 0, 0x0101, id)
                .put(payload);
        return Arrays.copyOf(out.array(), Frames.finish(out, seed).limit());
    }

    /** A known message or an unknown one, whose payload is rich in start bytes and zeros. */
    private static byte[] anyFrame(Random random) {
        MessageLayout layout = MessageLayout.builtIn()
                .get(random.nextInt(MessageLayout.builtIn().size()));
        byte[] payload = new byte[layout.fullBytes()];
        for (int i = 0; i < payload.length; i++) {
            payload[i] = (byte)
                    (random.nextInt(8) == 0 ? 0xFD + random.nextInt(2) : random.nextInt(4) == 0 ? 0 : random.nextInt());
        }
        return random.nextInt(5) == 0
                ? frame(70_000 + random.nextInt(100), random.nextInt(256), payload)
                : frame(layout.id(), layout.seed(), payload);
    }

    @Test
    public void bothVersionsAndASignatureAreReadHoweverTheyAreCut() {
        byte[] stream = End.HEX.parseHex(HEARTBEAT + VERSION_1 + SIGNED + HEARTBEAT);
        for (int cut = 0; cut <= stream.length; cut++) {
            End cutEnd = new End(new MavlinkFraming(), false).feed(stream, 0, cut);
            int pending = cutEnd.codec.pending();
            cutEnd.replaceCodec();
            cutEnd.feed(stream, cut - pending, stream.length);
            assertEquals(List.of(HEARTBEAT, VERSION_1, SIGNED, HEARTBEAT), cutEnd.frames);
            assertEquals(Map.of(), cutEnd.faults);
        }
        assertEquals(HEARTBEAT, End.HEX.formatHex(frame(0, 50, End.HEX.parseHex("00000000020c000303"))));
    }

    @Test
    public void everySeedIsFoundAndOneCheckSumIn256HasOne() {
        ByteBuffer frame = ByteBuffer.wrap(End.HEX.parseHex(HEARTBEAT));
        assertEquals(
                IntStream.range(0, 256).boxed().toList(),
                IntStream.range(0, 65_536)
                        .map(crc -> Frames.seed(frame.putShort(19, (short) crc).array(), 0))
                        .filter(seed -> seed != Frames.NO_SEED)
                        .sorted()
                        .boxed()
                        .toList());
    }

    @Test
    public void noGoodFrameIsLostToAFalseStartNoiseOrACutFrame() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            List<String> good = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                byte[] junk = anyFrame(random);
                switch (random.nextInt(6)) {
                    case 0 -> line.write(0xFD + random.nextInt(2));
                    case 1 -> line.write(junk, 0, random.nextInt(junk.length - 2));
                    case 2 -> {
                        random.nextBytes(junk);
                        line.writeBytes(junk);
                    }
                    default -> {}
                }
                byte[] frame = anyFrame(random);
                good.add(End.HEX.formatHex(frame));
                line.writeBytes(frame);
            }
            End cut = new End(new MavlinkFraming(), false);
            byte[] stream = line.toByteArray();
            for (int at = 0, next = 0; at < stream.length; at = next) {
                next = Math.min(stream.length, at + 1 + random.nextInt(1 << random.nextInt(12)));
                cut.feed(stream, at, next);
            }
            cut.codec.onPause();
            cut.frames.retainAll(new HashSet<>(good));
            good.removeAll(cut.frames);
            assertEquals("seed " + seed, List.of(), good);
        }
    }

    @Test
    public void noiseGivesNoFrame() {
        byte[] noise = new byte[2 << 20];
        new Random(1).nextBytes(noise);
        end.feed(noise, 0, noise.length);
        assertEquals(List.of(), end.frames);
        assertEquals(noise.length, end.faultBytes() + end.codec.pending());
    }

    @Test
    public void aFrameBehindAFalseStartComesAtAPause() {
        end.feed("fe" + HEARTBEAT);
        assertTrue(end.frames.isEmpty() && end.codec.holdsFrame());
        end.codec.onPause();
        assertEquals(List.of(HEARTBEAT), end.frames);
    }

    @Test
    public void aFrameBetweenTwoCutOnesComesAtAPause() {
        String cut = End.HEX.formatHex(frame(110, 84, End.HEX.parseHex("01".repeat(200))), 0, 20);
        end.feed(HEARTBEAT + cut + HEARTBEAT + cut);
        assertTrue(end.codec.holdsFrame());
        end.codec.onPause();
        assertEquals(List.of(HEARTBEAT, HEARTBEAT), end.frames);
    }

    @Test
    public void aFrameInsideAnothersPayloadStaysThere() {
        for (int id : new int[] {110, 70_000}) {
            byte[] outer = frame(id, 84, End.HEX.parseHex("0101" + HEARTBEAT + "0101"));
            End bytewise = new End(new MavlinkFraming(), false);
            for (int at = 0; at < outer.length; at++) {
                bytewise.feed(outer, at, at + 1);
            }
            assertEquals(List.of(End.HEX.formatHex(outer)), bytewise.frames);
        }
    }

    @Test
    public void damageAndUnknownFlagsAreCounted() {
        end.feed(HEARTBEAT.replace("020c", "030c") + HEARTBEAT + HEARTBEAT.replace("fd0900", "fd0902") + HEARTBEAT);
        assertEquals(List.of(HEARTBEAT, HEARTBEAT), end.frames);
        assertEquals(Map.of(Fault.BAD_CRC, 1, Fault.NOISE, 41), end.faults);
    }
}
