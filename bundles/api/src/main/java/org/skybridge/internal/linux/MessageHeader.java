package org.skybridge.internal.linux;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Linux's {@code struct msghdr} with one {@code iovec}, for one thread and after {@link DirectCalls#bind}. Each field takes a word.
 *
 * <pre>
 * name | name's length | iov | iov's length | control | control's length | flags | data | data's length
 * </pre>
 */
public final class MessageHeader {
    /** The size of a pointer, and of a {@code size_t}. */
    public static final int WORD = Native.POINTER_SIZE;

    /** Where the control messages start in {@link #envelope}. A {@code sockaddr_in6} fits before them. */
    public static final int CONTROL_AT = 32;

    private static final int ENVELOPE_BYTES = 128;
    private static final int NAME = 0;
    private static final int NAME_LENGTH = 1;
    private static final int IOV = 2;
    private static final int IOV_LENGTH = 3;
    private static final int CONTROL = 4;
    private static final int CONTROL_LENGTH = 5;
    private static final int DATA = 7;
    private static final int DATA_LENGTH = 8;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int EAGAIN = 11;

    /** The peer's {@code sockaddr}, then the control messages. */
    public final ByteBuffer envelope = ByteBuffer.allocateDirect(ENVELOPE_BYTES).order(ByteOrder.nativeOrder());

    private final ByteBuffer fields = ByteBuffer.allocateDirect(9 * WORD).order(ByteOrder.nativeOrder());
    private final Pointer header = Native.getDirectBufferPointer(fields);
    private @Nullable ByteBuffer data;

    public MessageHeader() {
        put(NAME, addressOf(envelope));
        put(IOV, addressOf(fields) + (long) DATA * WORD);
        put(IOV_LENGTH, 1);
        put(CONTROL, addressOf(envelope) + CONTROL_AT);
    }

    /**
     * Reads one datagram to the start of a direct buffer, and sets the buffer's position behind it.
     *
     * @return how much of the envelope was filled, or 0 if no datagram waits
     */
    public int receive(int descriptor, ByteBuffer into) throws IOException {
        describe(into, into.capacity(), ENVELOPE_BYTES);
        int count = DirectCalls.recvmsg(descriptor, header, MSG_DONTWAIT);
        if (count >= 0) {
            into.position(count);
            return CONTROL_AT + fields.getInt(CONTROL_LENGTH * WORD);
        }
        int errno = Native.getLastError();
        if (errno != EAGAIN) {
            throw new IOException(Libc.describe(errno));
        }
        return 0;
    }

    /** Sends the start of a direct buffer, and returns whether the kernel took it. */
    public boolean send(int descriptor, ByteBuffer from, int bytes, int envelopeBytes) {
        describe(from, bytes, envelopeBytes);
        return DirectCalls.sendmsg(descriptor, header, MSG_DONTWAIT) >= 0;
    }

    @SuppressWarnings("ReferenceEquality") // Asking for an address allocates, and the buffer is nearly always the same.
    private void describe(ByteBuffer buffer, int bytes, int envelopeBytes) {
        if (buffer != data) {
            put(DATA, addressOf(buffer));
            data = buffer;
        }
        // The processors are little-endian, so a length is the first half of a 64-bit word.
        fields.putInt(DATA_LENGTH * WORD, bytes);
        fields.putInt(NAME_LENGTH * WORD, CONTROL_AT);
        fields.putInt(CONTROL_LENGTH * WORD, envelopeBytes - CONTROL_AT);
    }

    private void put(int field, long value) {
        if (WORD == Long.BYTES) {
            fields.putLong(field * WORD, value);
        } else {
            fields.putInt(field * WORD, (int) value);
        }
    }

    private static long addressOf(ByteBuffer direct) {
        return Pointer.nativeValue(Native.getDirectBufferPointer(direct));
    }
}
