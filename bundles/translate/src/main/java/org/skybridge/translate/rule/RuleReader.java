package org.skybridge.translate.rule;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.yaml.YamlMap;
import org.skybridge.internal.yaml.YamlValue;

/** Reads a file of rules. An entry gives one {@link Rule} for each of its fields, and for each way that it holds. */
final class RuleReader {
    /** It announces how external modes behave, so a firmware must see the node's own value. */
    private static final String NEVER_CONVERTED = "px4_ros2_api_version";

    private static final List<String> CHANGES = List.of("scale", "values", "bits", "only_if");
    private static final List<String> GUARDS = List.of("refuse_if", "refuse_unless");
    private static final List<String> ACTIONS = List.of("rename", "copy", "default", "drop", "refuse", "replaces");
    private static final List<String> KEYS = Stream.of(
                    ACTIONS, CHANGES, GUARDS, List.of("field", "topic", "constants", "from", "to", "only"))
            .flatMap(List::stream)
            .toList();

    private final String type;
    private final YamlMap entry;
    private final List<Rule> rules;
    private final List<String> from;
    private final List<String> to;
    private final Rule.Use use;

    private RuleReader(String type, YamlMap entry, List<Rule> rules) {
        this.type = type;
        this.entry = entry;
        this.rules = rules;
        entry.allow(KEYS);
        from = all("from", Marks::parse);
        to = all("to", Marks::parse);
        use = entry.get("only", RuleReader::use).orElse(Rule.Use.ALL);
    }

    static RuleSet read(YamlMap file) {
        file.ignore("x-");
        List<Rule> rules = new ArrayList<>();
        Set<String> commands = new HashSet<>();
        for (YamlMap.Field item : file.all()) {
            if (item.name().equals("commands")) {
                commands.addAll(item.value().oneOrMore(RuleReader::type));
            } else {
                item.key()
                        .as(RuleReader::type)
                        .ifPresent(type -> item.value().items().stream()
                                .flatMap(entry -> entry.fields().stream())
                                .forEach(entry -> new RuleReader(type, entry, rules).readEntry()));
            }
        }
        return new RuleSet(List.copyOf(rules), Set.copyOf(commands));
    }

    private void readEntry() {
        List<String> actions = given(ACTIONS);
        if (actions.size() > 1 || given(GUARDS).size() > 1) {
            List<String> both = actions.size() > 1 ? actions : GUARDS;
            entry.report(both.get(1), "a rule has either '" + both.get(0) + "' or '" + both.get(1) + "'");
            return;
        }
        String action = actions.isEmpty() ? "" : actions.get(0);
        if (entry.has("constants")) {
            add("", new Rule.Constants(all("constants", RuleReader::pattern)));
        }
        if (action.equals("replaces")) {
            entry.require("topic", RuleReader::name)
                    .ifPresent(topic -> entry.get("replaces", RuleReader::type)
                            .ifPresent(older -> add("", new Rule.Replaces(topic, older))));
            entry.report("field", "'replaces' is about the whole type, and takes no 'field'");
            return;
        }
        entry.report("topic", "'topic' belongs to a rule with 'replaces'");
        if (!action.isEmpty() || !given(CHANGES).isEmpty() || !given(GUARDS).isEmpty()) {
            entry.require("field")
                    .ifPresent(
                            fields -> fields.oneOrMore(RuleReader::field).forEach(field -> readField(field, action)));
        } else if (!entry.has("constants") || entry.has("field")) {
            entry.require("field")
                    .ifPresent(field -> field.report("say what to do with it, with one of " + String.join(", ", ACTIONS)
                            + ", scale, values, bits or refuse_if"));
        }
    }

    private void readField(String field, String action) {
        Rule.Guard guard = given(GUARDS).stream()
                .map(key -> new Rule.Guard(all(key, text -> text), key.equals("refuse_unless")))
                .findFirst()
                .orElse(null);
        if (!action.isEmpty() && !action.equals("drop")) {
            given(GUARDS).forEach(key -> entry.report(key, "give '" + key + "' a rule of its own, or one with 'drop'"));
        }
        if (!List.of("", "copy").contains(action)) {
            given(CHANGES).stream()
                    .filter(key -> !(action.equals("rename") && key.equals("scale")))
                    .forEach(key -> entry.report(key, "'" + key + "' goes with 'copy', and not with '" + action + "'"));
        }
        switch (action) {
            case "rename" -> entry.get("rename", RuleReader::field).ifPresent(older -> addBothWays(field, older));
            case "copy" -> entry.get("copy", RuleReader::name).ifPresent(source -> addCopy(field, source));
            case "default" -> entry.get("default", Rule.Default::new).ifPresent(value -> add(field, value));
            case "refuse" -> entry.get("refuse", Rule.Refuse::new).ifPresent(reason -> add(field, reason));
            case "drop" -> {
                if (entry.get("drop").filter(value -> value.isOneOf("true")).isEmpty()) {
                    entry.report("drop", "write 'drop: true', or leave the rule out");
                }
                add(field, new Rule.Drop(guard));
            }
            default -> {
                if (guard != null) {
                    add(field, guard);
                }
                if (given(CHANGES).equals(List.of("scale"))) {
                    addBothWays(field, field);
                } else if (!given(CHANGES).isEmpty()) {
                    addCopy(field, field);
                }
            }
        }
    }

