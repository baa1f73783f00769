package org.skybridge.api.topic;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One sample: a view of bytes, and where and when they came from. It is reused: whoever is handed one borrows it, bytes
 * included, until the call returns. The buffer's position is not used, and the view lies below its limit.
 */
public final class Sample {
    /** The largest payload that the gateway carries. */
    public static final int MAX_BYTES = 8 << 20;

    /** CDR payloads are the bare body, without the four-byte encapsulation header. */
    public enum Encoding {
        CDR_LE,
        CDR_BE,
        OPAQUE
    }

    private ByteBuffer storage = ByteBuffer.allocate(0);
    private ByteBuffer buffer = storage;
    private int offset;
    private int length;
    private Encoding encoding = Encoding.CDR_LE;
    private long origin;
    private long sequence;
    private long receivedNs;

    /** Points at bytes that stay the caller's. */
    public Sample wrap(ByteBuffer buffer, int offset, int length) {
        this.buffer = buffer;
        this.offset = offset;
        this.length = length;
        return this;
    }

    /** Copies bytes into this sample's own little-endian storage, which grows when it must. */
    public Sample copy(ByteBuffer source, int offset, int length) {
        if (storage.capacity() < length) {
            storage = ByteBuffer.allocate(Math.max(length, Math.min(2 * storage.capacity(), MAX_BYTES)))
                    .order(ByteOrder.LITTLE_ENDIAN);
        }
        storage.put(0, source, offset, length);
        return wrap(storage, 0, length);
    }

    /** A sample with the same bytes and stamp that may be kept. It allocates. */
    public Sample duplicate() {
        return new Sample().copy(buffer, offset, length).stamp(encoding, origin, sequence, receivedNs);
    }

    /** Sets all but the bytes. */
    public Sample stamp(Encoding encoding, long origin, long sequence, long receivedNs) {
        this.encoding = encoding;
        this.origin = origin;
        this.sequence = sequence;
        this.receivedNs = receivedNs;
        return this;
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    public Encoding encoding() {
        return encoding;
    }

    /** Identifies the writer that the sample came from; 0 if unknown. */
    public long origin() {
        return origin;
    }

    /** The sample's number at its origin. */
    public long sequence() {
        return sequence;
    }

    /** When it reached this host, on the loop's clock. The registry takes 0 as now. */
    public long receivedNs() {
        return receivedNs;
    }

    /** A copy of the payload, for code that may allocate. */
    public byte[] toBytes() {
        byte[] bytes = new byte[length];
        buffer.get(offset, bytes);
        return bytes;
    }
}
