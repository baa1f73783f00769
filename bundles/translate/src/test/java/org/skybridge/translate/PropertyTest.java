package org.skybridge.translate;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.testkit.Allocation;
import org.skybridge.translate.compile.Translation;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.rule.RuleSet;
import org.skybridge.types.TypeLibrary;

/** Seeded pairs of layouts. The compiled program must give what a plain conversion of the decoded values gives. */
public class PropertyTest {
    private static final int SEEDS = 400;
    private static final List<String> WHOLE =
            List.of("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64");
    private static final List<String> OTHERS = List.of("bool", "float32", "float64", "string", "wstring", "char");
    private static final List<String> SHAPES = List.of("", "", "", "[1]", "[3]", "[]", "[<=4]");
    private static final TypeLibrary TYPES = new TypeLibrary("");

    /** Two versions of one type, made together, with the plain conversion of each new field. */
    private static final class Pair {
        final SplittableRandom random;
        final StringBuilder oldText = new StringBuilder();
        final StringBuilder newText = new StringBuilder();
        final StringBuilder rules = new StringBuilder();
        final boolean fixed;
        final UnaryOperator<Object> plain;
        final Translation translation;
        int types;

        Pair(int seed) {
            random = new SplittableRandom(seed);
            fixed = seed % 2 == 0;
            plain = message(0);
            Layout from = parse(oldText);
            Layout to = parse(newText);
            Library library = new Library(List.of(reached(to)), Map.of("fc", List.of(reached(from))));
            RuleSet own = rules.isEmpty()
                    ? RuleSet.EMPTY
                    : RuleSet.read(new ConfigSource.Text(rules.toString()), new FileSnapshot());
            translation = new TranslationTable(library, own).get(from, to, false);
        }

        static Layout parse(StringBuilder text) {
            return TYPES.parse("p/Top", "T0 t\n" + text)
                    .typeOf(new Field("t", BaseType.NESTED, "p/msg/T0", 0, Field.Shape.SINGLE, 0, null, "", 1));
        }

        static Map<String, Layout> reached(Layout type) {
            Map<String, Layout> all = new HashMap<>(Map.of(type.name(), type));
            type.fields().stream()
                    .filter(f -> f.base() == BaseType.NESTED)
                    .forEach(f -> all.putAll(reached(type.typeOf(f))));
            return all;
        }

        <T> T pick(List<T> items) {
            return items.get(random.nextInt(items.size()));
        }

