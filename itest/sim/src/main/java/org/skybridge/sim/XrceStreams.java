package org.skybridge.sim;

import static org.skybridge.testkit.XrceWire.ACKNACK;
import static org.skybridge.testkit.XrceWire.FRAGMENT;
import static org.skybridge.testkit.XrceWire.HEARTBEAT;
import static org.skybridge.testkit.XrceWire.RELIABLE;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.skybridge.sim.machine.Wiring;
import org.skybridge.testkit.ClientInput;
import org.skybridge.testkit.XrceWire;

/** A device's best-effort and reliable streams, as eProsima's client keeps them. It uses none of the product's codec. */
final class XrceStreams {
    static final int MTU = 508;
    static final int NONE = 0;

    private static final int LAST_FRAGMENT = 2;
    private static final int WINDOW = 8;
    private static final int MAX_QUEUED = 24;

    /** Takes all but the submessages that run the streams. */
    interface Listener {
        void onSubmessage(int id, ByteBuffer payload);
    }

    private final int session;
    private final int key;
    private final Consumer<byte[]> wire;
    private final Listener listener;
    private final List<byte[]> unacknowledged = new ArrayList<>();
    private final ClientInput input;
    private int sent;
    private short firstUnacknowledged;
    private short nextBestEffort;

    XrceStreams(int session, int key, int firstSequence, Consumer<byte[]> wire, Listener listener) {
        this.session = session;
        this.key = key;
        this.wire = wire;
        this.listener = listener;
        firstUnacknowledged = nextBestEffort = (short) firstSequence;
        input = new ClientInput(
                firstSequence, this::dispatch, acknack -> send(NONE, XrceWire.submessage(ACKNACK, 1, acknack)));
    }

    static ByteBuffer buffer(int bytes) {
        return Wiring.little(new byte[bytes]);
    }

    /** The payload lies before the buffer's position. */
    static byte[] submessage(int id, int flags, ByteBuffer payload) {
        return buffer(4 + payload.position())
                .put((byte) id)
                .put((byte) (flags | 1))
                .putShort((short) payload.position())
                .put(payload.flip())
                .array();
    }

    void sendOutsideSession(byte[] submessage) {
        wire.accept(message(session & 0x80, NONE, 0, submessage));
    }

    boolean hasRoom() {
        return unacknowledged.size() < MAX_QUEUED;
    }

    void send(int stream, byte[] submessage) {
        if (stream != RELIABLE) {
            wire.accept(message(session, stream, stream == NONE ? 0 : nextBestEffort++, submessage));
            return;
        }
        int room = MTU - 12;
        if (submessage.length <= room) {
            unacknowledged.add(submessage);
        } else {
            for (int at = 0; at < submessage.length; at += room) {
                int length = Math.min(room, submessage.length - at);
                unacknowledged.add(submessage(
                        FRAGMENT,
                        at + length == submessage.length ? LAST_FRAGMENT : 0,
                        buffer(length).put(submessage, at, length)));
            }
        }
        fillWindow();
    }

    void tick() {
        if (sent > 0) {
            send(
                    NONE,
                    submessage(
                            HEARTBEAT,
                            0,
                            buffer(5)
                                    .putShort(firstUnacknowledged)
                                    .putShort((short) (firstUnacknowledged + sent - 1))
                                    .put((byte) RELIABLE)));
        }
    }

    void receive(ByteBuffer message) {
        byte[] bytes = Wiring.copy(message);
        if (bytes[0] < 0 || ByteBuffer.wrap(bytes).getInt(4) == key) {
            input.receive(bytes);
        }
    }

    private void dispatch(XrceWire.Part part) {
        ByteBuffer payload = Wiring.little(part.payload());
        if (part.id() == ACKNACK) {
            onAcknack(payload.getShort(), Short.reverseBytes(payload.getShort()));
        } else if (part.id() != HEARTBEAT) {
            listener.onSubmessage(part.id(), payload);
        }
    }

    private void onAcknack(short first, int missing) {
        int acknowledged = (short) (first - firstUnacknowledged);
        if (acknowledged < 0 || acknowledged > sent) {
            return;
        }
        unacknowledged.subList(0, acknowledged).clear();
        firstUnacknowledged = first;
        sent -= acknowledged;
        for (int i = 0; i < sent; i++) {
            if ((missing & 1 << i) != 0) {
                transmit(i);
            }
        }
        fillWindow();
    }

    private void fillWindow() {
        while (sent < Math.min(WINDOW, unacknowledged.size())) {
            transmit(sent++);
        }
    }

    private void transmit(int index) {
        wire.accept(message(session, RELIABLE, firstUnacknowledged + index, unacknowledged.get(index)));
    }

    private byte[] message(int inSession, int stream, int sequence, byte[] submessage) {
        boolean keyed = inSession < 0x80;
        ByteBuffer out = buffer((keyed ? 8 : 4) + submessage.length)
                .put((byte) inSession)
                .put((byte) stream)
                .putShort((short) sequence);
        return (keyed ? out.putInt(Integer.reverseBytes(key)) : out)
                .put(submessage)
                .array();
    }
}
