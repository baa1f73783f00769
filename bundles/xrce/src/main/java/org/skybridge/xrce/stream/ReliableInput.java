package org.skybridge.xrce.stream;

import static org.skybridge.xrce.stream.StreamCounters.ANNOUNCED;
import static org.skybridge.xrce.stream.StreamCounters.EXPECTED;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.skybridge.api.health.DropReason;
import org.skybridge.internal.support.Slab;
import org.skybridge.xrce.wire.Xrce;

/** The receiving half of a reliable stream. A message that comes in order is read in place; the others wait in slots. */
public final class ReliableInput {
    /** As many as an ACKNACK can speak of. */
    public static final int WINDOW = 16;

    /** Takes the submessages of one message. */
    interface Consumer {
        void accept(int stream, ByteBuffer buffer, int start, int end, long receivedNs);
    }

    final int stream;
    final Reassembly fragments;
    private final StreamContext context;
    private final StreamCounters counters;
    private final Consumer consumer;
    private final Slab[] slots = new Slab[WINDOW];
    private final int[] lengths = new int[WINDOW];
    private final long[] arrivalsNs = new long[WINDOW];
    private boolean owesAcknack;

    ReliableInput(StreamContext context, int stream, Consumer consumer) {
        this.context = context;
        this.stream = stream;
        this.consumer = consumer;
        counters = context.counters();
        fragments = new Reassembly(context);
        Arrays.setAll(slots, slot -> new Slab(context.memory()));
    }

    void receive(int sequence, ByteBuffer frame, int start, int end, long receivedNs) {
        owesAcknack = true;
        int ahead = counters.ahead(sequence, stream, EXPECTED);
        if (ahead < 0) {
            return;
        }
        announce(sequence);
        if (ahead == 0) {
            counters.set(stream, EXPECTED, sequence + 1);
            consumer.accept(stream, frame, start, end, receivedNs);
            deliverHeld();
        } else if (ahead < WINDOW) {
            hold(sequence % WINDOW, frame, start, end - start, receivedNs);
        } else {
            context.drops().beyondWindow.increment();
        }
    }

    /** The sender no longer has what lies before {@code first}. */
    void onHeartbeat(int first, int last) {
        owesAcknack = true;
        int gone = counters.ahead(first, stream, EXPECTED);
        for (int step = 0; step < WINDOW && counters.ahead(first, stream, EXPECTED) > 0; step++) {
            skip(1);
            deliverHeld();
        }
        if (gone > WINDOW && counters.ahead(first, stream, EXPECTED) > 0) {
            Arrays.fill(lengths, 0);
            skip(counters.ahead(first, stream, EXPECTED));
        }
        announce(last);
    }

    void flush() {
        if (owesAcknack) {
            acknack(0);
        }
    }

    /** eProsima's client answers any request for a message by sending again all that is unacknowledged. */
    void askForNext() {
        acknack(1);
    }

    /** Forgets what waits behind a gap. The caller resets the counters, or ends the session. */
    void abandon() {
        for (int slot = 0; slot < WINDOW; slot++) {
            context.drops().counting.dropped(DropReason.SESSION_ENDED, lengths[slot] == 0 ? 0 : 1);
            lengths[slot] = 0;
        }
        fragments.abandon();
        owesAcknack = false;
    }

    private void acknack(int alsoMissing) {
        owesAcknack = false;
        int first = counters.get(stream, EXPECTED);
        int announced = Math.min(WINDOW, Xrce.ahead(counters.get(stream, ANNOUNCED), first));
        int missing = alsoMissing;
        for (int i = 0; i < announced; i++) {
            missing |= lengths[(first + i) % WINDOW] == 0 ? 1 << i : 0;
        }
        context.control().acknack(stream, first, missing);
    }

    private void announce(int sequence) {
        int expected = counters.get(stream, EXPECTED);
        int known = Math.max(0, Xrce.ahead(counters.get(stream, ANNOUNCED), expected));
        int told = Math.min(WINDOW, Xrce.ahead(sequence, expected) + 1);
        counters.set(stream, ANNOUNCED, expected + Math.max(known, told));
    }

    private void skip(int messages) {
        counters.set(stream, EXPECTED, counters.get(stream, EXPECTED) + messages);
        context.drops().lostOnWire.add(messages);
        fragments.spoil();
    }

    private void hold(int slot, ByteBuffer frame, int start, int length, long receivedNs) {
        if (lengths[slot] != 0) {
            return;
        }
        if (!slots[slot].reserve(Math.max(length, context.batchBytes()), 0)) {
            context.drops().counting.dropped(DropReason.NO_MEMORY, 1);
            return;
        }
        slots[slot].buffer().put(0, frame, start, length);
        lengths[slot] = length;
        arrivalsNs[slot] = receivedNs;
    }

    private void deliverHeld() {
        while (true) {
            int sequence = counters.get(stream, EXPECTED);
            int slot = sequence % WINDOW;
            int length = lengths[slot];
            if (length == 0) {
                return;
            }
            lengths[slot] = 0;
            counters.set(stream, EXPECTED, sequence + 1);
            consumer.accept(stream, slots[slot].buffer(), 0, length, arrivalsNs[slot]);
        }
    }
}
