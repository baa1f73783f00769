package org.skybridge.record.bag;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Qos;
import org.skybridge.record.mcap.Chunk;
import org.skybridge.record.mcap.DamageException;
import org.skybridge.record.mcap.Fields;
import org.skybridge.record.mcap.FileWindow;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.McapRepair;
import org.skybridge.record.mcap.QosProfiles;
import org.skybridge.record.mcap.RecordCursor;

/** An MCAP file. It takes what it can from the summary, and goes through a file that has none, up to where that is cut. */
final class McapFile extends BagFile {
    /** Messages outside chunks are read in runs of this size. */
    private static final int RUN_BYTES = 1 << 20;

    private record Schema(String name, String encoding, String text) {}

    private final Map<Integer, Schema> schemas = new HashMap<>();
    private final Map<Integer, Channel> byId = new HashMap<>();
    private final Map<Integer, Long> countsById = new HashMap<>();
    private final Map<String, Qos> qosByText = new HashMap<>();

    /** Where the summary has its chunk indexes. They are read when they are needed, as they are most of it. */
    private long chunkIndexesStart;

    private long chunks;
    private @Nullable List<McapMerge.Span> scanned;

    McapFile(Path path, UnaryOperator<Channel> shared) {
        super(path, shared);
    }

    @Override
    void survey() throws IOException {
        format = "MCAP";
        try (FileWindow file = new FileWindow(path)) {
            if (!readSummary(file)) {
                byId.clear();
                scan(file);
            }
        }
        channels.addAll(new TreeMap<>(byId).values());
        byId.forEach((id, channel) -> counts.merge(channel, countsById.getOrDefault(id, 0L), Long::sum));
        countsById.clear();
        schemas.clear();
        qosByText.clear();
    }

    @Override
    void read(Request request) throws IOException, InterruptedException {
        try (FileWindow file = new FileWindow(path)) {
            List<McapMerge.Span> spans = scanned != null ? scanned : indexedSpans(file);
            new McapMerge(path, file, byId, request).run(spans != null ? spans : scan(file));
        }
        // What a scan found damaged is in none of the spans.
        request.damage().addAll(damage);
    }

    /** False unless the summary is sound, and says all that a scan would. The format lets a writer leave out any part. */
    private boolean readSummary(FileWindow file) throws IOException {
        long start = McapRepair.summaryStart(file);
        if (start <= 0) {
            return false;
        }
        List<Long> metadata = new ArrayList<>();
        Fields statistics = null;
        try {
            RecordCursor record = new RecordCursor(file, start);
            while (record.next() && record.opcode() != Mcap.FOOTER) {
                switch (record.opcode()) {
                    case Mcap.STATISTICS ->
                        statistics = new Fields(copy(record.content().rest()));
                    case Mcap.METADATA_INDEX -> metadata.add(record.content().u64());
                    case Mcap.CHUNK_INDEX -> skipChunkIndexes(file, record);
                    case Mcap.SCHEMA, Mcap.CHANNEL -> define(record.opcode(), record.content());
                    default -> {}
                }
            }
            for (long position : metadata) {
                record.seek(position);
                if (!record.next() || record.opcode() != Mcap.METADATA) {
                    return false;
                }
                define(Mcap.METADATA, record.content());
            }
            return statistics != null && readStatistics(statistics, metadata.size());
        } catch (DamageException e) {
            return false;
        }
    }

    /** Notes the first one's compression, and goes to the end of the group if the summary's offsets say where that is. */
    private void skipChunkIndexes(FileWindow file, RecordCursor record) throws IOException {
        if (chunkIndexesStart != 0) {
            return;
        }
        chunkIndexesStart = record.start();
        Fields index = record.content();
        index.take(4 * Long.BYTES);
        index.take(index.u32() + Long.BYTES);
        noteCompression(index.text());
        long offsetsStart = file.read(file.size() - Mcap.TAIL_BYTES + Mcap.PREFIX_BYTES + Long.BYTES, Long.BYTES)
                .getLong();
        RecordCursor offset = new RecordCursor(file, offsetsStart);
        while (offsetsStart > 0 && offset.next() && offset.opcode() == Mcap.SUMMARY_OFFSET) {
            Fields group = offset.content();
            if (group.u8() == Mcap.CHUNK_INDEX && group.u64() == chunkIndexesStart) {
                record.seek(Math.max(record.end(), chunkIndexesStart + group.u64()));
            }
        }
    }

    private boolean readStatistics(Fields statistics, int metadataIndexed) throws DamageException {
        long messages = statistics.u64();
        statistics.take(Short.BYTES + 2 * Integer.BYTES);
        long metadata = statistics.u32();
        chunks = statistics.u32();
        long fromNs = statistics.u64();
        long toNs = statistics.u64();
        for (Fields counts = statistics.part(statistics.u32()); counts.hasMore(); ) {
            countsById.put(counts.u16(), counts.u64());
        }
        boolean whole = metadata == metadataIndexed
                && byId.keySet().containsAll(countsById.keySet())
                && countsById.values().stream().mapToLong(Long::longValue).sum() == messages
                && fromNs <= toNs;
        if (whole && messages > 0) {
            cover(fromNs, toNs);
        }
        return whole;
    }

