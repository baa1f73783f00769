package org.skybridge.itest;

import static org.skybridge.testkit.Bytes.join;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Writes and reads Zenoh's numbers and sized fields, with none of the product's codec. */
final class ZenohWire {
    private ZenohWire() {}

    static byte[] varint(long value) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        long rest = value;
        for (; rest > 0x7f; rest >>= 7) {
            out.write((int) rest | 0x80);
        }
        out.write((int) rest);
        return out.toByteArray();
    }

    static long varint(ByteBuffer in) {
        int next = in.get();
        return next < 0 ? (next & 0x7f) | (varint(in) << 7) : next;
    }

    static byte[] sized(byte[] bytes) {
        return join(varint(bytes.length), bytes);
    }

    static byte[] sized(ByteBuffer in) {
        byte[] bytes = new byte[(int) varint(in)];
        in.get(bytes);
        return bytes;
    }

    static byte[] sized(String text) {
        return sized(text.getBytes(StandardCharsets.UTF_8));
    }
}
