package org.skybridge.itest;

import static org.skybridge.testkit.Bytes.le;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.ClientInput;
import org.skybridge.testkit.XrceWire;

/** The best-effort and the reliable stream of an {@link XrceDevice}, each way. Any thread. */
final class XrceStreams {
    private static final int WINDOW = 12;

    interface Wire {
        void send(byte[] message) throws IOException;
    }

    private final Wire wire;
    private final Consumer<XrceWire.Part> listener;
    private final ClientInput input =
            new ClientInput(0, this::onPart, acknack -> send(XrceWire.message(0, 0, XrceWire.ACKNACK, acknack)));

    // Messages by their number, which here does not wrap.
    private final TreeMap<Integer, byte[]> unacknowledged = new TreeMap<>();
    private int nextReliable;
    private int nextBestEffort;

    /** The listener gets each submessage, those of the reliable stream once and in order. */
    XrceStreams(Wire wire, Consumer<XrceWire.Part> listener) {
        this.wire = wire;
        this.listener = listener;
    }

    /** Whatever room the window has. */
    synchronized void sendReliably(int id, byte[]... pieces) {
        sendNumbered(nextReliable, XrceWire.message(XrceWire.RELIABLE, nextReliable, id, pieces));
    }

    synchronized void sendNumbered(int number, byte[] message) {
        unacknowledged.put(number, message);
        nextReliable = Math.max(nextReliable, number + 1);
        send(message);
    }

    synchronized boolean write(int writer, boolean reliable, byte[] sample) {
        byte[] request = le(Integer.reverseBytes(writer), 4);
        if (!reliable) {
            send(XrceWire.message(XrceWire.BEST_EFFORT, nextBestEffort++, XrceWire.WRITE_DATA, request, sample));
        } else if (hasRoom()) {
            sendReliably(XrceWire.WRITE_DATA, request, sample);
        } else {
            return false;
        }
        return true;
    }

    synchronized void send(byte[] message) {
        try {
            wire.send(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    synchronized boolean hasRoom() {
        return unacknowledged.size() < WINDOW;
    }

    synchronized boolean isAcknowledged() {
        return unacknowledged.isEmpty();
    }

    synchronized void heartbeat() {
        if (!unacknowledged.isEmpty()) {
            byte[] span = Bytes.join(le(unacknowledged.firstKey(), 2), le(unacknowledged.lastKey(), 2));
            send(XrceWire.message(0, 0, XrceWire.HEARTBEAT, span, le(XrceWire.RELIABLE, 1)));
        }
    }

    synchronized void onMessage(byte[] message) {
        input.receive(message);
    }

    private void onPart(XrceWire.Part part) {
        if (part.id() == XrceWire.ACKNACK) {
            int first = unwrap(part.u16(0), nextReliable);
            int missing = Character.reverseBytes((char) part.u16(2));
            unacknowledged.headMap(first).clear();
            unacknowledged.forEach((number, message) -> {
                if (((missing >> (number - first)) & 1) != 0) {
                    send(message);
                }
            });
        }
        listener.accept(part);
    }

    private static int unwrap(int sequence, int near) {
        return near + (short) (sequence - near);
    }
}
