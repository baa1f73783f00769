package org.skybridge.record.mcap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Gives an index to a file that {@link McapWriter} could not finish. A kill half-way through does no harm. */
public final class McapRepair {
    /** More than a write that was cut short can leave. A longer rest follows damage, and may hold good chunks. */
    private static final long MAX_TORN_BYTES = 32 << 20;

    private McapRepair() {}

    /** Returns whether the file was changed. One that has its index, or that a gateway is writing, is not. */
    public static boolean repair(Path path) throws IOException {
        try (FileWindow file = new FileWindow(path)) {
            if (summaryStart(file) > 0) {
                return false;
            }
        }
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
                McapIndex index = new McapIndex(path)) {
            if (channel.tryLock() == null) {
                return false;
            }
            long end = indexRecords(channel, index);
            if (channel.size() - end > MAX_TORN_BYTES) {
                throw new IOException("it is damaged at byte " + end + ", and has more after that");
            }
            try (McapWriter writer = new McapWriter(channel.truncate(end).position(end), index)) {
                if (end == 0) {
                    writer.header();
                }
                writer.finish();
            }
            return true;
        } catch (OverlappingFileLockException inUse) {
            return false;
        }
    }

    /** Where the footer says that the summary starts; 0 if it says that there is none, and -1 with no footer. */
    public static long summaryStart(FileWindow file) throws IOException {
        if (file.size() < Long.BYTES + Mcap.TAIL_BYTES) {
            return -1;
        }
        ByteBuffer tail = file.read(file.size() - Mcap.TAIL_BYTES, Mcap.TAIL_BYTES);
        boolean ends = tail.get(0) == Mcap.FOOTER && tail.getLong(Mcap.TAIL_BYTES - Long.BYTES) == Mcap.MAGIC;
        return ends ? tail.getLong(Mcap.PREFIX_BYTES) : -1;
    }

    /** Returns where the last sound record ends. */
    private static long indexRecords(FileChannel channel, McapIndex index) throws IOException {
        FileWindow file = new FileWindow(channel);
        RecordCursor record = new RecordCursor(file, Long.BYTES);
        long end = 0;
        while (record.next() && record.opcode() != Mcap.DATA_END) {
            try {
                check(record);
                switch (record.opcode()) {
                    case Mcap.HEADER -> {}
                    case Mcap.SCHEMA -> index.addSchema(record.whole());
                    case Mcap.CHANNEL -> index.addChannel(record.whole());
                    case Mcap.METADATA -> index.addMetadata(record.content().text(), record.start(), record.end());
                    case Mcap.CHUNK -> record.seek(indexChunk(record, file, channel, index));
                    default -> throw new DamageException("the writer makes no such record here");
                }
                end = record.end();
            } catch (DamageException e) {
                // It stays out of the index, and is cut off if nothing sound follows.
            }
        }
        return end;
    }

    /** Only chunks have a checksum. Other records are read through, since a power cut may have left zeros in them. */
    private static void check(RecordCursor record) throws IOException {
        Fields fields = record.content();
        switch (record.opcode()) {
            case Mcap.HEADER -> skip(fields, 0, 2);
            case Mcap.SCHEMA -> skip(fields, Short.BYTES, 3);
            case Mcap.CHANNEL -> skip(fields, 2 * Short.BYTES, 2).map();
            case Mcap.METADATA -> skip(fields, 0, 1).map();
            default -> fields.rest();
        }
        if (fields.hasMore()) {
            throw new DamageException("a record is longer than its fields");
        }
    }

    private static Fields skip(Fields fields, int idBytes, int texts) throws DamageException {
        fields.take(idBytes);
        for (int i = 0; i < texts; i++) {
            fields.text();
        }
        return fields;
    }

    /** Returns where the chunk's message indexes end. They are written again if the cut has taken any of them. */
    private static long indexChunk(RecordCursor record, FileWindow file, FileChannel channel, McapIndex index)
            throws IOException {
        Chunk chunk = Chunk.open(record.content());
        index.beginChunk(chunk.records());
        ByteBuffer indexes = index.index(chunk, record.start(), record.end());
        long end = record.end() + indexes.limit();
        if (end > file.size() || !file.read(record.end(), indexes.limit()).equals(indexes)) {
            while (indexes.hasRemaining()) {
                channel.write(indexes, record.end() + indexes.position());
            }
        }
        index.commitChunk();
        return end;
    }
}
