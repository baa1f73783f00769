package org.skybridge.translate;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.translate.compile.Differences;
import org.skybridge.translate.compile.Translation;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.rule.RuleSet;

/** {@code skybridge types diff A B}. */
@Component(property = "skybridge.program=translate-diff")
public final class DiffProgram implements ToIntFunction<List<String>> {
    private static final String RULES = "--translate";
    private static final String USAGE = """
            Usage: skybridge types diff [--translate FILE]... A B
            Prints each type that differs between two folders of definitions, and whether it converts each way.
            FILE has rules of your own. The exit status is 1 if a command type does not convert, and 2 after an error.
            """;

    private final TypeStore types;

    @Activate
    public DiffProgram(@Reference TypeStore types) {
        this.types = types;
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        return run(arguments, System.out, System.err);
    }

    int run(List<String> arguments, PrintStream out, PrintStream err) {
        if (arguments.contains("--help") || arguments.contains("-h")) {
            out.print(USAGE);
            return 0;
        }
        try {
            List<Path> folders = new ArrayList<>();
            RuleSet rules = RuleSet.EMPTY;
            for (Iterator<String> words = arguments.iterator(); words.hasNext(); ) {
                String word = words.next();
                if (word.equals(RULES) && words.hasNext()) {
                    rules = rules.then(RuleSet.read(ConfigSource.file(words.next()), new FileSnapshot()));
                } else if (word.startsWith("-")) {
                    throw new RefusedException(
                            word.equals(RULES)
                                    ? RULES + " takes a file"
                                    : Words.unknown("option", word, List.of(RULES)));
                } else {
                    folders.add(ConfigSource.resolve(Path.of(""), word));
                }
            }
            if (folders.size() != 2) {
                err.print(USAGE);
                return 2;
            }
            List<String> problems =
                    types.load(List.of(), Map.of("A", folders.subList(0, 1), "B", folders.subList(1, 2)));
            problems.forEach(err::println);
            boolean converts = print(new TranslationTable(types.library(), rules), out);
            // Trouble in a sourced workspace has no bearing on the two folders.
            boolean whole = problems.stream()
                    .noneMatch(problem -> folders.stream()
                            .anyMatch(folder -> problem.startsWith(
                                    folder.toAbsolutePath().normalize().toString())));
            return !whole ? 2 : converts ? 0 : 1;
        } catch (RefusedException e) {
            String.valueOf(e.getMessage()).lines().forEach(line -> err.println("skybridge: " + Words.printable(line)));
            return 2;
        }
    }

    /** Returns whether every command type converts both ways. */
    private static boolean print(TranslationTable table, PrintStream out) {
        Map<String, Layout> a = messagesOf(table, "A");
        Map<String, Layout> b = messagesOf(table, "B");
        int same = 0;
        int different = 0;
        List<String> refusedCommands = new ArrayList<>();
        for (Layout first : a.values()) {
            Layout second = b.get(first.name());
            List<String> differences = second == null ? List.of() : Differences.between(first, second);
            if (second == null || differences.isEmpty()) {
                same += second == null ? 0 : 1;
                continue;
            }
            different++;
            boolean command = isCommand(table, first.name());
            out.println(first.name() + (command ? " (command)" : ""));
            differences.forEach(line -> out.println("  B: " + Words.printable(line)));
            boolean there = printVerdict("A to B", table, first, second, command, out);
            boolean back = printVerdict("B to A", table, second, first, command, out);
            if (command && !(there && back)) {
                refusedCommands.add(first.name());
            }
            out.println();
        }
        printOnlyIn("A", a, b, out);
        printOnlyIn("B", b, a, out);
        out.println(Words.count(different, "type") + " of " + (same + different) + " in both "
                + (different == 1 ? "differs. " : "differ. ")
                + (refusedCommands.isEmpty()
                        ? "Every command type converts."
                        : "Commands that do not convert: " + String.join(", ", refusedCommands)));
        return refusedCommands.isEmpty();
    }

    private static boolean printVerdict(
            String way, TranslationTable table, Layout from, Layout to, boolean command, PrintStream out) {
        Translation translation = table.get(from, to, command);
        String verdict = translation.isUnchanged() ? "passes as it is" : "converts";
        if (!translation.converts()) {
            verdict = (command && table.get(from, to, false).converts() ? "converts only as a report: " : "refused: ")
                    + String.join("; ", translation.problems());
        }
        out.println("  " + way + ": " + Words.printable(verdict));
        return translation.converts();
    }

    private static void printOnlyIn(String name, Map<String, Layout> own, Map<String, Layout> other, PrintStream out) {
        List<String> only =
                own.keySet().stream().filter(type -> !other.containsKey(type)).toList();
        if (!only.isEmpty()) {
            out.println("Only in " + name + ": " + String.join(", ", only));
        }
    }

    /** A service or an action is shown by its parts. */
    private static Map<String, Layout> messagesOf(TranslationTable table, String link) {
        Map<String, Layout> types = new TreeMap<>(
                Objects.requireNonNull(table.library.links().get(link)).get(0));
        types.keySet().removeIf(name -> !name.matches(".*/msg/.*|.*/srv/.*_.*|.*/action/.*_(Goal|Result|Feedback)"));
        return types;
    }

    /** Where no rules list a package's commands, any of its messages may be one. */
    private static boolean isCommand(TranslationTable table, String type) {
        if (!type.contains("/msg/")) {
            return type.endsWith("_Request") || type.endsWith("_Goal");
        }
        String owner = type.substring(0, type.indexOf('/') + 1);
        return table.rules.commands().contains(type)
                || table.rules.commands().stream().noneMatch(command -> command.startsWith(owner));
    }
}
