package org.skybridge.types.definition;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/** The grammar of {@code .msg} and {@code .srv} files. */
public final class DefinitionParser {
    public static final Pattern PACKAGE = Pattern.compile("[a-z][a-z0-9_]*");
    public static final String EVENT = "_Event";

    private static final Pattern TYPE_NAME = Pattern.compile("[A-Z][A-Za-z0-9]*");
    private static final Pattern FIELD_NAME = Pattern.compile("(?!.*__)[a-z][a-z0-9_]*(?<!_)");
    private static final Pattern CONSTANT_NAME = Pattern.compile("(?!.*__)[A-Z][A-Z0-9_]*(?<!_)");
    private static final Pattern TYPE = Pattern.compile("(?:(?<package>[a-z][a-z0-9_]*)/(?:msg/)?)?(?<base>\\w+)"
            + "(?:<=(?<text>\\d{1,9}))?(?<array>\\[(?:(?<bounded><=)?(?<count>\\d{1,9}))?])?");

    private final DefinitionText source;
    private final List<Field> fields = new ArrayList<>();
    private final Set<String> names = new HashSet<>();
    private int version;

    private DefinitionParser(DefinitionText source) {
        this.source = source;
    }

    /**
     * A message; or a service, its request, its response and its event.
     *
     * @throws RefusedException with the file and the line
     */
    public static List<Definition> parse(DefinitionText source) {
        String name = source.name();
        String shortName = name.substring(name.lastIndexOf('/') + 1);
        if (!TYPE_NAME.matcher(shortName).matches()) {
            throw fault(source.file(), 1, BaseType.quoted(shortName) + " is no type name; name the file like MyType");
        }
        List<String> lines = source.text().lines().toList();
        if (!source.isService()) {
            return List.of(new DefinitionParser(source).part(name, lines, 0, lines.size()));
        }
        int divider = lines.stream().map(DefinitionParser::code).toList().indexOf("---");
        if (divider < 0) {
            throw fault(source.file(), Math.max(1, lines.size()), "a line '---' must part request from response");
        }
        Field request = member("request_message", name + "_Request", 0);
        Field response = member("response_message", name + "_Response", 0);
        List<Field> event = List.of(
                member("info", "service_msgs/msg/ServiceEventInfo", 0),
                member("request", request.nested(), 1),
                member("response", response.nested(), 1));
        List<Field> service = List.of(request, response, member("event_message", name + EVENT, 0));
        return List.of(
                new DefinitionParser(source).part(request.nested(), lines, 0, divider),
                new DefinitionParser(source).part(response.nested(), lines, divider + 1, lines.size()),
                new Definition(name + EVENT, source.file(), "", event, 0),
                new Definition(name, source.file(), source.text(), service, 0));
    }

    public static RefusedException fault(String file, int line, @Nullable String problem) {
        return new RefusedException(Words.printable(file) + ":" + line + ": " + problem);
    }

    private static Field member(String name, String type, int bound) {
        return new Field(
                name, BaseType.NESTED, type, 0, bound == 0 ? Field.Shape.SINGLE : Field.Shape.BOUNDED, bound, null, 1);
    }

    /** A comment starts at any {@code #}, even inside quotes, as in ROS 2's own parser. */
    private static String code(String line) {
        int comment = line.indexOf('#');
        return (comment < 0 ? line : line.substring(0, comment))
                .replace('\t', ' ')
                .strip();
    }

    private Definition part(String name, List<String> lines, int from, int to) {
        for (int i = from; i < to; i++) {
            String code = code(lines.get(i));
            try {
                if (!code.isEmpty()) {
                    item(code, i + 1);
                }
            } catch (RefusedException e) {
                throw fault(source.file(), i + 1, e.getMessage());
            }
        }
        String text = source.isService() ? String.join("\n", lines.subList(from, to)) : source.text();
        return new Definition(name, source.file(), text, List.copyOf(fields), version);
    }

    private void item(String code, int line) {
        int space = code.indexOf(' ');
        if (space < 0) {
            throw new RefusedException("expected a type and a name, not " + BaseType.quoted(code));
        }
        String rest = code.substring(space + 1).strip();
        int equals = rest.indexOf('=');
        int nameEnd = equals >= 0 ? equals : (rest + " ").indexOf(' ');
        String name = rest.substring(0, nameEnd).strip();
        String literal = rest.substring(Math.min(nameEnd + 1, rest.length())).strip();
        Field field = typed(code.substring(0, space), name, line);
        if (equals >= 0) {
            constant(field, literal);
        } else if (!FIELD_NAME.matcher(name).matches()) {
            throw new RefusedException(BaseType.quoted(name) + " is no field name; write it like my_field");
        } else {
            fields.add(literal.isEmpty() ? field : withDefault(field, Literals.parse(field, literal)));
        }
        if (!names.add(name)) {
            throw new RefusedException(BaseType.quoted(name) + " is defined twice");
        }
    }

    private void constant(Field field, String literal) {
        if (!CONSTANT_NAME.matcher(field.name()).matches()) {
            throw new RefusedException(BaseType.quoted(field.name())
                    + " is no constant name; write MY_CONSTANT = 1, or a default with no '=' in its line");
        }
        if (field.base() == BaseType.NESTED || field.shape() != Field.Shape.SINGLE) {
            throw new RefusedException("a constant is one number, boolean or string");
        }
        Object value = Literals.parse(field, literal);
        if (field.name().equals("MESSAGE_VERSION") && field.base().keyword().contains("int")) {
            version = (int) Math.max(0, Math.min(field.base().bits(value), Integer.MAX_VALUE));
        }
    }

    private Field typed(String type, String name, int line) {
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
        return new Field(name, base, nested, textBound, shape(parts), bound(parts.group("count")), null, line);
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
        return new Field(f.name(), f.base(), f.nested(), f.textBound(), f.shape(), f.capacity(), initial, f.line());
    }
}
