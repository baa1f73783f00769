package org.skybridge.xrce.stream;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Store;
import org.skybridge.xrce.wire.Xrce;

/** Every sequence number of a session. Each of the 256 streams has six, all 0 in a new session. */
public final class StreamCounters {
    /** The next to receive. */
    public static final int EXPECTED = 0;

    /** One past the last that the sender has announced. */
    static final int ANNOUNCED = 1;

    /** The bits below. */
    private static final int FLAGS = 2;

    /** A submessage has arrived in part. */
    static final int JOINING = 1;

    /** All that is unacknowledged is one run of fragments, whose first is sent last. */
    static final int GATED = 2;

    public static final int UNACKNOWLEDGED = 3;

    /** The next to send. */
    public static final int NEXT = 4;

    /** The receiver can make no use of a message in place of those before this one, since they are fragments. */
    static final int FRAGMENTS_END = 5;

    static final int STREAMS = 256;
    private static final int PER_STREAM = 6;
    public static final int COUNT = STREAMS * PER_STREAM;
    static final int BYTES = COUNT * Character.BYTES;

    private final char[] numbers = new char[COUNT];
    private Store.@Nullable Slot slot;

    /** Takes up a slot's first {@link #COUNT} numbers, and from now on writes through to them. */
    public void keepIn(Store.Slot kept) {
        slot = kept;
        for (int index = 0; index < COUNT; index++) {
            numbers[index] = (char) kept.get(index);
        }
    }

    public int get(int stream, int counter) {
        return numbers[stream * PER_STREAM + counter];
    }

    void set(int stream, int counter, int sequence) {
        put(stream * PER_STREAM + counter, sequence & 0xFFFF);
    }

    boolean has(int stream, int flag) {
        return (get(stream, FLAGS) & flag) != 0;
    }

    void flag(int stream, int flag, boolean raised) {
        set(stream, FLAGS, raised ? get(stream, FLAGS) | flag : get(stream, FLAGS) & ~flag);
    }

    /** See {@link Xrce#ahead}. */
    public int ahead(int sequence, int stream, int counter) {
        return Xrce.ahead(sequence, get(stream, counter));
    }

    void reset() {
        for (int index = 0; index < COUNT; index++) {
            put(index, 0);
        }
    }

    /** The slot may be another session's from now on. */
    void close() {
        slot = null;
    }

    private void put(int index, int sequence) {
        numbers[index] = (char) sequence;
        if (slot != null) {
            slot.set(index, sequence);
        }
    }
}
