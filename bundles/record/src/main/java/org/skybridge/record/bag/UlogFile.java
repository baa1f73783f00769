package org.skybridge.record.bag;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Qos;
import org.skybridge.record.mcap.DamageException;
import org.skybridge.record.mcap.Fields;
import org.skybridge.record.mcap.FileWindow;

/**
 * A PX4 flight log. It has no index, so each reading goes through all of it. Its topics get the names that they have on
 * XRCE, and its times count from the vehicle's boot.
 *
 * <pre>
 * file:   0 magic   7 version   8 start in microseconds   16 records
 * record: 0 size of the content u16   2 kind   3 content
 * </pre>
 */
final class UlogFile extends BagFile {
    /** The bytes {@code U L o g 01 12 35}. */
    static final long MAGIC = 0x35_1201_676F_4C55L;

    private static final int HEADER_BYTES = 16;
    private static final int PREFIX_BYTES = 3;
    private static final long SYNC = 0x12BB_0C25_2013_732FL;
    private static final int APPENDED_FLAG = 1;
    private static final int MAX_UNKNOWN_BYTES = 10_000;
    private static final long MAX_MICROSECONDS = Long.MAX_VALUE / 4000;
    private static final long LONGEST_STEP_NS = TimeUnit.SECONDS.toNanos(5);
    private static final int RECORDS_PEEKED = 16;
    private static final Qos QOS = new Qos(false, true, 1);

    /** The logger writes this uORB topic in records of a kind of their own. */
    private static final String TEXT_TOPIC = "log_message";

    private static final int TEXT_BYTES = 1024;
    private static final String TEXT_FORMAT =
            TEXT_TOPIC + ":uint64_t timestamp;uint8_t severity;char[" + TEXT_BYTES + "] text;";

    private record Logged(Channel channel, UlogFormat format, int timestampAt) {}

    /** As the latest reading has found them. */
    private long startNs;

    private long dropoutMs;

    UlogFile(Path path, UnaryOperator<Channel> shared) {
        super(path, shared);
    }

    @Override
    void survey() throws IOException, InterruptedException {
        format = "ULog";
        surveyByReading();
        // A topic's first sample may be from long before the log began.
        firstNs = isEmpty() ? firstNs : Math.min(Math.max(firstNs, startNs), lastNs);
        if (dropoutMs > 0) {
            missed.put("dropout_ms", dropoutMs);
        }
    }

    @Override
    void read(Request request) throws IOException, InterruptedException {
        new Reading(request).run();
    }

    private final class Reading {
        private final Request request;
        private final Map<String, String> lines = new HashMap<>();
        private final Map<String, UlogFormat> formats = new HashMap<>();
        private final Map<Integer, Logged> byId = new HashMap<>();
        private final Channel textChannel = channel(TEXT_TOPIC, 0, TEXT_FORMAT);

        /** Where data was appended after a crash. The record before each may be cut short. */
        private final TreeSet<Long> appended = new TreeSet<>();

        /** The latest time so far. */
        private long clockNs;

        private long nextRecord;

        Reading(Request request) {
            this.request = request;
        }

        void run() throws IOException, InterruptedException {
            try (FileWindow file = new FileWindow(path)) {
                startNs = 1000
                        * Math.min(
                                MAX_MICROSECONDS,
                                Math.max(0, file.read(0, HEADER_BYTES).getLong(Long.BYTES)));
                clockNs = startNs;
                dropoutMs = 0;
                for (long at = HEADER_BYTES; at < file.size(); ) {
                    at = next(file, at);
                }
            }
        }

        /** Reads one record, and returns where the next starts. */
        private long next(FileWindow file, long at) throws IOException, InterruptedException {
            long limit = Math.min(file.size(), Objects.requireNonNullElse(appended.higher(at), Long.MAX_VALUE));
            if (limit - at < PREFIX_BYTES) {
                cutShort |= limit == file.size();
                return limit;
            }
            ByteBuffer prefix = file.read(at, PREFIX_BYTES);
            int size = Short.toUnsignedInt(prefix.getShort());
            int kind = prefix.get();
            boolean known = "BFIMPQARDLCSO".indexOf(kind) >= 0;
            if (size == 0 || (!known && (kind < 'A' || kind > 'Z' || size > MAX_UNKNOWN_BYTES))) {
                request.damage().add(path, "there is no record at byte " + at);
                return afterSync(file, at, limit);
            }
            if (at + PREFIX_BYTES + size > limit) {
                cutShort |= limit == file.size();
                return afterSync(file, at, limit);
            }
            nextRecord = at + PREFIX_BYTES + size;
            try {
                take(kind, new Fields(file.read(at + PREFIX_BYTES, size)), at == HEADER_BYTES);
            } catch (DamageException e) {
                request.damage().add(path, e.getMessage());
            }
            return nextRecord;
        }

