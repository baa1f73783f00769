package org.skybridge.record.mcap;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Writes an indexed MCAP file from front to back, so that whatever has been written can be read after a kill. A write
 * that fails is cut off again, which leaves whole records. One thread.
 */
public final class McapWriter implements Closeable {
    private final SeekableByteChannel file;
    private final SeekableByteChannel chunkIndexes;
    private final RecordBuilder schemas = new RecordBuilder();
    private final RecordBuilder channels = new RecordBuilder();
    private final RecordBuilder metadataIndexes = new RecordBuilder();
    private final Map<Schema, Integer> schemaIds = new HashMap<>();
    private final List<ChannelState> defined = new ArrayList<>();
    private final @Nullable ChannelState[] byId = new ChannelState[Mcap.MAX_ID + 1];
    private final RecordBuilder indexes = new RecordBuilder();
    private long fileBytes;
    private long chunkIndexBytes;
    private long messages;
    private long chunks;
    private long metadata;
    private long firstNs = Long.MAX_VALUE;
    private long lastNs;

    public record Schema(String name, String encoding, String text) {}

    private static final class ChannelState {
        final int id;
        final RecordBuilder index = new RecordBuilder();
        long messages;

        ChannelState(int id) {
            this.id = id;
        }
    }

    /** Takes ownership of both channels. The index of chunks grows with time, so it is kept in the scratch file. */
    public McapWriter(SeekableByteChannel file, SeekableByteChannel chunkIndexes) {
        this.file = file;
        this.chunkIndexes = chunkIndexes;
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

    public long messages() {
        return messages;
    }

    public boolean hasChannel(int id) {
        return byId[id] != null;
    }

    public void channel(int id, String topic, String encoding, Schema schema, Map<String, String> details)
            throws IOException {
        RecordBuilder record = new RecordBuilder().begin(Mcap.CHANNEL).u16(id).u16(idOf(schema));
        append(record.text(topic).text(encoding).map(details).end().view());
        channels.append(record);
        ChannelState state = new ChannelState(id);
        byId[id] = state;
        defined.add(state);
    }

    private int idOf(Schema schema) throws IOException {
        Integer known = schemaIds.get(schema);
        if (known != null) {
            return known;
        }
        int id = schemaIds.size() + 1;
        RecordBuilder record = new RecordBuilder().begin(Mcap.SCHEMA).u16(id).text(schema.name);
        append(record.text(schema.encoding).text(schema.text).end().view());
        schemas.append(record);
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
        metadataIndexes
                .begin(Mcap.METADATA_INDEX)
                .u64(start)
                .u64(fileBytes - start)
                .text(name)
                .end();
        metadata++;
    }

    /** Writes message records, from 0 to the buffer's limit, as one chunk. Their channels have been written. */
    public void chunk(ByteBuffer records) throws IOException {
        List<ChannelState> present = new ArrayList<>();
        long fromNs = Long.MAX_VALUE;
        long toNs = 0;
        for (int at = 0; at < records.limit(); at = ChunkQueue.next(records, at)) {
            ChannelState channel = Objects.requireNonNull(byId[ChunkQueue.channel(records, at)]);
            long logNs = records.getLong(at + Mcap.LOG_TIME_AT);
            if (channel.index.size() == 0) {
                present.add(channel);
            }
            channel.index.u64(logNs).u64(at);
            fromNs = Math.min(fromNs, logNs);
            toNs = Math.max(toNs, logNs);
        }
        int size = records.limit();
        CRC32 crc = new CRC32();
        crc.update(records.slice(0, size));
        RecordBuilder head =
                new RecordBuilder().begin(Mcap.CHUNK).u64(fromNs).u64(toNs).u64(size);
        head.u32(crc.getValue()).text("").u64(size).end(size);

        long start = fileBytes;
        long length = (long) head.size() + size;
        RecordBuilder offsets = new RecordBuilder();
        indexes.clear();
        for (ChannelState channel : present) {
            offsets.u16(channel.id).u64(start + length + indexes.size());
            indexes.begin(Mcap.MESSAGE_INDEX)
                    .u16(channel.id)
                    .counted(channel.index)
                    .end();
        }
        RecordBuilder index = new RecordBuilder()
                .begin(Mcap.CHUNK_INDEX)
                .u64(fromNs)
                .u64(toNs)
                .u64(start)
                .u64(length);
        index.counted(offsets).u64(indexes.size()).text("").u64(size).u64(size).end();
        writeAll(chunkIndexes, index.view());
        append(head.view(), records.slice(0, size), indexes.view());

        chunkIndexBytes += index.size();
        chunks++;
        firstNs = Math.min(firstNs, fromNs);
        lastNs = Math.max(lastNs, toNs);
        for (ChannelState channel : present) {
            int count = channel.index.size() / (2 * Long.BYTES);
            channel.messages += count;
            messages += count;
            channel.index.clear();
        }
    }

    /** Forces what was written to the disk, so that it survives a power cut. */
    public void sync() throws IOException {
        if (file instanceof FileChannel onDisk) {
            onDisk.force(false);
        }
    }

    /** Ends the file. If its summary does not fit, it tries an end without one, and throws all the same. */
    public void finish() throws IOException {
        append(new RecordBuilder().begin(Mcap.DATA_END).u32(0).end().view());
        long summaryStart = fileBytes;
        try {
            summary(summaryStart);
        } catch (IOException full) {
            chunkIndexes.close();
            fileBytes = summaryStart;
            file.truncate(summaryStart);
            append(footer(new RecordBuilder(), 0, 0));
            throw full;
        }
        sync();
    }

    @Override
    public void close() throws IOException {
        try (file) {
            chunkIndexes.close();
        }
    }

    private void summary(long start) throws IOException {
        RecordBuilder counts = new RecordBuilder();
        defined.forEach(channel -> counts.u16(channel.id).u64(channel.messages));
        RecordBuilder statistics =
                new RecordBuilder().begin(Mcap.STATISTICS).u64(messages).u16(schemaIds.size());
        statistics.u32(defined.size()).u32(0).u32(metadata).u32(chunks);
        statistics.u64(Math.min(firstNs, lastNs)).u64(lastNs).counted(counts).end();

        RecordBuilder groups = new RecordBuilder();
        group(groups, Mcap.SCHEMA, schemas);
        group(groups, Mcap.CHANNEL, channels);
        group(groups, Mcap.STATISTICS, statistics);
        group(groups, Mcap.METADATA_INDEX, metadataIndexes);
        if (chunkIndexBytes > 0) {
            groups.begin(Mcap.SUMMARY_OFFSET)
                    .u8(Mcap.CHUNK_INDEX)
                    .u64(fileBytes)
                    .u64(chunkIndexBytes)
                    .end();
            chunkIndexes.truncate(chunkIndexBytes).position(0);
            fileBytes += Channels.newInputStream(chunkIndexes).transferTo(Channels.newOutputStream(file));
        }
        append(footer(groups, start, fileBytes));
    }

    private void group(RecordBuilder groups, int opcode, RecordBuilder records) throws IOException {
        if (records.size() > 0) {
            groups.begin(Mcap.SUMMARY_OFFSET)
                    .u8(opcode)
                    .u64(fileBytes)
                    .u64(records.size())
                    .end();
            append(records.view());
        }
    }

    private static ByteBuffer footer(RecordBuilder after, long summaryStart, long groupsStart) {
        return after.begin(Mcap.FOOTER)
                .u64(summaryStart)
                .u64(groupsStart)
                .u32(0)
                .end()
                .u64(Mcap.MAGIC)
                .view();
    }

    private void append(ByteBuffer... pieces) throws IOException {
        long added = 0;
        try {
            for (ByteBuffer piece : pieces) {
                added += piece.remaining();
                writeAll(file, piece);
            }
        } catch (IOException e) {
            file.truncate(fileBytes);
            throw e;
        }
        fileBytes += added;
    }

    private static void writeAll(SeekableByteChannel to, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            to.write(bytes);
        }
    }
}
