package org.skybridge.bridge;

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

/** A YAML node that knows its place. A reading that comes back empty has reported why. */
final class Value {
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
    private static final String MERGE = "<<";

    private final Document document;
    private final Node node;

    Value(Document document, Node node) {
        this.document = document;
        this.node = node;
    }

    /** Such as {@code gateway.yaml:12}. */
    String place() {
        return document.place(node.getStartMark());
    }

    void report(String message) {
        document.report(node.getStartMark(), message);
    }

    Path resolve(String path) {
        return document.resolve(path);
    }

    boolean isBlank() {
        return node instanceof ScalarNode scalar && scalar.isPlain() && NULLS.contains(scalar.getValue());
    }

    boolean isOneOf(String... words) {
        return node instanceof ScalarNode scalar && Arrays.stream(words).anyMatch(scalar.getValue()::equalsIgnoreCase);
    }

    /** Reads a scalar. What the reader refuses is reported here. */
    <T> Optional<T> as(Function<String, T> reader) {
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

    List<Value> list() {
        if (node instanceof SequenceNode sequence) {
            return sequence.getValue().stream().map(document::value).toList();
        }
        expected("a list");
        return List.of();
    }

    /** A list's items, or else this value alone. */
    List<Value> items() {
        return node instanceof SequenceNode ? list() : List.of(this);
    }

    /** Reads one scalar, or a list of at least one. */
    <T> List<T> oneOrMore(Function<String, T> reader) {
        List<Value> items = items();
        if (items.isEmpty()) {
            report("the list is empty");
        }
        return items.stream().flatMap(item -> item.as(reader).stream()).toList();
    }

    Optional<Fields> fields() {
        Map<String, Fields.Field> fields = new LinkedHashMap<>();
        return collect(fields, 0) ? Optional.of(new Fields(this, fields)) : Optional.empty();
    }

    /** A map's own keys win over merged ones, and earlier merges over later ones. */
    private boolean collect(Map<String, Fields.Field> into, int merges) {
        if (!(node instanceof MappingNode mapping)) {
            expected("keys and values");
            return false;
        }
        if (merges > BoundedParser.MAX_NESTING) {
            report("merges are nested more than " + BoundedParser.MAX_NESTING + " deep, or refer to themselves");
            return false;
        }
        Map<String, Fields.Field> own = new LinkedHashMap<>();
        for (NodeTuple tuple : mapping.getValue()) {
            Value key = document.value(tuple.getKeyNode());
            key.as(name -> name).ifPresent(name -> {
                Fields.Field first =
                        own.putIfAbsent(name, new Fields.Field(name, key, document.value(tuple.getValueNode())));
                if (first != null) {
                    key.report("repeated key '" + name + "'; it is first given at "
                            + first.key().place());
                }
            });
        }
        Fields.Field merge = own.remove(MERGE);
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
