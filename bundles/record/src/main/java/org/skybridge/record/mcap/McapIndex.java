package org.skybridge.record.mcap;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gathers the indexes and counts of a file while its records pass, and ends the file with them. One thread. */
final class McapIndex implements Closeable {
    private static final class ChannelState {
        final int id;
        final RecordBuilder index = new RecordBuilder();
        long messages;

        ChannelState(int id) {
            this.id = id;
        }
    }

    /** Writes the pieces of one or more records at the end of the file, and returns where it then ends. */
    interface Appender {
        long append(ByteBuffer... pieces) throws IOException;
    }

    private final FileChannel chunkIndexes;
    private final RecordBuilder schemas = new RecordBuilder();
    private final RecordBuilder channels = new RecordBuilder();
    private final RecordBuilder metadataIndexes = new RecordBuilder();
    private final Map<Integer, ChannelState> byId = new TreeMap<>();
    private final List<ChannelState> inChunk = new ArrayList<>();
    private final RecordBuilder messageIndexes = new RecordBuilder();
    private final RecordBuilder chunkIndex = new RecordBuilder();
    private long chunkIndexBytes;
    private int schemaCount;
    private long messages;
    private long chunks;
    private long metadata;
    private long chunkFromNs;
    private long chunkToNs;
    private long firstNs = Long.MAX_VALUE;
    private long lastNs;

    /** The index of chunks grows with time, so it is kept in a scratch file beside this one. */
    McapIndex(Path file) throws IOException {
        // On Unix it has no name from the moment that it is open, so a kill leaves nothing behind.
        chunkIndexes = FileChannel.open(
                Files.createTempFile(file.toAbsolutePath().getParent(), ".skybridge-index", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    long messages() {
        return messages;
    }

    /** About what the summary will add to the file. */
    long bytes() {
        return chunkIndexBytes + schemas.size() + channels.size();
    }

    void addSchema(ByteBuffer record) {
        schemas.append(record);
        schemaCount++;
    }

    void addChannel(ByteBuffer record) {
        channels.append(record);
        byId.computeIfAbsent(Mcap.channel(record, 0), ChannelState::new);
    }

    void addMetadata(String name, long start, long end) {
        metadataIndexes
                .begin(Mcap.METADATA_INDEX)
                .u64(start)
                .u64(end - start)
                .text(name)
                .end();
        metadata++;
    }

    /** Goes through a chunk's message records, and notes their times. {@link #index} comes next. */
    void beginChunk(ByteBuffer records) throws DamageException {
        inChunk.forEach(channel -> channel.index.clear());
        inChunk.clear();
        chunkFromNs = Long.MAX_VALUE;
        chunkToNs = 0;
        for (int at = 0; at < records.limit(); at = Mcap.next(records, at)) {
            ChannelState channel = records.get(at) == Mcap.MESSAGE ? byId.get(Mcap.channel(records, at)) : null;
            if (channel == null) {
                throw new DamageException("a chunk has a record that is no message of a known channel");
            }
            long logNs = records.getLong(at + Mcap.LOG_TIME_AT);
            if (channel.index.size() == 0) {
                inChunk.add(channel);
            }
            channel.index.u64(logNs).u64(at);
            chunkFromNs = Math.min(chunkFromNs, logNs);
            chunkToNs = Math.max(chunkToNs, logNs);
        }
    }

    /** Starts the chunk's record, or its index, with its times. */
    RecordBuilder begin(RecordBuilder record, int opcode) {
        return record.begin(opcode).u64(chunkFromNs).u64(chunkToNs);
    }

    /** Returns the message indexes that must follow the chunk. It counts once {@link #commitChunk} is called. */
    ByteBuffer index(Chunk chunk, long start, long end) throws IOException {
        RecordBuilder offsets = new RecordBuilder();
        messageIndexes.clear();
        for (ChannelState channel : inChunk) {
            offsets.u16(channel.id).u64(end + messageIndexes.size());
            messageIndexes
                    .begin(Mcap.MESSAGE_INDEX)
                    .u16(channel.id)
                    .counted(channel.index)
                    .end();
        }
        begin(chunkIndex.clear(), Mcap.CHUNK_INDEX)
                .u64(start)
                .u64(end - start)
                .counted(offsets)
                .u64(messageIndexes.size());
        chunkIndex
                .text(chunk.compression())
                .u64(chunk.packedBytes())
                .u64(chunk.records().limit())
                .end();
        for (ByteBuffer bytes = chunkIndex.view(); bytes.hasRemaining(); ) {
            chunkIndexes.write(bytes, chunkIndexBytes + bytes.position());
        }
        return messageIndexes.view();
    }

    void commitChunk() {
        chunkIndexBytes += chunkIndex.size();
        chunks++;
        firstNs = Math.min(firstNs, chunkFromNs);
        lastNs = Math.max(lastNs, chunkToNs);
        for (ChannelState channel : inChunk) {
            int count = channel.index.size() / (2 * Long.BYTES);
            channel.messages += count;
            messages += count;
        }
    }

    /** Writes the summary and the footer to a file that ends at {@code start}. */
    void writeSummary(Appender file, long start) throws IOException {
        RecordBuilder counts = new RecordBuilder();
        byId.values().forEach(channel -> counts.u16(channel.id).u64(channel.messages));
        RecordBuilder statistics =
                new RecordBuilder().begin(Mcap.STATISTICS).u64(messages).u16(schemaCount);
        statistics.u32(byId.size()).u32(0).u32(metadata).u32(chunks);
        statistics.u64(Math.min(firstNs, lastNs)).u64(lastNs).counted(counts).end();

        RecordBuilder groups = new RecordBuilder();
        long end = start;
        for (RecordBuilder group : List.of(schemas, channels, statistics, metadataIndexes)) {
            if (group.size() > 0) {
                groups.begin(Mcap.SUMMARY_OFFSET)
                        .u8(group.view().get(0))
                        .u64(end)
                        .u64(group.size())
                        .end();
                end = file.append(group.view());
            }
        }
        if (chunkIndexBytes > 0) {
            groups.begin(Mcap.SUMMARY_OFFSET)
                    .u8(Mcap.CHUNK_INDEX)
                    .u64(end)
                    .u64(chunkIndexBytes)
                    .end();
            FileWindow scratch = new FileWindow(chunkIndexes);
            for (long at = 0; at < chunkIndexBytes; at += 1 << 16) {
                end = file.append(scratch.read(at, (int) Math.min(1 << 16, chunkIndexBytes - at)));
            }
        }
        file.append(footer(groups, start, end));
    }

    static ByteBuffer footer(RecordBuilder after, long summaryStart, long groupsStart) {
        return after.begin(Mcap.FOOTER)
                .u64(summaryStart)
                .u64(groupsStart)
                .u32(0)
                .end()
                .u64(Mcap.MAGIC)
                .view();
    }

    @Override
    public void close() throws IOException {
        chunkIndexes.close();
    }
}
