package org.skybridge.registry;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.registry.TopicInfo;

/**
 * A node between two registries. It travels as a map of JDK and API types, which pins no class loader.
 *
 * @param depth what its publishers asked for
 * @param first the number of its oldest sample
 */
record SavedNode(
        TopicInfo info, int depth, long first, @Nullable Slots slots, List<Bookmark> bookmarks) {
    /** Names the layout of {@link Slots}. A registry with another layout keeps everything but the samples. */
    private static final int LAYOUT = 1;

    Map<String, Object> toPlain() {
        return Map.ofEntries(
                Map.entry("info", info),
                Map.entry("depth", depth),
                Map.entry("first", first),
                Map.entry("layout", LAYOUT),
                Map.entry("buffers", slots == null ? List.of() : List.of(slots.index, slots.data)),
                Map.entry(
                        "bookmarks",
                        bookmarks.stream()
                                .map(b -> List.<Object>of(b.reader(), b.cursor(), b.depth()))
                                .toList()));
    }

    static SavedNode fromPlain(Map<?, ?> plain, Buffers buffers) {
        List<?> memory = field(plain, "buffers", List.class);
        Slots slots = null;
        if (field(plain, "layout", Integer.class) != LAYOUT) {
            memory.forEach(buffer -> buffers.release((ByteBuffer) buffer));
        } else if (!memory.isEmpty()) {
            slots = new Slots((ByteBuffer) memory.get(0), (ByteBuffer) memory.get(1));
        }
        List<Bookmark> bookmarks = new ArrayList<>();
        for (Object item : field(plain, "bookmarks", List.class)) {
            List<?> parts = (List<?>) item;
            bookmarks.add(new Bookmark((String) parts.get(0), (AtomicLong) parts.get(1), (Integer) parts.get(2)));
        }
        return new SavedNode(
                field(plain, "info", TopicInfo.class),
                field(plain, "depth", Integer.class),
                field(plain, "first", Long.class),
                slots,
                bookmarks);
    }

    private static <T> T field(Map<?, ?> plain, String key, Class<T> type) {
        return type.cast(Objects.requireNonNull(plain.get(key), key));
    }
}
