package org.skybridge.types.definition;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.types.BaseType;

/** Reads the part of OMG's IDL that ROS 2 uses: modules, structs, constants, typedefs of arrays, and annotations. */
final class IdlReader {
    private static final int MAX_NESTING = 16;
    private static final Pattern TOKEN = Pattern.compile(
            "(\\s++|//[^\\n]*+|/\\*(?s:.*?)\\*/|#[^\\n]*+)|L?\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)'"
                    + "|[+-]?(?:\\d|\\.\\d)(?:[eE][+-]|[\\w.])*+|(?:\\w|::)++|.");
    private static final Pattern SCOPED_NAME = Pattern.compile("(?:::)?(\\w+)::msg::(\\w+)");
    private static final Map<String, String> BASE_TYPES = Map.ofEntries(
            Map.entry("boolean", "bool"),
            Map.entry("octet", "byte"),
            Map.entry("float", "float32"),
            Map.entry("double", "float64"),
            Map.entry("short", "int16"),
            Map.entry("long", "int32"),
            Map.entry("long long", "int64"),
            Map.entry("unsigned short", "uint16"),
            Map.entry("unsigned long", "uint32"),
            Map.entry("unsigned long long", "uint64"));
    private static final Set<String> UNSUPPORTED = Set.of("char", "wchar", "long double");

    private final String file;
    private final String text;
    private final Matcher tokens;
    private final Map<String, String> typedefs = new HashMap<>();
    private final Map<String, List<Item>> constants = new HashMap<>();
    private final Map<String, List<Item>> structs = new HashMap<>();

    /** Empty at the end of the file. */
    private String token = "";

    private int position;
    private int line = 1;

    IdlReader(DefinitionText source) {
        file = source.file();
        text = source.text();
        tokens = TOKEN.matcher(text);
        next();
        definitions("", 0);
        if (!token.isEmpty()) {
            throw expected("a module");
        }
    }

    /** The constants and the fields of one struct. */
    List<Item> struct(String name) {
        List<Item> fields = structs.get(name);
        if (fields == null) {
            throw DefinitionParser.fault(file, 1, "it has no struct " + name);
        }
        return Stream.concat(constants.getOrDefault(name + "_Constants", List.of()).stream(), fields.stream())
                .toList();
    }

    private void definitions(String module, int nesting) {
        if (nesting > MAX_NESTING) {
            throw DefinitionParser.fault(file, line, "modules lie more than " + MAX_NESTING + " deep");
        }
        while (!token.isEmpty() && !token.equals("}")) {
            Map<String, String> unused = annotations();
            if (accept("module")) {
                String name = next();
                expect("{");
                definitions(name, nesting + 1);
                expect("}");
            } else if (accept("struct")) {
                members(structs.computeIfAbsent(next(), name -> new ArrayList<>()));
            } else if (accept("typedef")) {
                String type = type(0);
                typedefs.put(next(), type + dimension());
            } else if (accept("const")) {
                int at = line;
                String type = type(0);
                String name = next();
                expect("=");
                constants
                        .computeIfAbsent(module, owner -> new ArrayList<>())
                        .add(new Item(at, type, name, literal(), true, ""));
            } else {
                throw expected("a module, struct, typedef or const");
            }
            expect(";");
        }
    }

    private void members(List<Item> fields) {
        expect("{");
        while (!accept("}")) {
            Map<String, String> annotations = annotations();
            int at = line;
            String type = type(0);
            do {
                String name = next();
                String full = type + dimension();
                String initial = annotations.getOrDefault("default", "");
                if (full.endsWith("]") && !initial.isEmpty()) {
                    // An array's default is one string, such as "(1, 2)".
                    initial = Literals.unquote(initial).replaceFirst("(?s)^[(\\[](.*?),?[)\\]]$", "[$1]");
                }
                // ROS 2 gives this field to a type that has none.
                if (!name.equals("structure_needs_at_least_one_member")) {
                    fields.add(new Item(
                            at, full, name, initial, false, Literals.unquote(annotations.getOrDefault("unit", ""))));
                }
            } while (accept(","));
            expect(";");
        }
    }

    /** The last value of each annotation. */
    private Map<String, String> annotations() {
        Map<String, String> values = new HashMap<>();
        while (accept("@")) {
            String name = next();
            if (accept("(")) {
                while (!accept(")")) {
                    values.put(name, literal());
                }
            }
        }
        return values;
    }

    private String type(int nesting) {
        String word = next();
        if (word.equals("sequence") && nesting == 0) {
            expect("<");
            String element = type(1);
            String bound = accept(",") ? "<=" + next() : "";
            expect(">");
            return element + "[" + bound + "]";
        }
        if (word.endsWith("string") && accept("<")) {
            String bounded = word + "<=" + next();
            expect(">");
            return bounded;
        }
        StringBuilder words = new StringBuilder(word);
        while (words.toString().matches("unsigned|(unsigned )?long") && token.matches("short|long|double")) {
            words.append(' ').append(next());
        }
        String name = words.toString();
        if (UNSUPPORTED.contains(name)) {
            throw DefinitionParser.fault(file, line, "'" + name + "' has no counterpart in .msg, and is not read");
        }
        String plain = SCOPED_NAME.matcher(name).replaceFirst("$1/$2");
        return typedefs.getOrDefault(name, BASE_TYPES.getOrDefault(name, plain));
    }

    private String dimension() {
        if (!accept("[")) {
            return "";
        }
        String size = next();
        expect("]");
        return "[" + size + "]";
    }

    /** One token, or strings that follow each other, joined. */
    private String literal() {
        StringBuilder literal = new StringBuilder(next().replaceFirst("^L\"", "\""));
        while (literal.charAt(0) == '"' && token.startsWith("\"")) {
            literal.setLength(literal.length() - 1);
            literal.append(next().substring(1));
        }
        return literal.toString();
    }

    private boolean accept(String word) {
        boolean found = token.equals(word);
        if (found) {
            next();
        }
        return found;
    }

    private void expect(String word) {
        if (!accept(word)) {
            throw expected("'" + word + "'");
        }
    }

    private RefusedException expected(String what) {
        String found = token.isEmpty() ? "the end of the file" : BaseType.quoted(token);
        return DefinitionParser.fault(file, line, "expected " + what + ", but found " + found);
    }

    /** Returns the current token, and steps to the one after it. */
    private String next() {
        String current = token;
        if (current.isEmpty() && position > 0) {
            throw expected("more");
        }
        token = "";
        while (token.isEmpty() && tokens.region(position, text.length()).lookingAt()) {
            position = tokens.end();
            if (tokens.group(1) == null) {
                token = tokens.group();
            } else {
                line += (int) tokens.group().chars().filter(c -> c == '\n').count();
            }
        }
        return current;
    }
}