        /** The logger writes a known pattern about once a second, from which a reader can go on after damage. */
        private long afterSync(FileWindow file, long from, long limit) throws IOException {
            for (long at = from + 1; at + Long.BYTES <= limit; at++) {
                if (file.read(at, Long.BYTES).getLong() == SYNC) {
                    return at + Long.BYTES;
                }
            }
            return limit;
        }

        private void take(int kind, Fields content, boolean first) throws IOException, InterruptedException {
            switch (kind) {
                case 'B' -> {
                    if (first) {
                        readFlags(content);
                    }
                }
                case 'F' -> {
                    String line = text(content);
                    lines.putIfAbsent(UlogFormat.nameOf(line), line);
                }
                case 'A' -> subscribe(content.u8(), content.u16(), text(content));
                case 'D' -> deliver(byId.get(content.u16()), content.rest());
                case 'L', 'C' -> deliverText(content.u8(), kind == 'C', content);
                case 'O' -> dropoutMs += content.u16();
                default -> {
                    // Parameters, information and kinds of later versions are no samples.
                }
            }
        }

        private void readFlags(Fields content) throws IOException {
            content.take(Long.BYTES);
            long incompatible = content.take(Long.BYTES).getLong();
            if ((incompatible & ~APPENDED_FLAG) != 0) {
                throw new IOException("it is a ULog file with features that came after this reader");
            }
            for (int i = 0; i < 3 && incompatible != 0; i++) {
                appended.add(content.u64());
            }
        }

        private void subscribe(int instance, int id, String name) throws DamageException {
            try {
                UlogFormat layout = UlogFormat.parse(name, lines, formats, 0);
                byId.put(id, new Logged(channel(name, instance, layout.schema()), layout, layout.timestampAt()));
            } catch (RefusedException e) {
                throw new DamageException(String.valueOf(e.getMessage()), e);
            }
        }

        /** PX4 names a further instance of a topic by appending its number. */
        private Channel channel(String name, int instance, String schema) {
            return shared.apply(new Channel(
                    "/fmu/out/" + name + (instance == 0 ? "" : instance),
                    name,
                    Channel.ULOG,
                    Channel.ULOG,
                    schema,
                    QOS,
                    ""));
        }

        private void deliver(@Nullable Logged topic, ByteBuffer payload) throws IOException, InterruptedException {
            if (topic == null || !topic.format.fits(payload.limit())) {
                throw new DamageException("a sample has no topic, or not its topic's size");
            }
            deliver(topic.channel, payload, payload.getLong(topic.timestampAt));
        }

        private void deliverText(int level, boolean tagged, Fields content) throws IOException, InterruptedException {
            content.take(tagged ? Short.BYTES : 0);
            long microseconds = content.u64();
            ByteBuffer text = content.rest();
            ByteBuffer payload =
                    ByteBuffer.allocate(Long.BYTES + 1 + TEXT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            payload.putLong(microseconds).put((byte) (level - '0')).put(text.limit(Math.min(text.limit(), TEXT_BYTES)));
            deliver(textChannel, payload.clear(), microseconds);
        }

        private void deliver(Channel channel, ByteBuffer payload, long microseconds)
                throws IOException, InterruptedException {
            // A stamp may be from an earlier boot, as a stored mission's is. The log's time moves on only if the next
            // sample agrees.
            boolean stray = microseconds < 0
                    || microseconds > MAX_MICROSECONDS
                    || (isFarAhead(microseconds) && !isNextFarAhead());
            long logNs = stray ? clockNs : 1000 * microseconds;
            clockNs = Math.max(clockNs, logNs);
            if (request.includes(logNs) && request.channels().test(channel)) {
                request.sink().accept(new Message(channel, logNs, 0, payload));
            }
        }

        private boolean isFarAhead(long microseconds) {
            return microseconds > (clockNs + LONGEST_STEP_NS) / 1000;
        }

        /** It opens the file again, since the present sample lies in the reading's buffer. */
        private boolean isNextFarAhead() throws IOException {
            try (FileWindow file = new FileWindow(path)) {
                long at = nextRecord;
                for (int i = 0; i < RECORDS_PEEKED && at + PREFIX_BYTES + Short.BYTES <= file.size(); i++) {
                    ByteBuffer head = file.read(at, PREFIX_BYTES + Short.BYTES);
                    Logged topic =
                            head.get(2) == 'D' ? byId.get(Short.toUnsignedInt(head.getShort(PREFIX_BYTES))) : null;
                    long stampAt = at + head.limit() + (topic == null ? 0 : topic.timestampAt);
                    if (topic != null && stampAt + Long.BYTES <= file.size()) {
                        return isFarAhead(file.read(stampAt, Long.BYTES).getLong());
                    }
                    at += PREFIX_BYTES + Short.toUnsignedInt(head.getShort(0));
                }
                return false;
            }
        }

        private String text(Fields content) throws DamageException {
            return StandardCharsets.UTF_8.decode(content.rest()).toString().strip();
        }
    }
}
