package org.skybridge.types;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.Handover;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.types.Versions;
import org.skybridge.types.definition.DefinitionText;
import org.skybridge.types.files.DefinitionFinder;
import org.skybridge.types.files.SchemaText;

/** The definitions in use. A load builds a new table aside and then switches to it, so a look-up never waits. */
public class TypeLibrary implements TypeStore {
    private static final String HANDOVER_KEY = "org.skybridge.types";

    /** Stands for the nodes among the links' names. */
    private static final String NODES = "";

    private final String prefixPath;
    private final Map<TopicId, String> identified = new ConcurrentHashMap<>();

    /** The texts of each release, by link. */
    private Map<String, List<List<DefinitionText>>> sources = Map.of();

    private volatile Library library = Library.EMPTY;

    /** {@code prefixPath} is the value of {@code AMENT_PREFIX_PATH}, or empty. */
    public TypeLibrary(String prefixPath) {
        this.prefixPath = prefixPath;
        use(Map.of(), new ArrayList<>());
    }

    static String prefixPathOfProcess() {
        return Objects.requireNonNullElse(System.getenv("AMENT_PREFIX_PATH"), "");
    }

    /** Starts from the texts that the previous library handed over. The files are not read, since they may have changed. */
    TypeLibrary(String prefixPath, Handover handover) {
        this(prefixPath);
        if (handover.collect(HANDOVER_KEY) instanceof List<?> left) {
            Map<String, List<List<DefinitionText>>> texts = new LinkedHashMap<>();
            for (Object item : left) {
                String[] row = (String[]) item;
                List<List<DefinitionText>> releases = texts.computeIfAbsent(row[3], link -> new ArrayList<>());
                while (releases.size() <= Integer.parseInt(row[4])) {
                    releases.add(new ArrayList<>());
                }
                releases.get(Integer.parseInt(row[4])).add(new DefinitionText(row[0], row[1], row[2]));
            }
            use(texts, new ArrayList<>());
        }
    }

    synchronized void leave(Handover handover) {
        List<String[]> rows = new ArrayList<>();
        sources.forEach((link, releases) -> {
            for (int i = 0; i < releases.size(); i++) {
                for (DefinitionText source : releases.get(i)) {
                    rows.add(new String[] {source.name(), source.file(), source.text(), link, Integer.toString(i)});
                }
            }
        });
        handover.leave(HANDOVER_KEY, rows);
    }

    @Override
    public synchronized List<String> load(List<Path> folders, Map<String, List<Path>> byLink) {
        Set<String> problems = new LinkedHashSet<>();
        Map<String, List<List<DefinitionText>>> found = new LinkedHashMap<>();
        found.put(NODES, find(folders, prefixPath, problems));
        byLink.forEach((link, own) -> found.put(link, find(own, "", problems)));
        use(found, problems);
        return List.copyOf(problems);
    }

    private static List<List<DefinitionText>> find(List<Path> folders, String prefixPath, Set<String> problems) {
        DefinitionFinder finder = new DefinitionFinder();
        folders.forEach(finder::search);
        finder.searchPrefixes(prefixPath);
        problems.addAll(finder.problems());
        return finder.releases();
    }

    /** A release takes the types that it lacks from the first of its list, and that one from the nodes' first. */
    private void use(Map<String, List<List<DefinitionText>>> next, Collection<String> problems) {
        List<List<DefinitionText>> ofNodes = next.getOrDefault(NODES, List.of(List.of()));
        List<Catalog> nodes = catalogs(new Catalog(ofNodes.get(0)), ofNodes);
        Function<List<Catalog>, List<Map<String, Layout>>> tables = catalogs -> {
            catalogs.forEach(catalog -> problems.addAll(catalog.problems()));
            return catalogs.stream()
                    .map(catalog -> Collections.<String, Layout>unmodifiableMap(catalog.types()))
                    .toList();
        };
        Map<String, List<Map<String, Layout>>> links = new LinkedHashMap<>();
        List<Map<String, Layout>> first = tables.apply(nodes);
        next.forEach((link, releases) -> {
            if (!link.equals(NODES)) {
                links.put(link, tables.apply(catalogs(new Catalog(releases.get(0), nodes.get(0)), releases)));
            }
        });
        sources = next;
        library = new Library(first, Collections.unmodifiableMap(links));
    }

    private static List<Catalog> catalogs(Catalog first, List<List<DefinitionText>> releases) {
        return Stream.concat(Stream.of(first), releases.stream().skip(1).map(texts -> new Catalog(texts, first)))
                .toList();
    }

    @Override
    public Library library() {
        return library;
    }

    @Override
    public @Nullable Layout find(String name) {
        return library.nodes().get(0).get(name);
    }

    @Override
    public List<MessageType> all() {
        return List.copyOf(library.nodes().get(0).values());
    }

    @Override
    public void identify(TopicId node, @Nullable String hash) {
        identified.compute(node, (same, before) -> hash);
    }

    @Override
    public @Nullable Layout layoutOf(TopicId node, String type, int bytes) {
        Library known = library;
        String hash = identified.get(node);
        Layout told = hash == null ? null : known.byHash(node.link(), type, hash);
        if (hash != null && (told == null || Library.fits(told, bytes))) {
            return told;
        }
        // As in uORB, a bundle's topic has no version in its name.
        Predicate<Layout> possible = layout -> Library.fits(layout, bytes)
                && (node.link().equals(TopicId.LOCAL) || Versions.allow(layout, node.name()));
        List<Layout> own =
                known.ofLink(node.link(), type).stream().filter(possible).toList();
        if (own.isEmpty()) {
            return known.ofNodes(type).stream().filter(possible).findFirst().orElse(null);
        }
        return own.stream().allMatch(layout -> layout.hash().equals(own.get(0).hash())) ? own.get(0) : null;
    }

    @Override
    public Layout parse(String name, String text) {
        Catalog catalog = new Catalog(SchemaText.split(name, text));
        Layout type = catalog.types().get(SchemaText.asMessage(name));
        if (type == null) {
            throw new RefusedException(catalog.problems().stream()
                    .findFirst()
                    .orElse("the text does not define " + Words.printable(name)));
        }
        return type;
    }
}
