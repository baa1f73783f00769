package org.skybridge.bridge.compile;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Section;
import org.skybridge.internal.yaml.YamlMap;

/** The top-level keys that other bundles read. Providers come and go on any thread; one thread at a time does the rest. */
public final class Sections {
    private final Map<String, Supplier<@Nullable Section>> providers = new ConcurrentHashMap<>();
    private final Set<String> applied = new HashSet<>();

    /** The supplier is asked only when a file has the key, so that an unused bundle loads no class. */
    public void add(String key, Supplier<@Nullable Section> provider) {
        providers.put(key, provider);
    }

    public void remove(String key) {
        providers.remove(key);
    }

    Set<String> keys() {
        return new TreeSet<>(providers.keySet());
    }

    Map<String, Runnable> read(YamlMap top, FileSnapshot files) {
        Map<String, Runnable> changes = new LinkedHashMap<>();
        for (YamlMap.Field field : top.all()) {
            provider(field.name()).ifPresent(section -> changes.put(field.name(), section.read(field.value(), files)));
        }
        return changes;
    }

    /** Puts a file's sections into effect, and ends those that it no longer has. */
    public void apply(Map<String, Runnable> changes) {
        applied.removeAll(changes.keySet());
        applied.forEach(key -> provider(key).ifPresent(Section::remove));
        applied.clear();
        applied.addAll(changes.keySet());
        changes.values().forEach(Runnable::run);
    }

    private Optional<Section> provider(String key) {
        return Optional.ofNullable(providers.get(key)).map(Supplier::get);
    }
}
