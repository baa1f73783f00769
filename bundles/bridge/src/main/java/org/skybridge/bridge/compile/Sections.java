package org.skybridge.bridge.compile;

import java.util.HashMap;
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
import org.skybridge.internal.yaml.YamlValue;

/** The top-level keys that other bundles read. Providers come and go on any thread; one thread at a time does the rest. */
public final class Sections {
    private final Map<String, Supplier<@Nullable Section>> providers = new ConcurrentHashMap<>();
    private Map<String, Reading> lastRead = Map.of();
    private Map<String, Reading> applied = new HashMap<>();

    /** One key's value, and who has read it. */
    private record Reading(Section section, YamlValue value, FileSnapshot files) {}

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
        Map<String, Reading> readings = new HashMap<>();
        for (YamlMap.Field field : top.all()) {
            provider(field.name()).ifPresent(section -> {
                changes.put(field.name(), section.read(field.value(), files));
                readings.put(field.name(), new Reading(section, field.value(), files));
            });
        }
        lastRead = readings;
        return changes;
    }

    /** Puts the sections that were last read into effect, and ends those that the file no longer has. */
    public void apply(Map<String, Runnable> changes) {
        applied.keySet().removeAll(changes.keySet());
        applied.keySet().forEach(key -> provider(key).ifPresent(Section::remove));
        applied = new HashMap<>(lastRead);
        changes.values().forEach(Runnable::run);
    }

    /** Gives an updated bundle the settings that its predecessor had. It is for when the file is refused. */
    public void restore() {
        applied.replaceAll((key, was) -> {
            Section section = provider(key).orElse(was.section);
            if (!section.equals(was.section)) {
                section.read(was.value, was.files).run();
            }
            return new Reading(section, was.value, was.files);
        });
    }

    private Optional<Section> provider(String key) {
        return Optional.ofNullable(providers.get(key)).map(Supplier::get);
    }
}
