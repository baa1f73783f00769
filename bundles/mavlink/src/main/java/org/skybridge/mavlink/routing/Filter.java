package org.skybridge.mavlink.routing;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;

/** The six lists that allow or block frames in one direction of a link. They apply to every message, commands included. */
public final class Filter {
    private static final List<String> SUBJECTS = List.of("messages", "systems", "components");

    /** Sorted, in the order of {@link #keys}. An empty list does nothing. */
    private final int[][] lists;

    private final boolean allowsAll;

    Filter(Map<String, String> options, String direction) {
        lists = keys(direction).map(key -> numbers(key, options.get(key))).toArray(int[][]::new);
        allowsAll = Arrays.stream(lists).allMatch(list -> list.length == 0);
    }

    static Stream<String> keys(String direction) {
        return SUBJECTS.stream()
                .flatMap(subject -> Stream.of("allow_", "block_").map(verb -> verb + subject + "_" + direction));
    }

    private static int[] numbers(String key, @Nullable String list) {
        return Stream.ofNullable(list)
                .flatMap(text -> Arrays.stream(text.split("[;,]", -1)))
                .mapToInt(item -> key.contains("messages")
                        ? messageId(key, item.strip())
                        : (int) Quantities.wholeNumber("each of " + key, item, 0, 255))
                .sorted()
                .toArray();
    }

    private static int messageId(String key, String text) {
        if (!text.matches("[A-Za-z].*")) {
            return (int) Quantities.wholeNumber("each id of " + key, text, 0, Frames.MAX_ID);
        }
        Map<String, Integer> ids = MessageLayout.builtIn().stream()
                .collect(Collectors.toMap(MessageLayout::name, MessageLayout::id, Math::min));
        Integer id = ids.get(text.toUpperCase(Locale.ROOT));
        if (id == null) {
            throw new RefusedException(
                    Words.unknown("message", text, ids.keySet()) + " Give a message of your own dialect by its id.");
        }
        return id;
    }

    boolean allows(int id, int source) {
        return allowsAll || (passes(0, id) && passes(1, source >> 8) && passes(2, source & 0xFF));
    }

    /** The subject is an index into {@link #SUBJECTS}. */
    private boolean passes(int subject, int value) {
        int[] allowed = lists[2 * subject];
        int[] blocked = lists[2 * subject + 1];
        return (allowed.length == 0 || Arrays.binarySearch(allowed, value) >= 0)
                && Arrays.binarySearch(blocked, value) < 0;
    }
}
