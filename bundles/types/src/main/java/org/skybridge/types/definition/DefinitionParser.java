package org.skybridge.types.definition;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Constant;
import org.skybridge.internal.types.Field;

/** The grammar of {@code .msg}, {@code .srv} and {@code .action} files, and the checks that {@code .idl} shares with them. */
public final class DefinitionParser {
    public static final Pattern PACKAGE = Pattern.compile("[a-z][a-z0-9_]*");
    public static final String EVENT = "_Event";

    /** The parts of a file, by the suffixes of their types. */
    private static final Map<String, List<String>> PARTS = Map.of(
            "msg", List.of(""),
            "srv", List.of("_Request", "_Response"),
            "action", List.of("_Goal", "_Result", "_Feedback"));

    private static final Pattern TYPE_NAME = Pattern.compile("[A-Z][A-Za-z0-9]*(?:_[A-Z][A-Za-z]*){0,2}");
    private static final Pattern IDL_NAME = Pattern.compile("[A-Za-z]\\w*");

    /** In square brackets, with no comma. It is the comment's first word, or its only such part. */
    private static final Pattern UNIT =
            Pattern.compile("#\\s*+\\[([^@,\\]][^,\\]]*+)].*|#[^\\[]*+\\[([^@,\\]][^,\\]]*+)][^\\[]*+");

    private static final Pattern FIELD_NAME = Pattern.compile("(?!.*__)[a-z][a-z0-9_]*(?<!_)");
    private static final Pattern CONSTANT_NAME = Pattern.compile("(?!.*__)[A-Z][A-Z0-9_]*(?<!_)");
    private static final Pattern TYPE = Pattern.compile("(?:(?<package>[a-z][a-z0-9_]*)/(?:msg/)?)?(?<base>\\w+)"
            + "(?:<=(?<text>\\d{1,9}))?(?<array>\\[(?:(?<bounded><=)?(?<count>\\d{1,9}))?])?");

    private final DefinitionText source;
    private final List<Field> fields = new ArrayList<>();
    private final List<Constant> constants = new ArrayList<>();
    private final Set<String> names = new HashSet<>();
    private int version;

    private DefinitionParser(DefinitionText source) {
        this.source = source;
    }

    /**
     * A message; or a service or an action, with its parts and the types that ROS 2 derives from them.
     *
     * @throws RefusedException with the file and the line
     */
    public static List<Definition> parse(DefinitionText source) {
        String name = source.name();
        String shortName = name.substring(name.lastIndexOf('/') + 1);
        if (!TYPE_NAME.matcher(shortName).matches()) {
            throw fault(source.file(), 1, BaseType.quoted(shortName) + " is no type name; name the file like MyType");
        }
        List<String> suffixes = Objects.requireNonNull(PARTS.get(source.kind()));
        List<Definition> parts = source.isIdl() ? idlParts(source, shortName, suffixes) : parts(source, suffixes);
        String text = parts.stream().map(Definition::text).collect(Collectors.joining("---\n"));
        return Stream.concat(parts.stream(), DerivedTypes.of(source, source.isIdl() ? text : source.text()).stream())
                .toList();
    }

    /** Each part gets the text of a {@code .msg} file, since that is what recordings carry. */
    private static List<Definition> idlParts(DefinitionText source, String shortName, List<String> suffixes) {
        IdlReader idl = new IdlReader(source);
        List<Definition> parts = new ArrayList<>();
        for (String suffix : suffixes) {
            List<Item> items = idl.struct(shortName + suffix);
            DefinitionParser parser = new DefinitionParser(source);
            items.forEach(item -> parser.add(item.line(), () -> item));
            parts.add(parser.definition(suffix, items.stream().map(Item::text).collect(Collectors.joining())));
        }
        return parts;
    }

    private static List<Definition> parts(DefinitionText source, List<String> suffixes) {
        List<String> lines = source.text().lines().toList();
        List<String> codes = lines.stream().map(DefinitionParser::code).toList();
        List<Definition> parts = new ArrayList<>();
        int from = 0;
        for (String suffix : suffixes) {
            int to = parts.size() == suffixes.size() - 1
                    ? lines.size()
                    : from + codes.subList(from, lines.size()).indexOf("---");
            if (to < from) {
                String what = suffixes.size() == 2 ? "request from response" : "goal, result and feedback";
                throw fault(source.file(), Math.max(1, lines.size()), "a line '---' must part " + what);
            }
            DefinitionParser parser = new DefinitionParser(source);
            IntStream.range(from, to)
                    .filter(i -> !codes.get(i).isEmpty())
                    .forEach(i -> parser.add(i + 1, () -> item(codes.get(i), lines.get(i), i + 1)));
            parts.add(parser.definition(
                    suffix, suffix.isEmpty() ? source.text() : String.join("\n", lines.subList(from, to))));
            from = to + 1;
        }
        return parts;
    }

    public static RefusedException fault(String file, int line, @Nullable String problem) {
        return new RefusedException(Words.printable(file) + ":" + line + ": " + problem);
    }

