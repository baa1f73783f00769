package org.skybridge.mavlink.dialect;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.mavlink.MessageLayout;

/**
 * The built-in messages, and those of some XML files. Dialects give one id to different messages, so a frame's message is
 * found by its id and its seed. It never changes. Any thread.
 */
public final class Dialect {
    private final LongMap<Message> byIdAndSeed = new LongMap<>();
    private final LongMap<Message> settledById = new LongMap<>();
    private final Map<String, MessageDefinition> definitions = new HashMap<>();
    private final List<Path> files;
    private final DialectReader reader = new DialectReader();

    /** It blocks. Refused with the file and line of a bad definition. */
    public Dialect(List<Path> files) {
        this.files = List.copyOf(files);
        files.forEach(reader::read);
        for (MessageDefinition definition : reader.definitions()) {
            definitions.putIfAbsent(definition.name(), definition);
            add(definition.layout());
        }
        MessageLayout.builtIn().forEach(this::add);
    }

    /** Versions of a message with one seed differ only in their extensions, so the longest says the most. */
    private void add(MessageLayout layout) {
        Message other = find(layout.id(), layout.seed());
        if (other == null || other.layout().fullBytes() <= layout.fullBytes()) {
            Message message = Message.of(layout);
            byIdAndSeed.put(key(layout.id(), layout.seed()), message);
            if (!layout.draft()) {
                settledById.put(layout.id(), message);
            }
        }
    }

    public static long key(int id, int seed) {
        return ((long) id << 8) | seed;
    }

    public @Nullable Message find(int id, int seed) {
        return byIdAndSeed.get(key(id, seed));
    }

    /** Whether a frame of this id that {@link #find} does not know is damaged, and not of an unknown message. */
    public boolean isSettled(int id) {
        return settledById.get(id) != null;
    }

    public List<Message> messages() {
        List<Message> all = new ArrayList<>();
        byIdAndSeed.forEach(all::add);
        return all;
    }

    /** By a topic node's type. Only XML gives a message's fields. */
    public @Nullable MessageType type(String name) {
        return definitions.get(name);
    }

    public boolean hasXml() {
        return !definitions.isEmpty();
    }

    /** Changes when the files' messages do. */
    public String version() {
        return Integer.toHexString(reader.definitions().stream()
                .map(definition -> definition.layout() + definition.definition())
                .toList()
                .hashCode());
    }

    /** Whether reading these files now would give the same. It blocks. */
    public boolean isCurrent(List<Path> wanted) {
        return files.equals(wanted) && reader.isCurrent();
    }
}