    /** Null unless every chunk has a sound index. */
    private @Nullable List<McapMerge.Span> indexedSpans(FileWindow file) throws IOException {
        List<McapMerge.Span> spans = new ArrayList<>();
        RecordCursor record = new RecordCursor(file, chunkIndexesStart);
        try {
            while (chunkIndexesStart > 0 && record.next() && record.opcode() == Mcap.CHUNK_INDEX) {
                Fields index = record.content();
                spans.add(new McapMerge.Span(index.u64(), index.u64(), index.u64(), index.u64()));
            }
        } catch (DamageException e) {
            return null;
        }
        return chunks > 0 && spans.size() == chunks ? spans : null;
    }

    private List<McapMerge.Span> scan(FileWindow file) throws IOException {
        countsById.clear();
        missed.clear();
        List<McapMerge.Span> spans = new ArrayList<>();
        RecordCursor record = new RecordCursor(file, Long.BYTES);
        boolean loose = false;
        cutShort = true;
        while (cutShort && record.next()) {
            int opcode = record.opcode();
            long[] times = {Long.MAX_VALUE, 0};
            try {
                switch (opcode) {
                    case Mcap.DATA_END, Mcap.FOOTER -> cutShort = false;
                    case Mcap.CHUNK -> scanChunk(Chunk.open(record.content()), times);
                    case Mcap.MESSAGE -> count(record.content(), times);
                    case Mcap.SCHEMA, Mcap.CHANNEL, Mcap.METADATA -> define(opcode, record.content());
                    default -> {
                        // Indexes, attachments and records of later versions say nothing that is needed here.
                    }
                }
            } catch (DamageException e) {
                damage.add(path, e.getMessage());
                marksDamaged |= opcode == Mcap.METADATA;
                times[0] = Long.MAX_VALUE;
            }
            boolean hasMessages = times[0] <= times[1];
            if (hasMessages) {
                cover(times[0], times[1]);
                var span = new McapMerge.Span(times[0], times[1], record.start(), record.end() - record.start());
                if (loose
                        && opcode == Mcap.MESSAGE
                        && spans.get(spans.size() - 1).length() + span.length() <= RUN_BYTES) {
                    span = spans.remove(spans.size() - 1).followedBy(span);
                }
                spans.add(span);
            }
            loose = hasMessages && opcode == Mcap.MESSAGE;
        }
        scanned = spans;
        return spans;
    }

    private void scanChunk(Chunk chunk, long[] times) throws DamageException {
        noteCompression(chunk.compression());
        for (Fields records = new Fields(chunk.records()); records.hasMore(); ) {
            int opcode = records.u8();
            Fields content = records.part(records.u64());
            if (opcode == Mcap.MESSAGE) {
                count(content, times);
            } else {
                define(opcode, content);
            }
        }
    }

    private void count(Fields message, long[] times) throws DamageException {
        int id = message.u16();
        message.u32();
        long logNs = message.u64();
        countsById.merge(id, 1L, Long::sum);
        times[0] = Math.min(times[0], logNs);
        times[1] = Math.max(times[1], logNs);
    }

    private void noteCompression(String compression) {
        if (!compression.isEmpty()) {
            format = "MCAP with " + compression;
        }
    }

    private void define(int opcode, Fields content) throws DamageException {
        switch (opcode) {
            case Mcap.SCHEMA -> schemas.put(content.u16(), new Schema(content.text(), content.text(), content.text()));
            case Mcap.CHANNEL -> {
                int id = content.u16();
                if (!byId.containsKey(id)) {
                    byId.put(id, shared.apply(channel(content)));
                }
            }
            case Mcap.METADATA -> {
                String name = content.text();
                Map<String, String> values = content.map();
                if (name.equals(Mcap.TO_DEVICE)) {
                    toDevice.addAll(values.keySet());
                } else if (name.equals(Mcap.MISSED)) {
                    values.forEach((reason, count) ->
                            missed.put(reason, count.matches("\\d{1,15}") ? Long.parseLong(count) : 0));
                }
            }
            default -> {}
        }
    }

    private Channel channel(Fields content) throws DamageException {
        int schemaId = content.u16();
        Schema schema = schemaId == 0 ? new Schema("", "", "") : schemas.get(schemaId);
        if (schema == null) {
            throw new DamageException("a channel comes before its schema");
        }
        String topic = content.text();
        String encoding = content.text();
        Map<String, String> details = content.map();
        Qos qos = qosByText.computeIfAbsent(details.getOrDefault(QosProfiles.KEY, ""), QosProfiles::parse);
        if (!details.containsKey(Mcap.LINK)) {
            return Channel.ofRos(topic, schema.name, encoding, schema.encoding, schema.text, qos);
        }
        // The gateway's own names are exact. One with no leading slash is not ROS's.
        String source = new TopicId(
                        details.get(Mcap.LINK),
                        details.getOrDefault(Mcap.DEVICE, ""),
                        number(details.get(Mcap.DOMAIN)),
                        topic,
                        number(details.get(Mcap.INSTANCE)))
                .source();
        return new Channel(
                details.getOrDefault(Mcap.TOPIC, topic),
                schema.name,
                encoding,
                schema.encoding,
                schema.text,
                qos,
                source);
    }

    private static int number(@Nullable String text) {
        return text != null && text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
    }

    static ByteBuffer copy(ByteBuffer lent) {
        return ByteBuffer.allocate(lent.remaining())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(lent)
                .flip();
    }
}
