package org.skybridge.testkit;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.skybridge.testkit.XrceWire.Part;

/**
 * The input streams of a device, as eProsima's client keeps them with PX4's and micro-ROS's settings.
 *
 * <p>A reliable message waits in one of four slots until all before it have come, and a fragment until the last one
 * has. Each reliable message and each heartbeat is answered with an ACKNACK. A best-effort message that has been
 * overtaken is dropped. {@code ClientInputIT} compares this class with the real client.
 */
public final class ClientInput {
    public static final int SLOTS = 4;
    public static final int SLOT_BYTES = 512;

    private static final int LAST_FRAGMENT = 2;
    private static final int SUBHEADER_BYTES = 4;

    private final Consumer<Part> listener;
    private final Consumer<byte[]> acknacks;
    private final List<List<Part>> slots = new ArrayList<>();
    private short handled;
    private short announced;
    private short handledBestEffort;

    /**
     * @param listener gets each submessage at the moment when the device can act on it
     * @param acknacks gets the payload of each ACKNACK to send
     */
    public ClientInput(int firstSequence, Consumer<Part> listener, Consumer<byte[]> acknacks) {
        this.listener = listener;
        this.acknacks = acknacks;
        handled = announced = handledBestEffort = (short) (firstSequence - 1);
        for (int i = 0; i < SLOTS; i++) {
            slots.add(List.of());
        }
    }

    public void receive(byte[] message) {
        List<Part> parts = XrceWire.parts(message);
        if (parts.isEmpty() || message.length > SLOT_BYTES) {
            return;
        }
        int stream = parts.get(0).stream();
        short sequence = (short) parts.get(0).sequence();
        if (stream == XrceWire.RELIABLE) {
            int ahead = (short) (sequence - handled);
            if (ahead > 0 && ahead <= SLOTS && slot(sequence).isEmpty()) {
                slots.set(sequence & (SLOTS - 1), parts);
                for (List<Part> next = takeNext(); !next.isEmpty(); next = takeNext()) {
                    next.forEach(this::dispatch);
                }
            }
            acknowledge(sequence);
        } else if (stream == XrceWire.BEST_EFFORT && (short) (sequence - handledBestEffort) > 0) {
            handledBestEffort = sequence;
            parts.forEach(this::dispatch);
        } else if (stream == 0) {
            parts.forEach(this::dispatch);
        }
    }

    private List<Part> slot(int sequence) {
        return slots.get(sequence & (SLOTS - 1));
    }

    /** Empties the slots of the next message, if it is whole, and returns its submessages. */
    private List<Part> takeNext() {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (int count = 1; count <= SLOTS && !slot(handled + count).isEmpty(); count++) {
            List<Part> parts = slot(handled + count);
            Part first = parts.get(0);
            if (first.id() == XrceWire.FRAGMENT) {
                joined.writeBytes(first.payload());
                if ((first.flags() & LAST_FRAGMENT) == 0) {
                    continue;
                }
                parts = XrceWire.parts(XrceWire.message(XrceWire.RELIABLE, first.sequence(), joined.toByteArray()));
                discardBeyond(count, parts.get(0).payload().length + SUBHEADER_BYTES - joined.size());
            }
            for (int i = 0; i < count; i++) {
                slots.set(++handled & (SLOTS - 1), List.of());
            }
            return parts;
        }
        return List.of();
    }

    /**
     * The client reads a fragmented submessage up to its stated length. If the fragments are shorter, it reads on
     * through the messages that wait behind them and empties their slots, so it asks for those messages again.
     */
    private void discardBeyond(int fragments, int missingBytes) {
        for (int ahead = fragments + 1;
                ahead <= SLOTS && missingBytes > 0 && !slot(handled + ahead).isEmpty();
                ahead++) {
            missingBytes += SUBHEADER_BYTES;
            for (Part part : slots.set((handled + ahead) & (SLOTS - 1), List.of())) {
                missingBytes -= SUBHEADER_BYTES + part.payload().length;
            }
        }
    }

    private void dispatch(Part part) {
        if (part.id() == XrceWire.DATA && part.object() == 0) {
            return;
        }
        if (part.id() == XrceWire.HEARTBEAT) {
            acknowledge((short) part.u16(2));
        }
        listener.accept(part);
    }

    private void acknowledge(short last) {
        announced = (short) (last - announced) > 0 ? last : announced;
        short first = handled;
        for (int ahead = SLOTS; ahead > 0; ahead--) {
            first = slot(handled + ahead).isEmpty() ? (short) (handled + ahead) : first;
        }
        int missing = 0;
        for (int i = 0; i < Short.SIZE && i <= (short) (announced - first); i++) {
            // The client looks at the slot, whichever message is in it.
            missing |= slot(first + i).isEmpty() ? 1 << i : 0;
        }
        acknacks.accept(Bytes.join(
                Bytes.le(first, 2), new byte[] {(byte) (missing >> 8), (byte) missing, (byte) XrceWire.RELIABLE}));
    }
}
