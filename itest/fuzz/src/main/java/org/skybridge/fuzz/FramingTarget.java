package org.skybridge.fuzz;

import static org.skybridge.fuzz.Target.require;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.frame.LengthPrefixFraming;
import org.skybridge.frame.XrceSerialFraming;
import org.skybridge.frame.ZenohSerialFraming;
import org.skybridge.sim.machine.Wiring;

/**
 * Bytes give the same frames however they are cut, and if the decoder is replaced at each cut. What is encoded is
 * decoded again, on a serial line even behind noise. The first byte chooses the framing and the role, the second the cuts.
 */
final class FramingTarget implements Target {
    private static final List<Framing> FRAMINGS =
            List.of(new LengthPrefixFraming(), new XrceSerialFraming(), new ZenohSerialFraming());
    private static final int DIALS = 0x80;

    @Override
    public void accept(byte[] input) {
        if (input.length < 3) {
            return;
        }
        Framing framing = FRAMINGS.get((input[0] & 3) % FRAMINGS.size());
        boolean dials = (input[0] & DIALS) != 0;
        int step = 1 + Byte.toUnsignedInt(input[1]) + input.length / 32;
        byte[] bytes = Arrays.copyOfRange(input, 2, input.length);

        List<ByteBuffer> whole = decode(framing, dials, bytes, bytes.length, false);
        require(whole.equals(decode(framing, dials, bytes, step, false)), "cuts change the frames");
        // A dialling decoder also knows whether it waits for its handshake.
        require(dials || whole.equals(decode(framing, false, bytes, step, true)), "a new decoder changes the frames");

        ByteArrayOutputStream line = new ByteArrayOutputStream();
        if (!framing.name().equals(Framing.LENGTH_PREFIX)) {
            line.writeBytes(bytes);
            line.write(0);
        }
        line.writeBytes(encode(framing, bytes));
        List<ByteBuffer> frames = decode(framing, false, line.toByteArray(), step, false);
        require(
                !frames.isEmpty() && frames.get(frames.size() - 1).equals(ByteBuffer.wrap(bytes)),
                "a frame is not decoded");
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (int framing = 0; framing < FRAMINGS.size(); framing++) {
            for (int length : new int[] {1, 12, 254, 600, 2100}) {
                byte[] frame = new byte[length];
                new Random(length).nextBytes(frame);
                byte[] encoded = encode(FRAMINGS.get(framing), frame);
                seeds.add(ByteBuffer.allocate(2 + 2 * encoded.length)
                        .put((byte) framing)
                        .put((byte) 7)
                        .put(encoded)
                        .put(encoded)
                        .array());
            }
        }
        seeds.add(HexFormat.of().parseHex("8200" + "020401010101010100" + "020301010101010100"));
        return seeds;
    }

    private static byte[] encode(Framing framing, byte[] frame) {
        ByteBuffer out = ByteBuffer.allocate(2 * frame.length + 64);
        require(
                framing.newCodec(true, new Frames()).encode(ByteBuffer.wrap(frame), FrameCodec.NO_ADDRESS, out),
                "a frame does not fit");
        return Wiring.copy(out.flip());
    }

    private static List<ByteBuffer> decode(Framing framing, boolean dials, byte[] bytes, int step, boolean replaces) {
        Frames frames = new Frames();
        FrameCodec codec = framing.newCodec(dials, frames);
        ByteBuffer input = ByteBuffer.wrap(bytes.clone());
        for (int at = 0; at < bytes.length; at += step) {
            int pending = codec.pending();
            require(pending >= 0 && pending <= at, "more is pending than was given");
            if (replaces) {
                codec = framing.newCodec(dials, frames);
                codec.decode(input.clear(), at - pending, pending);
            }
            codec.decode(input.clear(), at, Math.min(step, bytes.length - at));
        }
        require(input.clear().equals(ByteBuffer.wrap(bytes)), "the input was changed");
        return frames.seen;
    }

    private static final class Frames implements FrameHandler {
        final List<ByteBuffer> seen = new ArrayList<>();

        @Override
        public void onFrame(ByteBuffer frame, int address) {
            seen.add(ByteBuffer.wrap(Wiring.copy(frame)));
        }

        @Override
        public void onFault(Fault fault, int bytes) {
            require(bytes >= 0, "a fault of " + bytes + " bytes");
        }

        @Override
        public void onRestart() {}

        @Override
        public void sendRaw(ByteBuffer bytes) {}
    }
}
