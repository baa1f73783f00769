package org.skybridge.record.capture;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.yaml.YamlValue;

/**
 * The key {@code record} of the gateway file.
 *
 * @param splitNs how long a file is written to
 * @param splitBytes how large a file gets
 * @param beforeNs with {@code whenArmed}, how much from before arming is recorded
 */
public record BlackBoxSettings(
        Path folder,
        List<TopicPattern> topics,
        long splitNs,
        long splitBytes,
        long keepBytes,
        boolean whenArmed,
        long beforeNs) {
    private static final List<String> KEYS = List.of("folder", "topics", "split", "keep", "when", "before");
    private static final Pattern HOURS = Pattern.compile("(\\d{1,2}) ?[hH]");
    private static final long SECOND_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long NO_LIMIT = Long.MAX_VALUE;
    private static final long DEFAULT_SPLIT_NS = 600 * SECOND_NS;
    private static final long DEFAULT_KEEP_BYTES = 20_000_000_000L;
    private static final long DEFAULT_BEFORE_NS = 10 * SECOND_NS;
    private static final long MAX_BEFORE_NS = 120 * SECOND_NS;

    /** A file, and the largest sample beyond it, must fit several times. */
    private static final long LEAST_KEEP_BYTES = 50_000_000;

    /** A file is at most this part of {@code keep}, so that deleting one leaves most of the history. */
    private static final int LEAST_FILES = 4;

    /** FAT32, which memory cards come with, takes no file of 4 GiB. */
    private static final long MAX_FILE_BYTES = 4_000_000_000L;

    private record Split(long ns, long bytes) {}

    /** A value that is no map is the folder. Reports errors through the value. With any, what it returns is not used. */
    public static Optional<BlackBoxSettings> read(YamlValue value) {
        if (!value.isMap()) {
            return value.as(text -> new BlackBoxSettings(
                    folder(value, text),
                    List.of(TopicPattern.ALL),
                    DEFAULT_SPLIT_NS,
                    MAX_FILE_BYTES,
                    DEFAULT_KEEP_BYTES,
                    false,
                    DEFAULT_BEFORE_NS));
        }
        return value.fields().flatMap(fields -> {
            fields.allow(KEYS);
            // A wrong value is reported by itself, and makes no error of 'before'.
            boolean whenArmed = fields.get("when", BlackBoxSettings::isArmed).orElse(fields.has("when"));
            if (!whenArmed && fields.has("before")) {
                fields.report("before", "'before' needs 'when: armed'");
            }
            List<TopicPattern> topics = fields.get("topics")
                    .map(list -> list.oneOrMore(TopicPattern::parse))
                    .orElse(List.of(TopicPattern.ALL));
            Split split = fields.get("split", BlackBoxSettings::split)
                    .orElse(new Split(whenArmed ? NO_LIMIT : DEFAULT_SPLIT_NS, NO_LIMIT));
            long keepBytes = fields.get("keep", BlackBoxSettings::keep).orElse(DEFAULT_KEEP_BYTES);
            long beforeNs = fields.get("before", BlackBoxSettings::before).orElse(DEFAULT_BEFORE_NS);
            long splitBytes = Math.min(split.bytes(), Math.min(keepBytes / LEAST_FILES, MAX_FILE_BYTES));
            return fields.require("folder", text -> folder(value, text))
                    .map(folder -> new BlackBoxSettings(
                            folder, topics, split.ns(), splitBytes, keepBytes, whenArmed, beforeNs));
        });
    }

    private static Path folder(YamlValue value, String text) {
        if (text.isEmpty()) {
            throw new RefusedException("folder names where the recordings go, such as /var/log/skybridge");
        }
        return value.resolve(text).toAbsolutePath().normalize();
    }

    private static boolean isArmed(String text) {
        String word = text.toLowerCase(Locale.ROOT);
        if (!word.equals("armed") && !word.equals("always")) {
            throw new RefusedException(Words.unknown("value", text, List.of("always", "armed")));
        }
        return word.equals("armed");
    }

    private static Split split(String text) {
        Matcher hours = HOURS.matcher(text);
        String time = hours.matches() ? 60 * Integer.parseInt(hours.group(1)) + "min" : text;
        Split split = text.toLowerCase(Locale.ROOT).endsWith("b")
                ? new Split(NO_LIMIT, Quantities.bytes("split", text))
                : new Split(Quantities.durationNs("split", time), NO_LIMIT);
        if (split.ns() < SECOND_NS || split.bytes() < 1_000_000) {
            throw new RefusedException("split is at least 1s or 1MB, not '" + Words.printable(text) + "'");
        }
        return split;
    }

    private static long keep(String text) {
        long bytes = Quantities.bytes("keep", text);
        if (bytes < LEAST_KEEP_BYTES) {
            throw new RefusedException("keep is at least 50MB, not '" + Words.printable(text) + "'");
        }
        return bytes;
    }

    private static long before(String text) {
        long beforeNs = Quantities.durationNs("before", text);
        if (beforeNs > MAX_BEFORE_NS) {
            throw new RefusedException("before is at most 2min, not '" + Words.printable(text) + "'");
        }
        return beforeNs;
    }
}
