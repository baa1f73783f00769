package org.skybridge.record.mcap;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * An unpacked chunk.
 *
 * @param packedBytes the size of its records in the file
 */
public record Chunk(String compression, int packedBytes, ByteBuffer records) {
    /** Unpacks a chunk record into a buffer of its own, and checks it. */
    public static Chunk open(Fields content) throws DamageException {
        content.take(2 * Long.BYTES);
        int size = DamageException.checkSize("a chunk", content.u64());
        long crc = content.u32();
        String compression = content.text();
        ByteBuffer packed = content.take(content.u64());
        ByteBuffer records = Compression.unpack(compression, packed, size);
        if (crc != 0 && crc != crcOf(records)) {
            throw new DamageException("a chunk has a wrong checksum");
        }
        return new Chunk(compression, packed.limit(), records);
    }

    static long crcOf(ByteBuffer records) {
        CRC32 crc = new CRC32();
        crc.update(records.slice(0, records.limit()));
        return crc.getValue();
    }
}