        UnaryOperator<Object> message(int depth) {
            String name = "p/T" + types++;
            List<String> before = new ArrayList<>();
            List<String> after = new ArrayList<>();
            List<String> own = new ArrayList<>();
            Map<String, Function<Map<?, ?>, Object>> fields = new HashMap<>();
            for (int i = random.nextInt(depth == 0 ? 1 : 0, 9); i > 0; i--) {
                String field = "f" + i;
                String shape = pick(fixed ? SHAPES.subList(0, 5) : SHAPES);
                String type = pick(random.nextBoolean() ? WHOLE : fixed ? OTHERS.subList(0, 3) : OTHERS);
                String newType = type;
                String newField = field;
                UnaryOperator<Object> each = value -> value;
                switch (random.nextInt(12)) {
                    case 0 -> newField = null;
                    case 1 -> {
                        after.add("float32[2] added" + i);
                        own.add("{field: added" + i + ", default: nan}");
                        fields.put("added" + i, old -> List.of(Float.NaN, Float.NaN));
                    }
                    case 2 -> {
                        newField = "renamed" + i;
                        own.add("{field: " + newField + ", rename: " + field + "}");
                    }
                    case 3 -> newType = WHOLE.contains(type) ? pick(WHOLE) : type;
                    case 4 -> {
                        type = "float32";
                        newType = "float64";
                        each = value -> ((Float) value).doubleValue();
                    }
                    case 5 -> {
                        type = "int16";
                        newType = "float64";
                        newField = "scaled" + i;
                        own.add("{field: " + newField + ", rename: " + field + ", scale: 0.01}");
                        each = value -> (Long) value / 100.0;
                    }
                    case 6 -> {
                        type = newType = "uint8";
                        newField = "mapped" + i;
                        own.add("{field: " + newField + ", copy: " + field
                                + ", values: {0: 7}, bits: {0: 1, 1: 0, 2: clear}}");
                        each = value ->
                                value instanceof Long v && v != 0 ? (v & 0xf8) | ((v & 1) << 1) | ((v >> 1) & 1) : 7;
                    }
                    case 7, 8 -> {
                        if (depth < 2) {
                            type = newType = "T" + types;
                            each = message(depth + 1);
                        }
                    }
                    default -> {}
                }
                before.add(type + shape + " " + field);
                if (newField != null) {
                    after.add(newType + (shape.isEmpty() || random.nextInt(4) > 0 ? shape : "[]") + " " + newField);
                    UnaryOperator<Object> element = each;
                    fields.put(
                            newField,
                            old -> old.get(field) instanceof List<?> list
                                    ? list.stream().map(element).toList()
                                    : element.apply(old.get(field)));
                }
            }
            if (random.nextBoolean()) {
                Collections.shuffle(after, new Random(random.nextLong()));
            }
            oldText.append("===\nMSG: " + name + "\n" + String.join("\n", before) + "\n");
            newText.append("===\nMSG: " + name + "\n" + String.join("\n", after) + "\n");
            rules.append(own.isEmpty() ? "" : name + ": " + own + "\n");
            return old -> fields.entrySet().stream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, field -> field.getValue().apply((Map<?, ?>) old)));
        }

        Map<String, Object> value(Layout type) {
            Map<String, Object> value = new HashMap<>();
            for (Field field : type.fields()) {
                int count = field.shape() == Field.Shape.ARRAY ? field.capacity() : random.nextInt(4);
                value.put(
                        field.name(),
                        field.shape() == Field.Shape.SINGLE
                                ? element(type, field)
                                : Stream.generate(() -> element(type, field))
                                        .limit(count)
                                        .toList());
            }
            return value;
        }

        Object element(Layout owner, Field field) {
            BaseType base = field.base();
            if (base.isInteger()) {
                int bits = random.nextInt(6) == 0 ? 8 * base.bytes : 6;
                BigInteger number = new BigInteger(bits, new Random(random.nextLong()));
                return base.isSigned() && bits > 6 ? number.subtract(BigInteger.ONE.shiftLeft(bits - 1)) : number;
            }
            return switch (base) {
                case NESTED -> value(owner.typeOf(field));
                case BOOL -> random.nextBoolean();
                case STRING, WSTRING -> "aéxyz".substring(random.nextInt(6));
                default -> pick(List.of("nan", "-inf", "-0.0", "1.5", "" + random.nextDouble()));
            };
        }

        /** Null where a value does not fit its new type. */
        @SuppressWarnings("unchecked") // A message converts to a map.
        byte[] plainly(byte[] body) {
            try {
                return translation.to().encode((Map<String, ?>)
                        plain.apply(translation.from().decode(Samples.of(body))));
            } catch (RefusedException outOfRange) {
                return null;
            }
        }
    }

    @Test
    public void aProgramGivesThePlainConversion() {
        int[] outcomes = new int[2];
        for (int seed = 0; seed < SEEDS; seed++) {
            Pair pair = new Pair(seed);
            String what = "seed " + seed + "\n" + pair.oldText + "\n" + pair.newText + pair.rules;
            assertEquals(what, List.of(), pair.translation.problems());
            for (int i = 0; i < 8; i++) {
                byte[] body = pair.translation.from().encode(pair.value(pair.translation.from()));
                byte[] expected = pair.plainly(body);
                // In the middle of a buffer of the other byte order, and sometimes padded as by RTPS.
                int length = i % 2 == 0 || pair.translation.isUnchanged() ? body.length : Library.padded(body.length);
                ByteBuffer around = (i % 3 == 0
                                ? ByteBuffer.allocateDirect(length + 5)
                                : ByteBuffer.allocate(length + 5))
                        .order(ByteOrder.BIG_ENDIAN)
                        .put(3, body);
                Sample got = pair.translation.converter().convert(new Sample().wrap(around, 3, length));
                assertArrayEquals(what, expected, got == null ? null : got.toBytes());
                outcomes[expected == null ? 0 : 1]++;
            }
        }
        assertTrue(outcomes[0] + " refused, " + outcomes[1] + " converted", outcomes[0] > 20 && outcomes[1] > 2000);
    }

    @Test
    public void damagedSamplesAreRefusedOrConvertedAndNothingIsAllocated() {
        for (int seed = 0; seed < SEEDS / 4; seed++) {
            Pair pair = new Pair(seed);
            Transform.Converter converter = pair.translation.converter();
            byte[] body = pair.translation.from().encode(pair.value(pair.translation.from()));
            Sample whole = Samples.of(body);
            assertEquals(0, Allocation.bytesPerRun(200, () -> converter.convert(whole)));
            for (int length = 0; length < body.length && !pair.translation.isUnchanged(); length++) {
                assertNull("seed " + seed, converter.convert(Samples.of(Arrays.copyOf(body, length))));
                byte[] damaged = body.clone();
                damaged[length] = (byte) pair.random.nextInt();
                assertTrue(converter.convert(Samples.of(damaged)) != null
                        || !converter.refusal().isEmpty());
            }
        }
    }

    @Test
    public void aBigEndianSampleStaysSo() {
        Layout from = TYPES.parse("p/T", "int16 a\nstring s\nfloat32 f");
        Layout to = TYPES.parse("p/T", "float64 f\nint32 a\nstring s");
        Library library = new Library(List.of(Map.of(to.name(), to), Map.of(from.name(), from)), Map.of());
        byte[] body = ByteBuffer.allocate(16)
                .putShort((short) -2)
                .putInt(4, 2)
                .put(8, (byte) 'x')
                .putFloat(12, 1.5f)
                .array();
        Sample converted = new TranslationTable(library, RuleSet.EMPTY)
                .get(from, to, true)
                .converter()
                .convert(Samples.of(body).stamp(Sample.Encoding.CDR_BE, 0, 0, 0));
        assertEquals(Map.of("a", -2L, "s", "x", "f", 1.5), to.decode(converted));
    }
}
