package org.skybridge.frame;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;

/** A codec, and all that it told its link. */
final class End implements FrameHandler {
    static final HexFormat HEX = HexFormat.of();

    final List<String> frames = new ArrayList<>();
    final List<Integer> addresses = new ArrayList<>();
    final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
    int restarts;
    ByteBuffer lastView;
    FrameCodec codec;

    private final Framing framing;
    private final boolean dials;
    private final ByteArrayOutputStream sent = new ByteArrayOutputStream();

    End(Framing framing, boolean dials) {
        this.framing = framing;
        this.dials = dials;
        replaceCodec();
    }

    void replaceCodec() {
        codec = framing.newCodec(dials, this);
    }

    End feed(String hex) {
        byte[] bytes = HEX.parseHex(hex);
        return feed(bytes, 0, bytes.length);
    }

    /** The bytes are lent in a read-only buffer, and wiped afterwards. */
    End feed(byte[] bytes, int from, int to) {
        byte[] lent = new byte[3 + to - from + 2];
        System.arraycopy(bytes, from, lent, 3, to - from);
        codec.decode(ByteBuffer.wrap(lent).asReadOnlyBuffer(), 3, to - from);
        Arrays.fill(lent, (byte) 0x55);
        return this;
    }

    String encode(String frame, int address) {
        ByteBuffer out = ByteBuffer.allocate(frame.length() + 64);
        assertTrue(codec.encode(ByteBuffer.wrap(HEX.parseHex(frame)), address, out));
        return drain(out.flip());
    }

    String encode(String frame) {
        return encode(frame, FrameCodec.NO_ADDRESS);
    }

    /** What the codec has sent of its own since the last call. */
    String takeSent() {
        String hex = HEX.formatHex(sent.toByteArray());
        sent.reset();
        return hex;
    }

    int faultBytes() {
        return faults.values().stream().mapToInt(Integer::intValue).sum();
    }

    List<Object> outcome() {
        return List.of(frames, addresses, faults, restarts, codec.pending());
    }

    @Override
    public void onFrame(ByteBuffer frame, int address) {
        assertEquals(ByteOrder.LITTLE_ENDIAN, frame.order());
        lastView = frame;
        frames.add(drain(frame));
        addresses.add(address);
        // A protocol may leave the view in any state.
        frame.order(ByteOrder.BIG_ENDIAN).limit(0);
    }

    @Override
    public void onFault(Fault fault, int bytes) {
        assertTrue(bytes > 0);
        faults.merge(fault, bytes, Integer::sum);
    }

    @Override
    public void onRestart() {
        restarts++;
    }

    @Override
    public void sendRaw(ByteBuffer bytes) {
        sent.writeBytes(HEX.parseHex(drain(bytes)));
    }

    private static String drain(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return HEX.formatHex(bytes);
    }
}
