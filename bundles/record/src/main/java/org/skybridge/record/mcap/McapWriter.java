package org.skybridge.record.mcap;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes an indexed MCAP file from front to back, so that whatever has been written can be read after a kill. A write
 * that fails is cut off again, which leaves whole records. One thread.
 */
public final class McapWriter implements Closeable {
    /** A type's name, and its definition in some encoding. */
    public record Schema(String name, String encoding, String text) {}

    private final SeekableByteChannel file;
    private final McapIndex index;
    private final Map<Schema, Integer> schemaIds = new HashMap<>();
    private @Nullable Compression compression;
    private long fileBytes;

    /** Takes ownership of the channel, and writes on from its position. A scratch file is made beside the path. */
    public McapWriter(SeekableByteChannel file, Path path) throws IOException {
        this(file, new McapIndex(path));
    }

    McapWriter(SeekableByteChannel file, McapIndex index) throws IOException {
        this.file = file;
        this.index = index;
        fileBytes = file.position();
    }

    public void header() throws IOException {
        append(new RecordBuilder()
                .u64(Mcap.MAGIC)
                .begin(Mcap.HEADER)
                .text("ros2")
                .text("skybridge")
                .end()
                .view());
    }

    public long bytes() {
        return fileBytes;
    }

    /** About what {@link #finish} will add. */
    public long summaryBytes() {
        return index.bytes();
    }

    public long messages() {
        return index.messages();
    }

    public void channel(int id, String topic, Schema schema, Map<String, String> details) throws IOException {
        RecordBuilder record = new RecordBuilder().begin(Mcap.CHANNEL).u16(id).u16(idOf(schema));
        append(record.text(topic).text(Mcap.CDR).map(details).end().view());
        index.addChannel(record.view());
    }

    private int idOf(Schema schema) throws IOException {
        Integer known = schemaIds.get(schema);
        if (known != null) {
            return known;
        }
        int id = schemaIds.size() + 1;
        RecordBuilder record = new RecordBuilder().begin(Mcap.SCHEMA).u16(id).text(schema.name);
        append(record.text(schema.encoding).text(schema.text).end().view());
        index.addSchema(record.view());
        schemaIds.put(schema, id);
        return id;
    }

    public void metadata(String name, Map<String, String> values) throws IOException {
        long start = fileBytes;
        append(new RecordBuilder()
                .begin(Mcap.METADATA)
                .text(name)
                .map(values)
                .end()
                .view());
        index.addMetadata(name, start, fileBytes);
    }

    /** Writes message records, from 0 to the buffer's limit, as one chunk. Their channels have been written. */
    public void chunk(ByteBuffer records) throws IOException {
        if (compression == null) {
            compression = new Compression();
        }
        ByteBuffer packed = compression.pack(records);
        int size = packed.limit();
        index.beginChunk(records);
        RecordBuilder head = index.begin(new RecordBuilder(), Mcap.CHUNK).u64(records.limit());
        head.u32(Chunk.crcOf(records)).text(Compression.ZSTD).u64(size).end(size);
        append(
                head.view(),
                packed,
                index.index(new Chunk(Compression.ZSTD, size, records), fileBytes, fileBytes + head.size() + size));
        index.commitChunk();
    }

    /** Forces what was written to the disk, so that it survives a power cut. */
    public void sync() throws IOException {
        if (file instanceof FileChannel onDisk) {
            onDisk.force(false);
        }
    }

    /** Ends the file. If its summary does not fit, it tries an end without one, and throws all the same. */
    public void finish() throws IOException {
        long summaryStart =
                append(new RecordBuilder().begin(Mcap.DATA_END).u32(0).end().view());
        try {
            index.writeSummary(this::append, summaryStart);
        } catch (IOException full) {
            index.close();
            fileBytes = summaryStart;
            file.truncate(summaryStart);
            append(McapIndex.footer(new RecordBuilder(), 0, 0));
            throw full;
        }
        sync();
    }

    @Override
    public void close() throws IOException {
        if (compression != null) {
            compression.close();
        }
        try (file) {
            index.close();
        }
    }

    private long append(ByteBuffer... pieces) throws IOException {
        long added = 0;
        try {
            for (ByteBuffer piece : pieces) {
                added += piece.remaining();
                while (piece.hasRemaining()) {
                    file.write(piece);
                }
            }
        } catch (IOException e) {
            file.truncate(fileBytes);
            throw e;
        }
        fileBytes += added;
        return fileBytes;
    }
}
