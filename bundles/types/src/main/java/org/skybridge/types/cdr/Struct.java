package org.skybridge.types.cdr;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.Constant;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;
import org.skybridge.types.definition.Definition;
import org.skybridge.types.definition.DefinitionText;

/** A definition, joined to the types that it uses. Immutable. */
public final class Struct implements Layout {
    private static final String DIVIDER = "=".repeat(80);

    private final Definition definition;
    private final Map<String, Struct> used;
    private final MinimumSize extent;
    private final int depth;
    private final String hash;

    /** {@code used} has the type of each nested field. */
    public Struct(Definition definition, Map<String, Struct> used) {
        this.definition = definition;
        this.used = Map.copyOf(used);
        MinimumSize sum = fields().isEmpty() ? MinimumSize.primitive(1) : MinimumSize.NOTHING;
        for (Field field : fields()) {
            sum = sum.then(extentOf(field));
        }
        this.extent = sum;
        this.depth = 1 + used.values().stream().mapToInt(Struct::depth).max().orElse(0);
        this.hash = TypeHash.of(definition, reached());
    }

    @Override
    public String name() {
        return definition.name();
    }

    @Override
    public int fixedSize() {
        return extent.fixed() ? (int) extent.bytes() : 0;
    }

    @Override
    public String hash() {
        return hash;
    }

    @Override
    public int version() {
        return definition.version();
    }

    @Override
    public String definition() {
        StringBuilder text = new StringBuilder(definition.text());
        for (Definition other : reached()) {
            if (other.name().matches(".*/msg/.*|.*/action/.*_(Goal|Result|Feedback)")) {
                text.append("\n" + DIVIDER + "\nMSG: ")
                        .append(DefinitionText.withoutKind(other.name()))
                        .append('\n')
                        .append(other.text());
            }
        }
        return text.toString();
    }

    @Override
    public Map<String, Object> decode(Sample sample) {
        return CdrDecoder.decode(this, sample);
    }

    @Override
    public byte[] encode(Map<String, ?> value) {
        return CdrEncoder.encode(this, value);
    }

    @Override
    public String toString() {
        return name();
    }

    @Override
    public List<Constant> constants() {
        return definition.constants();
    }

    @Override
    public String file() {
        return definition.file();
    }

    @Override
    public List<Field> fields() {
        return definition.fields();
    }

    @Override
    public Struct typeOf(Field field) {
        return Objects.requireNonNull(used.get(field.nested()));
    }

    public long leastBytes() {
        return extent.bytes();
    }

    /** How many types lie within each other, this one included. */
    public int depth() {
        return depth;
    }

    private MinimumSize extentOf(Field field) {
        if (field.shape() == Field.Shape.BOUNDED || field.shape() == Field.Shape.SEQUENCE) {
            return MinimumSize.counted();
        }
        MinimumSize element = switch (field.base()) {
            case NESTED -> typeOf(field).extent;
            case STRING, WSTRING -> MinimumSize.counted();
            default -> MinimumSize.primitive(field.base().bytes);
        };
        return element.times(Math.max(1, field.capacity()));
    }

    /** Every type within this one, once, sorted by name. */
    private Collection<Definition> reached() {
        Map<String, Definition> reached = new TreeMap<>();
        ArrayDeque<Struct> open = new ArrayDeque<>(used.values());
        while (!open.isEmpty()) {
            Struct next = open.remove();
            if (reached.putIfAbsent(next.name(), next.definition) == null) {
                open.addAll(next.used.values());
            }
        }
        return reached.values();
    }
}
