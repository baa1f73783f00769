package org.skybridge.itest;

import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.Bytes.le;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.XrceWire;

/** The best-effort and the reliable stream of an {@link XrceDevice}, each way. Any thread. */
final class XrceStreams {
    private static final int WINDOW = 12;

    interface Wire {
        void send(byte[] message) throws IOException;
    }

    private final Wire wire;
    private final Consumer<XrceWire.Part> listener;

    // Messages by their number, which here does not wrap.
    private final TreeMap<Integer, byte[]> unacknowledged = new TreeMap<>();
    private final Map<Integer, List<XrceWire.Part>> early = new HashMap<>();
    private int nextReliable;
    private int nextBestEffort;
    private int expected;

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
        List<XrceWire.Part> parts = XrceWire.parts(message);
        if (parts.get(0).stream() != XrceWire.RELIABLE) {
            parts.forEach(this::onPart);
            return;
        }
        int number = unwrap(parts.get(0).sequence(), expected);
        if (number >= expected) {
            early.put(number, parts);
        }
        for (; early.containsKey(expected); expected++) {
            early.remove(expected).forEach(this::onPart);
        }
        acknowledge(number);
    }

    private void onPart(XrceWire.Part part) {
        if (part.id() == XrceWire.HEARTBEAT) {
            acknowledge(unwrap(part.u16(2), expected));
        } else if (part.id() == XrceWire.ACKNACK) {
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

    private void acknowledge(int highest) {
        int missing = 0;
        for (int i = 0; i < 16 && expected + i <= highest; i++) {
            missing |= early.containsKey(expected + i) ? 0 : 1 << i;
        }
        send(XrceWire.message(0, 0, XrceWire.ACKNACK, le(expected, 2), hex("%04x 80", missing)));
    }

    private static int unwrap(int sequence, int near) {
        return near + (short) (sequence - near);
    }
}
