package org.skybridge.record.bag;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.Qos;
import org.skybridge.internal.support.UserFiles;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * What a recording holds.
 *
 * @param startNs since 1970; in a PX4 log, since the vehicle's boot
 * @param damage what could not be read, or empty
 * @param missed what the recorder says that it lost, by reason
 */
public record BagInfo(
        String format,
        int files,
        long bytes,
        long startNs,
        long durationNs,
        boolean cutShort,
        String damage,
        Map<String, Long> missed,
        List<TopicCount> topics) {
    private static final int MAX_METADATA_MEBIBYTES = 16;

    /** One topic with one type, from all its sources. */
    public record TopicCount(String topic, String type, long samples, boolean toDevice) {}

    /** It reads only an index or a summary, where the recording has one. */
    public static BagInfo of(List<Path> files, Path scratch) throws IOException, InterruptedException {
        long bytes = 0;
        boolean allIndexed = true;
        boolean anyCut = false;
        for (Path file : files) {
            bytes += Files.size(file);
            allIndexed &= file.toString().endsWith(".mcap");
            anyCut |= !allIndexed && SqliteFile.lacksPages(file);
        }
        BagInfo listed = allIndexed || anyCut ? null : fromMetadata(files, bytes);
        if (listed != null) {
            return listed;
        }
        try (Bag bag = Bag.open(files, scratch)) {
            return bag.describe(bytes);
        }
    }

    /** The keys of {@code counts} are a topic and its type. */
    static List<TopicCount> topics(Map<List<String>, Long> counts, Set<String> toDevice) {
        return counts.entrySet().stream()
                .map(count -> new TopicCount(
                        count.getKey().get(0),
                        count.getKey().get(1),
                        count.getValue(),
                        toDevice.contains(count.getKey().get(0))))
                .sorted(Comparator.comparing(TopicCount::topic).thenComparing(TopicCount::type))
                .toList();
    }

    /**
     * A database has no counts but those that {@code ros2 bag} writes beside it. Null unless they are there, sound, and for
     * just these files.
     */
    private static @Nullable BagInfo fromMetadata(List<Path> files, long bytes) {
        try {
            String text = new String(
                    UserFiles.read(files.get(0).resolveSibling(BagFolder.METADATA), MAX_METADATA_MEBIBYTES),
                    StandardCharsets.UTF_8);
            Object bag = at(
                    new Load(LoadSettings.builder()
                                    .setCodePointLimit(Integer.MAX_VALUE)
                                    .build())
                            .loadFromString(text),
                    Map.class,
                    "rosbag2_bagfile_information");
            List<?> paths = at(bag, List.class, "relative_file_paths");
            if (!paths.stream()
                    .map(path ->
                            files.get(0).resolveSibling(String.valueOf(path).replaceFirst(".*/", "")))
                    .toList()
                    .equals(files)) {
                return null;
            }
            Map<List<String>, Long> counts = new HashMap<>();
            for (Object topic : at(bag, List.class, "topics_with_message_count")) {
                Channel names = Channel.ofRos(
                        at(topic, String.class, "topic_metadata", "name"),
                        at(topic, String.class, "topic_metadata", "type"),
                        "",
                        "",
                        "",
                        Qos.DEFAULT);
                counts.merge(
                        List.of(names.topic(), names.type()),
                        at(topic, Number.class, "message_count").longValue(),
                        Long::sum);
            }
            String format = (at(bag, String.class, "storage_identifier").equals("mcap") ? "MCAP" : "SQLite")
                    + ("zstd".equals(((Map<?, ?>) bag).get("compression_format")) ? " with zstd" : "");
            boolean empty = counts.values().stream().allMatch(count -> count == 0);
            return new BagInfo(
                    format,
                    files.size(),
                    bytes,
                    empty
                            ? 0
                            : at(bag, Number.class, "starting_time", "nanoseconds_since_epoch")
                                    .longValue(),
                    empty ? 0 : at(bag, Number.class, "duration", "nanoseconds").longValue(),
                    false,
                    "",
                    Map.of(),
                    topics(counts, Set.of()));
        } catch (IOException | YamlEngineException | InvalidPathException | StackOverflowError unusable) {
            return null;
        }
    }

    private static <T> T at(@Nullable Object root, Class<T> kind, String... keys) throws IOException {
        Object value = root;
        for (String key : keys) {
            value = value instanceof Map<?, ?> map ? map.get(key) : null;
        }
        if (value == null || !kind.isInstance(value)) {
            throw new IOException("it lacks " + String.join(".", keys));
        }
        return kind.cast(value);
    }
}
