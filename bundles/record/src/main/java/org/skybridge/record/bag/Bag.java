package org.skybridge.record.bag;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.record.mcap.Compression;
import org.skybridge.record.mcap.DamageException;
import org.skybridge.record.mcap.Mcap;

/**
 * A recording in one or more files of any format. The files follow each other on one line of time, which starts at 0. A
 * long pause between two is left out of it, and so is a step back, as when a vehicle's clock starts anew.
 */
public final class Bag implements Closeable {
    private static final long LONGEST_PAUSE_NS = TimeUnit.SECONDS.toNanos(5);

    private static final int ROS1_MAGIC = 0x534F_5223;

    /** Takes the messages, each with its place on the line of time. */
    public interface Sink {
        void accept(Message message, long offsetNs) throws IOException, InterruptedException;
    }

    private final List<BagFile> files = new ArrayList<>();
    private final List<Long> offsetsNs = new ArrayList<>();
    private final Map<Channel, Channel> known = new HashMap<>();
    private final Set<Channel> channels = new LinkedHashSet<>();
    private final Path scratch;
    private final List<Path> copies = new ArrayList<>();
    private boolean hasBlankFile;
    private long firstNs;
    private long lastNs = -1;
    private long durationNs;

    private Bag(Path scratch) {
        this.scratch = scratch;
    }

    /** A file that cannot be read as it lies is copied into the scratch folder, until the bag is closed. */
    public static Bag open(List<Path> paths, Path scratch) throws IOException, InterruptedException {
        Bag bag = new Bag(scratch);
        for (Path path : paths) {
            try {
                bag.add(path, paths.size() > 1);
            } catch (IOException e) {
                bag.close();
                throw paths.size() == 1 ? e : new IOException(path.getFileName() + ": " + UserFiles.reason(e), e);
            }
        }
        return bag;
    }

    private Path newCopyOf(Path path) throws IOException {
        Path copy = Files.createTempFile(scratch, path.getFileName() + "-", "");
        copies.add(copy);
        return copy;
    }

    private void add(Path path, boolean oneOfSeveral) throws IOException, InterruptedException {
        Path plain = path;
        if ((int) magicOf(path) == Compression.ZSTD_MAGIC) {
            plain = newCopyOf(path);
            Compression.unpackFile(path, plain);
        }
        if (oneOfSeveral && magicOf(plain) == 0) {
            // A power cut came before the file's first write had reached the disk, which leaves it empty or zeros.
            hasBlankFile = true;
            return;
        }
        BagFile file = fileAt(plain);
        file.survey();
        files.add(file);
        channels.addAll(file.channels);
        if (!file.isEmpty()) {
            long pauseNs = file.firstNs - lastNs;
            if (lastNs < 0) {
                firstNs = file.firstNs;
            } else if (pauseNs > 0 && pauseNs <= LONGEST_PAUSE_NS) {
                durationNs += pauseNs;
            }
            lastNs = file.lastNs;
        }
        offsetsNs.add(durationNs);
        durationNs += file.isEmpty() ? 0 : Math.min(file.lastNs - file.firstNs, Long.MAX_VALUE / 2 - durationNs);
    }

    private BagFile fileAt(Path path) throws IOException {
        UnaryOperator<Channel> shared = channel -> known.computeIfAbsent(channel, first -> first);
        long magic = magicOf(path);
        if (magic == Mcap.MAGIC) {
            return new McapFile(path, shared);
        }
        if (SqliteFile.lacksPages(path)) {
            Path copy = newCopyOf(path);
            SqliteFile.copyWholePages(path, copy);
            return new SqliteFile(copy, shared, true);
        }
        if (magic == SqliteFile.MAGIC) {
            return new SqliteFile(path, shared, false);
        }
        if ((magic << Byte.SIZE >>> Byte.SIZE) == UlogFile.MAGIC) {
            return new UlogFile(path, shared);
        }
        throw new IOException(
                (int) magic == ROS1_MAGIC
                        ? "it is a ROS 1 bag, whose messages are not CDR; rosbags-convert makes a ROS 2 bag of it"
                        : "it is not an MCAP file, an SQLite bag or a ULog file");
    }

