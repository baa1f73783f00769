package org.skybridge.zenoh.codec;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A cursor over a heap buffer. Every read is checked against its end. */
public final class WireReader {
    private static final int MANDATORY = 0x10;
    private static final int BODY_FORM = 0x60;
    private static final int NUMBER_BODY = 0x20;
    private static final int BYTES_BODY = 0x40;

    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private byte[] bytes = buffer.array();
    private int at;
    private int end;
    private int extension;
    private long extensionValue;

    /** Reads part of a buffer that starts where its array does. */
    @SuppressWarnings("ByteBufferBackingArray") // As the line above requires.
    public WireReader wrap(ByteBuffer heap, int from, int to) {
        buffer = heap;
        bytes = heap.array();
        at = from;
        end = to;
        return this;
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    public byte[] array() {
        return bytes;
    }

    public int at() {
        return at;
    }

    public int remaining() {
        return end - at;
    }

    /** The next byte, of which there must be one. */
    public int peek() {
        return bytes[at] & 0xff;
    }

    public int u8() throws MalformedException {
        if (at == end) {
            throw new MalformedException("a message is cut short");
        }
        return bytes[at++] & 0xff;
    }

    public int u16() throws MalformedException {
        return u8() | u8() << 8;
    }

    /** Seven bits a byte, low bits first; a ninth byte holds eight. */
    public long varint() throws MalformedException {
        long value = 0;
        for (int shift = 0; shift < 56; shift += 7) {
            int next = u8();
            value |= (long) (next & 0x7f) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        return value | (long) u8() << 56;
    }

    public long varint(int bits) throws MalformedException {
        long value = varint();
        if (value >>> bits != 0) {
            throw new MalformedException("a number has more than " + bits + " bits");
        }
        return value;
    }

    public void skip(int length) throws MalformedException {
        if (length > end - at) {
            throw new MalformedException("a length of " + length + " reaches past the message");
        }
        at += length;
    }

    /** Passes a length and that many bytes, and returns the length. The bytes end at {@link #at}. */
    public int skipSized() throws MalformedException {
        int length = (int) varint(31);
        skip(length);
        return length;
    }

    /** A copy of the bytes just passed. */
    public byte[] passed(int length) {
        return Arrays.copyOfRange(bytes, at - length, at);
    }

    public String passedText(int length) {
        return new String(bytes, at - length, length, StandardCharsets.UTF_8);
    }

    /** Passes one extension, and tells whether another follows. */
    public boolean nextExtension() throws MalformedException {
        int header = u8();
        extension = header & ~Zenoh.EXTENDED;
        extensionValue = body(header);
        return Zenoh.has(header, Zenoh.EXTENDED);
    }

    public int extension() {
        return extension;
    }

    /** The last extension's number, or the length of its bytes. */
    public long extensionValue() {
        return extensionValue;
    }

    /** The last extension is of no use here, which is a fault if its sender insists on it. */
    public void ignoreExtension() throws MalformedException {
        if (Zenoh.has(extension, MANDATORY)) {
            throw MalformedException.unknown("mandatory extension", extension);
        }
    }

    public void skipExtensions(int header) throws MalformedException {
        for (boolean more = Zenoh.has(header, Zenoh.EXTENDED); more; ) {
            more = nextExtension();
            ignoreExtension();
        }
    }

    /** Passes a message's extensions, and returns the value of one of them. A routers' node id is let by. */
    public long extensionOr(int header, int wanted, long absent) throws MalformedException {
        long value = absent;
        for (boolean more = Zenoh.has(header, Zenoh.EXTENDED); more; ) {
            more = nextExtension();
            if (extension == wanted) {
                value = extensionValue;
            } else if (extension != Zenoh.EXT_NODE_ID) {
                ignoreExtension();
            }
        }
        return value;
    }

    /** Passes the rest of an operations message. Returns the length of its body, just passed, if it is gossip; else 0. */
    public int skipOam(int header) throws MalformedException {
        long id = varint(16);
        extensionOr(header, Zenoh.EXT_PRIORITY, 0);
        long length = body(header);
        return id == LinkState.OAM_ID && (header & BODY_FORM) == BYTES_BODY ? (int) length : 0;
    }

    private long body(int header) throws MalformedException {
        return switch (header & BODY_FORM) {
            case 0 -> 0;
            case NUMBER_BODY -> varint();
            case BYTES_BODY -> skipSized();
            default -> throw MalformedException.unknown("body form", header & BODY_FORM);
        };
    }
}
