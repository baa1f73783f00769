package org.skybridge.internal.yaml;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.skybridge.api.RefusedException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** A YAML node with its file and line. A method that returns nothing has already reported the error. */
public final class YamlValue {
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
    private static final String MERGE = "<<";

    private final YamlDocument document;
    private final Node node;

    YamlValue(YamlDocument document, Node node) {
        this.document = document;
        this.node = node;
    }

    /** Such as {@code gateway.yaml:12}. */
    public String place() {
        return document.place(node.getStartMark());
    }

    public void report(String message) {
        document.report(node.getStartMark(), message);
    }

    public Path resolve(String path) {
        return document.resolve(path);
    }

    public boolean isBlank() {
        return node instanceof ScalarNode scalar && scalar.isPlain() && NULLS.contains(scalar.getValue());
    }

    public boolean isMap() {
        return node instanceof MappingNode;
    }

    public boolean isOneOf(String... words) {
        return node instanceof ScalarNode scalar && Arrays.stream(words).anyMatch(scalar.getValue()::equalsIgnoreCase);
    }

    /** Reads a scalar. What the reader refuses is reported here. */
    public <T> Optional<T> as(Function<String, T> reader) {
        if (isBlank() || !(node instanceof ScalarNode scalar)) {
            expected("a single value");
            return Optional.empty();
        }
        try {
            return Optional.of(reader.apply(scalar.getValue().strip()));
        } catch (RefusedException e) {
            report(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    public List<YamlValue> list() {
        if (node instanceof SequenceNode sequence) {
            return sequence.getValue().stream().map(document::value).toList();
        }
        expected("a list");
        return List.of();
    }

    /** A list's items, or else this value alone. */
    public List<YamlValue> items() {
        return node instanceof SequenceNode ? list() : List.of(this);
    }

    /** Reads one scalar, or a list of at least one. */
    public <T> List<T> oneOrMore(Function<String, T> reader) {
        List<YamlValue> items = items();
        if (items.isEmpty()) {
            report("the list is empty");
        }
        return items.stream().flatMap(item -> item.as(reader).stream()).toList();
    }

    public Optional<YamlMap> fields() {
        Map<String, YamlMap.Field> fields = new LinkedHashMap<>();
        return collect(fields, 0) ? Optional.of(new YamlMap(this, fields)) : Optional.empty();
    }

    /** A map's own keys win over merged ones, and earlier merges over later ones. */
    private boolean collect(Map<String, YamlMap.Field> into, int merges) {
        if (!(node instanceof MappingNode mapping)) {
            expected("keys and values");
            return false;
        }
        if (merges > BoundedParser.MAX_NESTING) {
            report("merges are nested more than " + BoundedParser.MAX_NESTING + " deep, or refer to themselves");
            return false;
        }
        Map<String, YamlMap.Field> own = new LinkedHashMap<>();
        for (NodeTuple tuple : mapping.getValue()) {
            YamlValue key = document.value(tuple.getKeyNode());
            key.as(name -> name).ifPresent(name -> {
                YamlMap.Field first =
                        own.putIfAbsent(name, new YamlMap.Field(name, key, document.value(tuple.getValueNode())));
                if (first != null) {
                    key.report("repeated key '" + name + "'; it is first given at "
                            + first.key().place());
                }
            });
        }
        YamlMap.Field merge = own.remove(MERGE);
        own.forEach(into::putIfAbsent);
        return merge == null || merge.value().items().stream().allMatch(base -> base.collect(into, merges + 1));
    }

    private void expected(String what) {
        String found;
        if (node instanceof ScalarNode scalar) {
            found = isBlank() ? "nothing" : "'" + scalar.getValue() + "'";
        } else {
            found = node instanceof SequenceNode ? "a list" : "keys and values";
        }
        report("expected " + what + ", but found " + found);
    }
}