    private static long magicOf(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            return ByteBuffer.wrap(Arrays.copyOf(in.readNBytes(Long.BYTES), Long.BYTES))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getLong();
        }
    }

    public List<Channel> channels() {
        return List.copyOf(channels);
    }

    /**
     * The channels that a user's names or patterns mean, or all if there are none. A name needs neither its leading slash
     * nor PX4's version suffix. Refused if one matches nothing.
     */
    public List<Channel> select(List<String> names) {
        Set<Channel> selected = new LinkedHashSet<>();
        for (String name : names) {
            List<TopicPattern> patterns =
                    List.of(TopicPattern.parse(name), Commands.parse(name).withAnyVersion());
            List<Channel> matching = channels.stream()
                    .filter(channel -> patterns.stream().anyMatch(pattern -> pattern.matches(channel.topic())))
                    .toList();
            if (matching.isEmpty()) {
                throw new RefusedException(Words.unknown(
                        "topic", name, channels.stream().map(Channel::topic).toList()));
            }
            selected.addAll(matching);
        }
        return names.isEmpty() ? channels() : List.copyOf(selected);
    }

    public long durationNs() {
        return durationNs;
    }

    /** Whether a gateway that heard this topic would be likely to pass it to a device. */
    public boolean isCommand(String topic, Commands commands) {
        return commands.includes(topic) || files.stream().anyMatch(file -> file.toDevice.contains(topic));
    }

    /** Whether it is damaged where it may say which topics go to a device. */
    public boolean hasDamagedMarks() {
        return files.stream().anyMatch(file -> file.marksDamaged);
    }

    public boolean isCutShort() {
        return hasBlankFile || files.stream().anyMatch(file -> file.cutShort);
    }

    /** Reads the messages from {@code fromNs} to {@code toNs} on the line of time. Each file's are in the order of their times, except a PX4 log's and a cut database's. */
    public Damage read(Set<Channel> wanted, long fromNs, long toNs, Sink sink)
            throws IOException, InterruptedException {
        Damage damage = new Damage();
        for (int i = 0; i < files.size(); i++) {
            BagFile file = files.get(i);
            long startNs = offsetsNs.get(i);
            long lengthNs = Math.max(0, file.lastNs - file.firstNs);
            if (toNs >= startNs && fromNs - startNs <= lengthNs) {
                BagFile.Sink placing = message -> {
                    Message plain = unpack(message, file, damage);
                    if (plain != null) {
                        sink.accept(plain, startNs + Math.min(Math.max(0, message.logNs() - file.firstNs), lengthNs));
                    }
                };
                file.read(new BagFile.Request(
                        wanted::contains,
                        fromNs <= startNs ? 0 : file.firstNs + fromNs - startNs,
                        toNs - startNs >= lengthNs ? Long.MAX_VALUE : file.firstNs + toNs - startNs,
                        placing,
                        damage));
            }
        }
        return damage;
    }

    /** {@code ros2 bag} can compress each message by itself. CDR never starts as such a message does. */
    private static @Nullable Message unpack(Message message, BagFile file, Damage damage) {
        ByteBuffer payload = message.payload();
        if (!message.channel().isCdr()
                || payload.limit() < Integer.BYTES
                || payload.getInt(0) != Compression.ZSTD_MAGIC) {
            return message;
        }
        try {
            return new Message(
                    message.channel(), message.logNs(), message.sequence(), Compression.unpackMessage(payload));
        } catch (DamageException e) {
            damage.add(file.path, e.getMessage());
            return null;
        }
    }

    BagInfo describe(long bytes) throws IOException, InterruptedException {
        Map<List<String>, Long> counts = new HashMap<>();
        Map<String, Long> missed = new TreeMap<>();
        Set<String> formats = new TreeSet<>();
        Set<String> toDevice = new TreeSet<>();
        Damage damage = new Damage();
        channels.forEach(channel -> counts.put(List.of(channel.topic(), channel.type()), 0L));
        for (BagFile file : files) {
            file.counts()
                    .forEach((channel, count) ->
                            counts.merge(List.of(channel.topic(), channel.type()), count, Long::sum));
            file.missed.forEach((reason, count) -> missed.merge(reason, count, Long::sum));
            formats.add(file.format);
            toDevice.addAll(file.toDevice);
            damage.addAll(file.damage);
        }
        return new BagInfo(
                String.join(", ", formats),
                files.size(),
                bytes,
                firstNs,
                durationNs,
                isCutShort(),
                damage.isEmpty() ? "" : damage.toString(),
                missed,
                BagInfo.topics(counts, toDevice));
    }

    @Override
    public void close() throws IOException {
        for (Path file : copies) {
            Files.deleteIfExists(file);
        }
    }
}
