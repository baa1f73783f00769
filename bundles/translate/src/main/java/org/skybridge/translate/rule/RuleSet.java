package org.skybridge.translate.rule;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.types.Versions;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.ErrorList;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.YamlValue;

/**
 * Rules in the order in which they count.
 *
 * @param commands the types that devices read. It is only for {@code skybridge types diff}, which sees no routes.
 */
public record RuleSet(List<Rule> rules, Set<String> commands) {
    public static final RuleSet EMPTY = new RuleSet(List.of(), Set.of());

    /** The name of the shipped rules' file, as their places give it. */
    private static final String PX4 = "built-in px4.yaml";

    /** The rules that the product ships. */
    public static RuleSet px4() {
        try (InputStream in = Objects.requireNonNull(RuleSet.class.getResourceAsStream("px4.yaml"))) {
            String text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
            return read(new ConfigSource.Text(PX4, text), new FileSnapshot());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Refused with the file, line and column of each error. */
    public static RuleSet read(ConfigSource source, FileSnapshot files) {
        ErrorList problems = new ErrorList();
        RuleSet rules = source.parse(files, problems)
                .flatMap(YamlValue::fields)
                .map(RuleReader::read)
                .orElse(EMPTY);
        problems.refuseIfAny();
        return rules;
    }

    public static boolean isShipped(Rule rule) {
        return rule.place().startsWith(PX4);
    }

    public RuleSet then(RuleSet later) {
        return new RuleSet(
                Stream.concat(rules.stream(), later.rules.stream()).toList(),
                Stream.concat(commands.stream(), later.commands.stream()).collect(Collectors.toUnmodifiableSet()));
    }

    /** The rules that hold from one layout to another. */
    public List<Rule> between(Layout from, Layout to, boolean command) {
        Set<String> source = Marks.of(from);
        Set<String> target = Marks.of(to);
        return rules.stream()
                .filter(rule -> rule.type().equals(from.name()) || rule.type().equals(to.name()))
                .filter(rule -> rule.use() != (command ? Rule.Use.REPORTS : Rule.Use.COMMANDS))
                .filter(rule -> meets(rule, source, target))
                // Two layouts that are alike in all that a rule asks for do not differ by the change that it makes.
                .filter(rule -> !(replacesPlainCopy(rule, source) && meets(rule, target, source)))
                .toList();
    }

    private static boolean meets(Rule rule, Set<String> sender, Set<String> receiver) {
        return Marks.meet(sender, rule.from()) && Marks.meet(receiver, rule.to());
    }

    private static boolean replacesPlainCopy(Rule rule, Set<String> sender) {
        return rule.action() instanceof Rule.Copy && rule.hasConditions() && sender.contains(rule.field());
    }

    /** The types that a topic has had, newest first. With a null topic, those of any topic of this type. */
    public List<String> typesOf(@Nullable String topic, String type) {
        for (Rule rule : rules) {
            if (rule.action() instanceof Rule.Replaces older
                    && (rule.type().equals(type) || older.type().equals(type))
                    && (topic == null || Versions.named(topic, 0).endsWith("/" + older.topic()))) {
                return List.of(rule.type(), older.type());
            }
        }
        return List.of(type);
    }

    /** Refuses each rule that names what no known definition has. Such a rule would never hold, and say nothing. */
    public void checkNames(Library library) {
        Set<String> problems = new LinkedHashSet<>();
        for (Rule rule : rules) {
            Set<String> marks = typesOf(null, rule.type()).stream()
                    .flatMap(type -> library.known("", type).stream())
                    .flatMap(layout -> Marks.of(layout).stream())
                    .collect(Collectors.toSet());
            String older = rule.action() instanceof Rule.Replaces replaces ? replaces.type() : rule.type();
            Stream.of(rule.type(), older)
                    .filter(type -> library.known("", type).isEmpty())
                    .map(type -> Words.unknown(
                            "type",
                            type,
                            library.releases().stream()
                                    .flatMap(types -> types.keySet().stream())
                                    .toList()))
                    .findFirst()
                    .or(() -> namesIn(rule)
                            .filter(name -> !name.isEmpty() && !marks.contains(name))
                            .map(name -> "in " + rule.type() + ", " + Words.unknown("name", name, marks))
                            .findFirst())
                    .ifPresent(problem -> problems.add(rule.place() + ": " + problem));
        }
        if (!problems.isEmpty()) {
            throw new RefusedException(String.join("\n", problems));
        }
    }

    private static Stream<String> namesIn(Rule rule) {
        Stream<String> fields = rule.action() instanceof Rule.Copy copy
                ? Stream.of(rule.field(), copy.source(), copy.onlyIf())
                : Stream.of(rule.field());
        return Stream.concat(
                fields, Stream.concat(rule.from().stream(), rule.to().stream()).map(Marks::markIn));
    }
}
