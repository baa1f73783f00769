package org.skybridge.dds.context;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Engine;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.SampleIdentity;

/**
 * What an engine hands to the next when the bundle is updated: rows of values under keys. Each class saves its own rows,
 * and takes them back as it is made. Values are of JDK and API types, so that no class loader is pinned.
 */
public final class Snapshot {
    /** It must change with the layout of any row. */
    private static final String FORMAT = "dds snapshot 2";

    private final Map<String, Queue<List<Object>>> rows = new HashMap<>();
    private final Map<String, Long> drops = new HashMap<>();

    /** Takes the state that {@link #toSavedState} gave, or null for an engine that starts afresh. */
    @SuppressWarnings("unchecked") // The format says what the map holds.
    public Snapshot(@Nullable Object state) {
        if (state instanceof Map.Entry<?, ?> entry && FORMAT.equals(entry.getKey())) {
            rows.putAll((Map<String, Queue<List<Object>>>) entry.getValue());
        } else if (state != null) {
            throw new RefusedException("the bundle before it left its state in another form, so it starts afresh");
        }
    }

    public Engine.SavedState toSavedState() {
        return new Engine.SavedState(Map.entry(FORMAT, rows), drops);
    }

    /** Notes samples that have arrived and are handed over. They are dropped for this reason if nobody takes them. */
    public void holds(String reason, long samples) {
        if (samples > 0) {
            drops.merge(reason, samples, Long::sum);
        }
    }

    /** Adds a row under a kind and its subject. A {@link Guid} or a {@link CacheChange} is stored as its parts. */
    public void add(String kind, Object subject, Object... values) {
        rows.computeIfAbsent(kind + " " + subject, unused -> new ArrayDeque<>(1))
                .add(flatten(values));
    }

    /** Removes the first such row and gives it to the reader. False if there is none. */
    public boolean take(String kind, Object subject, Consumer<Row> reader) {
        Queue<List<Object>> found = rows.isEmpty() ? null : rows.get(kind + " " + subject);
        if (found == null || found.isEmpty()) {
            return false;
        }
        reader.accept(new Row(found.remove()));
        return true;
    }

    public void takeAll(String kind, Object subject, Consumer<Row> reader) {
        for (boolean more = true; more; ) {
            more = take(kind, subject, reader);
        }
    }

    /** Forgets the rows that nobody took. */
    public void clear() {
        rows.clear();
    }

    /** A row that someone else keeps for the next engine. */
    public static Object pack(Object... values) {
        return flatten(values);
    }

    @SuppressWarnings("unchecked") // It is what pack gave.
    public static Row unpack(Object packed) {
        return new Row((List<Object>) packed);
    }

    private static List<Object> flatten(Object... values) {
        List<Object> flat = new ArrayList<>();
        for (Object value : values) {
            if (value instanceof Guid guid) {
                flat.addAll(List.of(guid.head(), guid.tail(), guid.entity()));
            } else if (value instanceof CacheChange change) {
                flat.addAll(flatten(change.sequence, change.sourceWallNs, change.scheme, change.copy().buffer));
                flat.addAll(List.of(change.expiresNs, change.ended, change.toAllReaders));
                flat.addAll(change.key == null ? List.of(false) : flatten(true, change.key));
                SampleIdentity related = change.related;
                flat.addAll(related == null ? List.of(false) : flatten(true, related.guid(), related.sequence()));
            } else {
                flat.add(value);
            }
        }
        return flat;
    }

    /** Gives a row's values in the order in which they were added. */
    public static final class Row {
        private final Iterator<Object> values;

        private Row(List<Object> values) {
            this.values = values.iterator();
        }

        public <T> T next(Class<T> type) {
            return type.cast(values.next());
        }

        public long nextLong() {
            return next(Long.class);
        }

        public int nextInt() {
            return next(Integer.class);
        }

        public boolean nextBoolean() {
            return next(Boolean.class);
        }

        public String nextString() {
            return next(String.class);
        }

        public <T> List<T> nextList(Class<T> type) {
            List<?> list = next(List.class);
            return list.stream().map(type::cast).toList();
        }

        public Map<String, String> nextTexts() {
            Map<String, String> texts = new TreeMap<>();
            Map<?, ?> saved = next(Map.class);
            saved.forEach((key, value) -> texts.put((String) key, (String) value));
            return texts;
        }

        public Guid nextGuid() {
            return new Guid(nextLong(), nextInt(), nextInt());
        }

        public CacheChange nextChange() {
            CacheChange change = new CacheChange().reset(nextLong(), nextLong());
            int scheme = nextInt();
            ByteBuffer body = next(ByteBuffer.class);
            change.expiresNs = nextLong();
            change.ended = nextBoolean();
            change.toAllReaders = nextBoolean();
            change.key = nextBoolean() ? nextGuid() : null;
            change.related = nextBoolean() ? new SampleIdentity(nextGuid(), nextLong()) : null;
            return change.body(scheme, body, 0, body.capacity());
        }
    }
}
