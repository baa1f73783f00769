package org.skybridge.frame;

import java.nio.ByteBuffer;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.FrameHandler.Fault;
import org.skybridge.api.wire.Framing;

/**
 * Zenoh's serial framing, and the exchange that opens it: the dialling side sends Init, and the other answers Init+Ack,
 * or Reset to ask for another Init.
 *
 * <pre>
 * COBS( flags u8 | length u16 LE | data | CRC of the data u32 LE ) | 00
 * </pre>
 */
final class ZenohSerialCodec implements FrameCodec {
    static final int HEADER_BYTES = 3;
    static final int CRC_BYTES = 4;

    private static final int DATA = 0;
    private static final int INIT = 1;
    private static final int INIT_ACK = 3;
    private static final int RESET = 4;

    private final boolean dials;
    private final FrameHandler handler;
    private final ZenohSerialDecoder decoder;
    private final FrameBuffer plain = new FrameBuffer();
    private final FrameBuffer encoded = new FrameBuffer();

    /** A packet without data, encoded, whose second byte is its flags. */
    private final ByteBuffer signal = ByteBuffer.wrap(new byte[] {2, INIT, 1, 1, 1, 1, 1, 1, 0});

    private boolean awaitingAck;

    /** Whether the Reset of the greeting has yet to be followed by an Init. */
    private boolean resetSent;

    /** Which of the decoder's pieces would be the Init that this Reset drew, had it crossed the device's own. */
    private long drawnInitAt;

    /** The length of the packet in {@link #encoded} that waits for the acknowledgement, or 0. */
    private int heldBytes;

    ZenohSerialCodec(boolean dials, FrameHandler handler) {
        this.dials = dials;
        this.handler = handler;
        decoder = new ZenohSerialDecoder(handler, this::onPacket);
    }

    static int crc(byte[] bytes, int from, int to) {
        return ~Crc.ZENOH.update(~0, bytes, from, to);
    }

    /** zenoh-pico sends Init once and then waits for ever. If it did so before the port was open, Reset draws another. */
    @Override
    public void greet() {
        awaitingAck = dials;
        resetSent = !dials;
        drawnInitAt = 0;
        heldBytes = 0;
        handler.sendRaw(signal(dials ? INIT : RESET));
    }

    @Override
    public void decode(ByteBuffer bytes, int offset, int length) {
        decoder.decode(bytes, offset, length);
    }

    @Override
    public int pending() {
        return decoder.pending();
    }

    /**
     * Until Init is acknowledged, the frame is held back. A further one is the protocol trying again: it takes the
     * first one's place, and Init is repeated.
     */
    @Override
    public boolean encode(ByteBuffer frame, int address, ByteBuffer out) {
        if (frame.remaining() > Framing.MAX_FRAME) {
            return false;
        }
        if (awaitingAck) {
            if (heldBytes > 0 && !append(signal(INIT), out)) {
                return false;
            }
            heldBytes = pack(frame);
            return true;
        }
        return frame.remaining() < out.remaining() && append(encoded(pack(frame)), out);
    }

    private static boolean append(ByteBuffer packet, ByteBuffer out) {
        if (packet.remaining() > out.remaining()) {
            return false;
        }
        out.put(packet);
        return true;
    }

    /** Returns the length of the packet, which it leaves in {@link #encoded}. */
    private int pack(ByteBuffer frame) {
        int length = frame.remaining();
        int crcAt = HEADER_BYTES + length;
        int size = crcAt + CRC_BYTES;
        byte[] packet = plain.array(size);
        frame.get(frame.position(), packet, HEADER_BYTES, length);
        plain.view(0, size).put((byte) DATA).putShort((short) length).putInt(crcAt, crc(packet, HEADER_BYTES, crcAt));
        byte[] wire = encoded.array(Cobs.maxEncoded(size) + 1);
        int delimiterAt = Cobs.encode(packet, size, wire);
        wire[delimiterAt] = 0;
        return delimiterAt + 1;
    }

    private ByteBuffer encoded(int length) {
        return encoded.view(0, length);
    }

    private ByteBuffer signal(int flags) {
        return signal.clear().put(1, (byte) flags);
    }

    private void onPacket(int flags, ByteBuffer data, int wireBytes) {
        if (flags == DATA && !awaitingAck) {
            handler.onFrame(data, NO_ADDRESS);
        } else if (data.hasRemaining()) {
            // Data before the acknowledgement is for an earlier session. The CRC does not cover the flags, and damage
            // to them must not restart a session.
            handler.onFault(flags == DATA ? Fault.WRONG_ADDRESS : Fault.NOISE, wireBytes);
        } else if (!dials && flags == INIT) {
            onInit();
        } else if (dials && flags == INIT_ACK) {
            onAck();
        } else if (dials && flags == RESET) {
            onReset();
        } else {
            handler.onFault(Fault.WRONG_ADDRESS, wireBytes);
        }
    }

    /**
     * When Reset and Init cross, the device sends Init again and takes the first acknowledgement as its answer. A second
     * one would make zenoh-pico give up.
     */
    private void onInit() {
        if (decoder.piecesSeen() == drawnInitAt) {
            return;
        }
        if (resetSent) {
            resetSent = false;
            drawnInitAt = decoder.piecesSeen() + 1;
        }
        handler.onRestart();
        handler.sendRaw(signal(INIT_ACK));
    }

    private void onAck() {
        int held = heldBytes;
        awaitingAck = false;
        heldBytes = 0;
        if (held > 0) {
            handler.sendRaw(encoded(held));
        }
    }

    private void onReset() {
        if (!awaitingAck) {
            awaitingAck = true;
            handler.onRestart();
        }
        handler.sendRaw(signal(INIT));
    }
}
