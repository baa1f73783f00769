package org.skybridge.record;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;

/** Builds a run of MCAP records in a buffer that grows. */
final class RecordBuilder {
    private ByteBuffer bytes = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);
    private int recordStart;

    RecordBuilder begin(int opcode) {
        recordStart = bytes.position();
        return u8(opcode).u64(0);
    }

    RecordBuilder end() {
        return end(0);
    }

    /** Ends a record whose last bytes the caller writes apart. */
    RecordBuilder end(long followingBytes) {
        bytes.putLong(recordStart + 1, bytes.position() - recordStart - Mcap.PREFIX_BYTES + followingBytes);
        return this;
    }

    RecordBuilder u8(int value) {
        room(Byte.BYTES).put((byte) value);
        return this;
    }

    RecordBuilder u16(int value) {
        room(Short.BYTES).putShort((short) value);
        return this;
    }

    RecordBuilder u32(long value) {
        room(Integer.BYTES).putInt((int) value);
        return this;
    }

    RecordBuilder u64(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    RecordBuilder text(String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        u32(utf8.length).room(utf8.length).put(utf8);
        return this;
    }

    RecordBuilder map(Map<String, String> map) {
        RecordBuilder pairs = new RecordBuilder();
        new TreeMap<>(map).forEach((key, value) -> pairs.text(key).text(value));
        return counted(pairs);
    }

    /** The other's bytes, after their number. */
    RecordBuilder counted(RecordBuilder other) {
        return u32(other.size()).append(other);
    }

    RecordBuilder append(RecordBuilder other) {
        room(other.size()).put(other.view());
        return this;
    }

    int size() {
        return bytes.position();
    }

    ByteBuffer view() {
        return bytes.slice(0, bytes.position());
    }

    RecordBuilder clear() {
        bytes.clear();
        return this;
    }

    private ByteBuffer room(int more) {
        if (bytes.remaining() < more) {
            bytes = ByteBuffer.allocate(2 * (bytes.position() + more))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(bytes.flip());
        }
        return bytes;
    }
}
