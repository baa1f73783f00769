package org.skybridge.translate.compile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Transform;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Constant;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.types.Versions;
import org.skybridge.translate.rule.RuleSet;

/** Every translation between the known layouts. It is made off the loop, and then only read. */
public final class TranslationTable {
    /** The pairs grow with the square of it. */
    static final int MAX_LAYOUTS = 16;

    private record Pair(Layout from, Layout to, boolean command) {}

    /** All of a layout that bears on what its samples mean. */
    private record Signature(String hash, List<Constant> constants, List<String> units, List<Layout> nested) {}

    public final Library library;
    public final RuleSet rules;

    /** The first of the layouts with one signature stands for them all. */
    private final Map<Layout, Layout> standIns = new HashMap<>();

    private final Map<Pair, Translation> translations = new HashMap<>();
    private final Map<Layout, Integer> px4Hashes = new HashMap<>();
    private final Map<Integer, List<Layout>> byPx4Hash = new HashMap<>();

    /** Refused, with its file and line, if one of the user's rules does not fit the definitions. */
    public TranslationTable(Library library, RuleSet usersRules) {
        this.library = library;
        usersRules.checkNames(library);
        List<Map<String, Layout>> releases = library.releases();
        boolean hasPx4 = releases.stream()
                .skip(1)
                .flatMap(release -> release.keySet().stream())
                .anyMatch(type -> type.startsWith(Versions.PX4));
        rules = hasPx4 ? usersRules.then(RuleSet.px4()) : usersRules;
        Map<Signature, Layout> first = new HashMap<>();
        releases.stream()
                .skip(1)
                .flatMap(release -> release.keySet().stream())
                .distinct()
                .forEach(type -> {
                    List<Layout> layouts = rules.typesOf(null, type).stream()
                            .flatMap(name -> library.known("", name).stream())
                            .map(layout -> standIn(layout, first))
                            .distinct()
                            .toList();
                    if (layouts.size() > MAX_LAYOUTS) {
                        throw new RefusedException(
                                type + " has more than " + MAX_LAYOUTS + " layouts; name fewer folders");
                    }
                    layouts.forEach(from -> layouts.forEach(to -> {
                        compile(from, to, false);
                        compile(from, to, true);
                    }));
                });
        releases.stream()
                .flatMap(release -> release.values().stream())
                .filter(layout -> layout.name().startsWith(Versions.PX4))
                .forEach(layout -> {
                    px4Hashes.put(layout, Px4Hash.of(layout));
                    byPx4Hash
                            .computeIfAbsent(px4Hash(layout), hash -> new ArrayList<>())
                            .add(layout);
                });
    }

    /** For one of the library's layouts of PX4. */
    public int px4Hash(Layout layout) {
        return Objects.requireNonNull(px4Hashes.get(layout));
    }

    public static boolean isService(Layout layout) {
        return layout.fields().size() == 3 && layout.fields().get(2).nested().equals(layout.name() + "_Event");
    }

    /** A service's request, or with 1 its response. */
    public static Layout part(Layout service, int index) {
        return service.typeOf(service.fields().get(index));
    }

    public boolean same(Layout one, Layout other) {
        return standIn(one).equals(standIn(other));
    }

    /** The first of each kind. */
    public List<Layout> distinct(List<Layout> layouts) {
        Set<Layout> seen = new HashSet<>();
        return layouts.stream().filter(layout -> seen.add(standIn(layout))).toList();
    }

    /** The layouts of which a firmware would give this hash. */
    public List<Layout> byPx4Hash(int hash) {
        return byPx4Hash.getOrDefault(hash, List.of());
    }

    /** For a service, {@code from} is the client's layout. */
    public Translation get(Layout from, Layout to, boolean command) {
        if (same(from, to)) {
            return Translation.of(from, to, Transform.Converter.UNCHANGED);
        }
        Translation made = translations.get(new Pair(standIn(from), standIn(to), command));
        return made == null
                ? Translation.refused(from, to, List.of("no rule joins the two types"))
                : new Translation(from, to, made.problems(), made.converter(), made.replies());
    }

    private Layout standIn(Layout layout) {
        return standIns.getOrDefault(layout, layout);
    }

    private Layout standIn(Layout layout, Map<Signature, Layout> first) {
        Layout found = standIns.get(layout);
        if (found == null) {
            Signature signature = new Signature(
                    layout.hash(),
                    layout.constants(),
                    layout.fields().stream().map(Field::unit).toList(),
                    layout.fields().stream()
                            .filter(field -> field.base() == BaseType.NESTED)
                            .map(field -> standIn(layout.typeOf(field), first))
                            .toList());
            found = first.computeIfAbsent(signature, unused -> layout);
            standIns.put(layout, found);
        }
        return found;
    }

    private void compile(Layout from, Layout to, boolean command) {
        Pair pair = new Pair(standIn(from), standIn(to), command);
        if (same(from, to) || translations.containsKey(pair)) {
            return;
        }
        translations.put(
                pair,
                isService(from) && isService(to) ? service(from, to) : PairCompiler.compile(from, to, rules, command));
    }

    private Translation service(Layout client, Layout server) {
        compile(part(client, 0), part(server, 0), true);
        compile(part(server, 1), part(client, 1), false);
        Translation request = get(part(client, 0), part(server, 0), true);
        Translation reply = get(part(server, 1), part(client, 1), false);
        List<String> problems = Stream.concat(
                        request.problems().stream().map(problem -> "in the request, " + problem),
                        reply.problems().stream().map(problem -> "in the reply, " + problem))
                .toList();
        return problems.isEmpty()
                ? new Translation(client, server, problems, request.converter(), reply.converter())
                : Translation.refused(client, server, problems);
    }
}
