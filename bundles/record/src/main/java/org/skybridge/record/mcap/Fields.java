package org.skybridge.record.mcap;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** Reads the fields of a record in turn. It is the counterpart of {@link RecordBuilder}. */
public final class Fields {
    private final ByteBuffer bytes;

    public Fields(ByteBuffer littleEndian) {
        bytes = littleEndian;
    }

    public boolean hasMore() {
        return bytes.hasRemaining();
    }

    public int u8() throws DamageException {
        return Byte.toUnsignedInt(need(Byte.BYTES).get());
    }

    public int u16() throws DamageException {
        return Short.toUnsignedInt(need(Short.BYTES).getShort());
    }

    public long u32() throws DamageException {
        return Integer.toUnsignedLong(need(Integer.BYTES).getInt());
    }

    /** A time past the year 2262, or a size as large, is damage, and would overflow every difference. */
    public long u64() throws DamageException {
        long value = need(Long.BYTES).getLong();
        if (value < 0) {
            throw new DamageException("a time or a size is out of range");
        }
        return value;
    }

    public String text() throws DamageException {
        int length = (int) u32();
        ByteBuffer utf8 = take(length);
        return new String(utf8.array(), utf8.arrayOffset(), length, StandardCharsets.UTF_8);
    }

    public Map<String, String> map() throws DamageException {
        Fields pairs = part(u32());
        Map<String, String> map = new HashMap<>();
        while (pairs.hasMore()) {
            map.put(pairs.text(), pairs.text());
        }
        return map;
    }

    public Fields part(long length) throws DamageException {
        return new Fields(take(length));
    }

    public ByteBuffer take(long length) throws DamageException {
        ByteBuffer part = need(length).slice(bytes.position(), (int) length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.position(bytes.position() + part.limit());
        return part;
    }

    public ByteBuffer rest() throws DamageException {
        return take(bytes.remaining());
    }

    private ByteBuffer need(long length) throws DamageException {
        if (length < 0 || length > bytes.remaining()) {
            throw new DamageException("a record is shorter than its fields");
        }
        return bytes;
    }
}
