package org.skybridge.types;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Handover;
import org.skybridge.types.cdr.Struct;
import org.skybridge.types.definition.DefinitionText;
import org.skybridge.types.files.DefinitionFinder;

/** The definitions in use. A load builds a new table aside and then switches to it, so a look-up never waits. */
public final class TypeLibrary implements Types {
    private static final String HANDOVER_KEY = "org.skybridge.types";

    private final String prefixPath;
    private List<DefinitionText> sources;
    private volatile Map<String, Struct> types;

    /** {@code prefixPath} is the value of {@code AMENT_PREFIX_PATH}, or empty. */
    public TypeLibrary(String prefixPath) {
        this(prefixPath, List.of());
    }

    private TypeLibrary(String prefixPath, List<DefinitionText> sources) {
        this.prefixPath = prefixPath;
        this.sources = sources;
        this.types = new Catalog(sources).types();
    }

    static String prefixPathOfProcess() {
        return Objects.requireNonNullElse(System.getenv("AMENT_PREFIX_PATH"), "");
    }

    /** Starts from the texts that the previous library handed over. The files are not read, since they may have changed. */
    static TypeLibrary collect(String prefixPath, Handover handover) {
        List<DefinitionText> sources = new ArrayList<>();
        if (handover.collect(HANDOVER_KEY) instanceof List<?> left) {
            for (Object item : left) {
                String[] parts = (String[]) item;
                sources.add(new DefinitionText(parts[0], parts[1], parts[2]));
            }
        }
        return new TypeLibrary(prefixPath, sources);
    }

    synchronized void leave(Handover handover) {
        handover.leave(
                HANDOVER_KEY,
                sources.stream()
                        .map(source -> new String[] {source.name(), source.file(), source.text()})
                        .toList());
    }

    @Override
    public synchronized List<String> load(List<Path> folders) {
        DefinitionFinder finder = new DefinitionFinder();
        folders.forEach(finder::search);
        finder.searchPrefixes(prefixPath);
        sources = finder.sources();
        Catalog catalog = new Catalog(sources);
        types = catalog.types();
        List<String> problems = new ArrayList<>(finder.problems());
        problems.addAll(catalog.problems());
        return List.copyOf(problems);
    }

    @Override
    public @Nullable MessageType find(String name) {
        return types.get(name);
    }

    @Override
    public List<MessageType> all() {
        return List.copyOf(types.values());
    }
}
