package org.skybridge.types;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.types.cdr.Struct;
import org.skybridge.types.definition.Definition;
import org.skybridge.types.definition.DefinitionParser;
import org.skybridge.types.definition.DefinitionText;
import org.skybridge.types.files.StandardTypes;

/** Parses sources and joins each type to those that it uses. A bad definition is left out, with the types that use it. */
final class Catalog {
    static final int MAX_DEPTH = 32;

    private final Map<String, Definition> definitions = new TreeMap<>();
    private final Map<String, Struct> types = new TreeMap<>();
    private final Set<String> bad = new HashSet<>();
    private final Set<String> problems = new LinkedHashSet<>();

    /** Where the types that no source names come from. */
    private final Function<String, @Nullable Struct> outer;

    /** The standard types stand in for those that no source names. */
    Catalog(List<DefinitionText> sources) {
        this(Stream.concat(sources.stream(), StandardTypes.sources().stream()).toList(), name -> null);
    }

    /** It has only the types of its sources, which may use those of the other catalog. */
    Catalog(List<DefinitionText> sources, Catalog other) {
        this(sources, other::find);
    }

    private Catalog(List<DefinitionText> sources, Function<String, @Nullable Struct> outer) {
        this.outer = outer;
        Map<String, DefinitionText> byName = new LinkedHashMap<>();
        sources.forEach(source -> byName.putIfAbsent(source.name(), source));

        for (DefinitionText source : byName.values()) {
            try {
                DefinitionParser.parse(source).forEach(definition -> definitions.put(definition.name(), definition));
            } catch (RefusedException e) {
                bad.add(source.name());
                problems.add(String.valueOf(e.getMessage()));
            }
        }
        definitions.values().forEach(this::resolve);
        types.keySet().removeIf(name -> name.endsWith(DefinitionParser.EVENT));
    }

    private @Nullable Struct find(String name) {
        return definitions.containsKey(name) || bad.contains(name) ? types.get(name) : outer.apply(name);
    }

    /** Sorted by name. */
    Map<String, Struct> types() {
        return Collections.unmodifiableMap(types);
    }

    List<String> problems() {
        return List.copyOf(problems);
    }

    /** Depth first, on a stack of its own, since a chain of files may be of any length. */
    private void resolve(Definition root) {
        ArrayDeque<Definition> stack = new ArrayDeque<>(List.of(root));
        Set<String> entered = new HashSet<>(Set.of(root.name()));
        while (!stack.isEmpty()) {
            Definition top = stack.element();
            Optional<Definition> next = top.fields().stream()
                    .map(field -> definitions.get(field.nested()))
                    .filter(used -> used != null && !settled(used) && !entered.contains(used.name()))
                    .findFirst();
            if (next.isPresent()) {
                entered.add(next.get().name());
                stack.push(next.get());
            } else if (!settled(stack.pop())) {
                settle(top);
            }
        }
    }

    private boolean settled(Definition definition) {
        return types.containsKey(definition.name()) || bad.contains(definition.name());
    }

    private void settle(Definition definition) {
        Map<String, Struct> used = new HashMap<>();
        for (Field field : definition.fields()) {
            if (field.base() != BaseType.NESTED) {
                continue;
            }
            Struct type = find(field.nested());
            if (type == null && !field.nested().contains("/msg/")) {
                // A part of the same file, whose error has been reported.
                bad.add(definition.name());
                return;
            }
            if (type == null || type.depth() >= MAX_DEPTH) {
                reject(definition, field.line(), whyNot(field.nested()));
                return;
            }
            used.put(type.name(), type);
        }
        Struct type = new Struct(definition, used);
        if (type.leastBytes() > Sample.MAX_BYTES) {
            reject(definition, 1, "each sample would have more than " + Sample.MAX_BYTES + " bytes");
        } else {
            types.put(type.name(), type);
        }
    }

    private String whyNot(String name) {
        if (find(name) != null) {
            return "types lie more than " + MAX_DEPTH + " deep within each other";
        }
        if (bad.contains(name)) {
            return "it uses " + name + ", whose definition is bad";
        }
        return definitions.containsKey(name)
                ? name + " contains itself"
                : "it uses " + name + ", which none of the folders defines";
    }

    private void reject(Definition definition, int line, String problem) {
        bad.add(definition.name());
        problems.add(String.valueOf(
                DefinitionParser.fault(definition.file(), line, problem).getMessage()));
    }
}
