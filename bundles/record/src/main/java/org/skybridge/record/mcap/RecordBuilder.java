package org.skybridge.record.mcap;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;

/** Builds a run of MCAP records in a buffer that grows. */
public final class RecordBuilder {
    private ByteBuffer bytes = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);
    private int recordStart;

    public RecordBuilder begin(int opcode) {
        recordStart = bytes.position();
        return u8(opcode).u64(0);
    }

    public RecordBuilder end() {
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

    public RecordBuilder u16(int value) {
        room(Short.BYTES).putShort((short) value);
        return this;
    }

    public RecordBuilder u32(long value) {
        room(Integer.BYTES).putInt((int) value);
        return this;
    }

    public RecordBuilder u64(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public RecordBuilder text(String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        u32(utf8.length).room(utf8.length).put(utf8);
        return this;
    }

    public RecordBuilder map(Map<String, String> map) {
        RecordBuilder pairs = new RecordBuilder();
        new TreeMap<>(map).forEach((key, value) -> pairs.text(key).text(value));
        return counted(pairs);
    }

    /** Appends the length of another builder's bytes, then those bytes. */
    RecordBuilder counted(RecordBuilder other) {
        return u32(other.size()).append(other);
    }

    public RecordBuilder append(RecordBuilder other) {
        return append(other.view());
    }

    /** Appends the bytes from 0 to the limit. */
    RecordBuilder append(ByteBuffer other) {
        room(other.limit()).put(other.slice(0, other.limit()));
        return this;
    }

    public int size() {
        return bytes.position();
    }

    public ByteBuffer view() {
        return bytes.slice(0, bytes.position()).order(ByteOrder.LITTLE_ENDIAN);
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