    private void addBothWays(String field, String older) {
        Rule.Scale scale = scale();
        add(field, checked(field, Rule.Copy.of(older, scale)));
        rules.add(new Rule(entry.map().place(), type, older, Rule.Copy.of(field, scale.inverse()), to, from, use));
    }

    private void addCopy(String field, String source) {
        Map<Integer, Integer> bits = new HashMap<>();
        for (YamlMap.Field pair : pairs("bits")) {
            pair.key()
                    .as(RuleReader::bit)
                    .ifPresent(bit -> pair.value()
                            .as(text -> text.equalsIgnoreCase("clear") ? Rule.Copy.CLEAR : bit(text))
                            .ifPresent(place -> bits.put(bit, place)));
        }
        Map<String, String> values = new LinkedHashMap<>();
        for (YamlMap.Field pair : pairs("values")) {
            pair.value().as(RuleReader::lower).ifPresent(result -> values.put(lower(pair.name()), result));
        }
        String onlyIf = entry.get("only_if", RuleReader::name).orElse("");
        add(field, checked(field, new Rule.Copy(source, scale(), values, bits, onlyIf)));
    }

    private Rule.Copy checked(String field, Rule.Copy copy) {
        if (copy.source().equals(field) && copy.changesValues() && from.isEmpty() && to.isEmpty()) {
            entry.map()
                    .report("both layouts have '" + field + "', so say with 'from' or 'to' which way this rule holds");
        }
        return copy;
    }

    private void add(String field, Rule.Action action) {
        rules.add(new Rule(entry.map().place(), type, field, action, from, to, use));
    }

    private Rule.Scale scale() {
        return entry.get("scale", RuleReader::scale).orElse(Rule.Scale.ONE);
    }

    private List<String> given(List<String> keys) {
        return keys.stream().filter(entry::has).toList();
    }

    private List<String> all(String key, Function<String, String> reader) {
        return entry.get(key).map(value -> value.oneOrMore(reader)).orElse(List.of());
    }

    private Collection<YamlMap.Field> pairs(String key) {
        Optional<YamlMap> map = entry.get(key).flatMap(YamlValue::fields);
        return map.isPresent() ? map.get().all() : List.of();
    }

    private static Rule.Scale scale(String text) {
        if (!text.matches("[+-]?(?:\\d{1,30}\\.?\\d{0,30}|\\.\\d{1,30})(?:[eE][+-]?\\d{1,2})?")
                || new BigDecimal(text).signum() == 0) {
            throw new RefusedException(BaseType.quoted(text) + " is no scale such as 0.01 or 1e-7");
        }
        return Rule.Scale.of(new BigDecimal(text));
    }

    private static int bit(String text) {
        if (!text.matches("\\d\\d?") || Integer.parseInt(text) >= Long.SIZE) {
            throw new RefusedException(BaseType.quoted(text) + " is no bit; count them from 0 to 63");
        }
        return Integer.parseInt(text);
    }

    private static Rule.Use use(String text) {
        return switch (lower(text)) {
            case "commands" -> Rule.Use.COMMANDS;
            case "reports" -> Rule.Use.REPORTS;
            default -> throw new RefusedException(Words.unknown("value", text, List.of("commands", "reports")));
        };
    }

    private static String type(String text) {
        String name = RosNames.typeFromDds(text).replace("::", "/");
        return matching(name, "\\w+/(\\w+/)?\\w+", "type such as px4_msgs/SensorGps")
                .replaceFirst("^(\\w+)/(\\w+)$", "$1/msg/$2");
    }

    private static String field(String text) {
        if (text.equals(NEVER_CONVERTED)) {
            throw new RefusedException(NEVER_CONVERTED + " is never converted: it says how a mode behaves");
        }
        return name(text);
    }

    private static String name(String text) {
        return matching(text, "\\w+", "name; for a nested field, write a rule under its own type");
    }

    private static String pattern(String text) {
        return matching(text, "\\w*\\*?\\w*\\*?\\w*", "constant's name, in which * may stand twice for any text");
    }

    private static String matching(String text, String pattern, String what) {
        if (text.length() > Topic.MAX_NAME || !text.matches(pattern)) {
            throw new RefusedException(BaseType.quoted(text) + " is no " + what);
        }
        return text;
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