    /** A comment starts at any {@code #}, even inside quotes, as in ROS 2's own parser. */
    private static String code(String line) {
        int comment = line.indexOf('#');
        return (comment < 0 ? line : line.substring(0, comment))
                .replace('\t', ' ')
                .strip();
    }

    private Definition definition(String suffix, String text) {
        return new Definition(
                source.name() + suffix, source.file(), text, List.copyOf(fields), List.copyOf(constants), version);
    }

    private static Item item(String code, String text, int line) {
        int space = code.indexOf(' ');
        if (space < 0) {
            throw new RefusedException("expected a type and a name, not " + BaseType.quoted(code));
        }
        String rest = code.substring(space + 1).strip();
        int equals = rest.indexOf('=');
        int nameEnd = equals >= 0 ? equals : (rest + " ").indexOf(' ');
        String name = rest.substring(0, nameEnd).strip();
        String literal = rest.substring(Math.min(nameEnd + 1, rest.length())).strip();
        Matcher unit = UNIT.matcher(text.substring(Math.max(0, text.indexOf('#'))));
        String inBrackets = unit.matches() ? unit.replaceFirst("$1$2").strip() : "";
        // PX4 writes a dash for no unit.
        return new Item(
                line, code.substring(0, space), name, literal, equals >= 0, inBrackets.equals("-") ? "" : inBrackets);
    }

    private void add(int line, Supplier<Item> item) {
        try {
            add(item.get());
        } catch (RefusedException e) {
            throw fault(source.file(), line, e.getMessage());
        }
    }

    private void add(Item item) {
        String name = item.name();
        String literal = item.literal();
        Field field = typed(item);
        if (item.constant()) {
            constant(field, literal);
        } else if (!(source.isIdl() ? IDL_NAME : FIELD_NAME).matcher(name).matches()) {
            throw new RefusedException(BaseType.quoted(name) + " is no field name; write it like my_field");
        } else {
            fields.add(literal.isEmpty() ? field : withDefault(field, Literals.parse(field, literal)));
        }
        if (!names.add(name)) {
            throw new RefusedException(BaseType.quoted(name) + " is defined twice");
        }
    }

    private void constant(Field field, String literal) {
        if (!(source.isIdl() ? IDL_NAME : CONSTANT_NAME).matcher(field.name()).matches()) {
            throw new RefusedException(BaseType.quoted(field.name())
                    + " is no constant name; write MY_CONSTANT = 1, or a default with no '=' in its line");
        }
        if (field.base() == BaseType.NESTED || field.shape() != Field.Shape.SINGLE) {
            throw new RefusedException("a constant is one number, boolean or string");
        }
        Object value = Literals.parse(field, literal);
        BaseType base = field.base();
        if (base.isInteger()) {
            long bits = base.bits(value);
            value = base.isSigned() ? Long.toString(bits) : Long.toUnsignedString(bits);
            if (field.name().equals("MESSAGE_VERSION")) {
                version = (int) Math.max(0, Math.min(bits, Integer.MAX_VALUE));
            }
        }
        constants.add(new Constant(field.name(), base, value.toString()));
    }

    private Field typed(Item item) {
        String type = item.type();
        Matcher parts = TYPE.matcher(type);
        if (!parts.matches()) {
            throw new RefusedException(
                    BaseType.quoted(type) + " is no type; write it like int32, string<=8 or pkg/Name[3]");
        }
        String word = parts.group("base");
        String owner = parts.group("package");
        BaseType base = owner == null ? BaseType.BY_KEYWORD.getOrDefault(word, BaseType.NESTED) : BaseType.NESTED;
        String nested = "";
        if (base == BaseType.NESTED) {
            if (!TYPE_NAME.matcher(word).matches()) {
                throw new RefusedException(
                        Words.unknown("type", word, owner == null ? BaseType.BY_KEYWORD.keySet() : List.of()));
            }
            nested = (owner == null ? source.packageName() : owner) + "/msg/" + word;
        }
        int textBound = bound(parts.group("text"));
        if (textBound > 0 && !base.isText()) {
            throw new RefusedException("only a string has a bound like " + BaseType.quoted(type));
        }
        int capacity = bound(parts.group("count"));
        return new Field(item.name(), base, nested, textBound, shape(parts), capacity, null, item.unit(), item.line());
    }

    private static Field.Shape shape(Matcher parts) {
        if (parts.group("array") == null) {
            return Field.Shape.SINGLE;
        }
        if (parts.group("count") == null) {
            return Field.Shape.SEQUENCE;
        }
        return parts.group("bounded") == null ? Field.Shape.ARRAY : Field.Shape.BOUNDED;
    }

    private static int bound(@Nullable String digits) {
        int bound = digits == null ? 0 : Integer.parseInt(digits);
        if (digits != null && bound == 0) {
            throw new RefusedException("a size or bound is at least 1");
        }
        return bound;
    }

    private static Field withDefault(Field f, Object initial) {
        return new Field(
                f.name(), f.base(), f.nested(), f.textBound(), f.shape(), f.capacity(), initial, f.unit(), f.line());
    }
}
