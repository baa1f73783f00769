package org.skybridge.internal.yaml;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** One YAML text: where its errors go, and what its paths are relative to. */
final class YamlDocument {
    private static final int MAX_EXPANDED_VALUES = 500_000;

    /** Text that is pasted from a web page has them. In comments and quotes they do no harm. */
    private static final Pattern FALSE_SPACE = Pattern.compile("(?m)^[^#'\"\n]*?([\\p{Zs}&&[^ ]])");

    private final String name;
    private final String shortName;
    private final Path folder;
    private final ErrorList problems;
    private int expandedValues;

    YamlDocument(Path file, ErrorList problems) {
        this(file.toString(), String.valueOf(file.getFileName()), Objects.requireNonNull(file.getParent()), problems);
    }

    YamlDocument(String name, String shortName, Path folder, ErrorList problems) {
        this.name = name;
        this.shortName = shortName;
        this.folder = folder;
        this.problems = problems;
    }

    /** The top value; if there is none, the reason has been reported. */
    Optional<YamlValue> parse(String text) {
        LoadSettings settings = LoadSettings.builder()
                .setMaxAliasesForCollections(BoundedParser.MAX_VALUES)
                // One piece: the library copies its window for each further one, and may split a surrogate pair.
                .setBufferSize(text.length() + 1)
                .build();
        try {
            BoundedParser parser = new BoundedParser(new ParserImpl(settings, new StreamReader(settings, text)));
            Optional<YamlValue> top = new Composer(settings, parser)
                    .getSingleNode()
                    .map(this::value)
                    .filter(value -> !value.isBlank());
            if (top.isEmpty()) {
                problems.add(name, 1, 1, "the file is empty");
            }
            return top;
        } catch (MarkedYamlEngineException e) {
            report(e.getProblemMark(), explain(e) + falseSpaceIn(text));
        } catch (ReaderException e) {
            String before = text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())));
            problems.add(
                    name,
                    (int) (before + " ").lines().count(),
                    before.length() - before.lastIndexOf('\n'),
                    String.format("the character U+%04X is not allowed in YAML", e.getCodePoint()));
        } catch (YamlEngineException e) {
            problems.add(name, 1, 1, String.valueOf(e.getMessage()));
        }
        return Optional.empty();
    }

    private static String explain(MarkedYamlEngineException e) {
        String context = Objects.requireNonNullElse(e.getContext(), "");
        String message = (context.isEmpty() ? "" : context + ": ") + e.getProblem();
        if (message.contains("alias")) {
            return message + "; quote a value that starts with *";
        }
        return context.contains("flow")
                ? message + "; close each bracket, and quote a value that has any of , [ ] { }"
                : message;
    }

    /** Names the first character that only looks like a space. The parser reports its error some lines later. */
    private static String falseSpaceIn(String text) {
        Matcher found = FALSE_SPACE.matcher(text);
        return found.find()
                ? String.format(
                        "; line %s has U+%04X, which looks like a space and is none",
                        text.substring(0, found.end()).lines().count(),
                        found.group(1).codePointAt(0))
                : "";
    }

    YamlValue value(Node node) {
        if (++expandedValues > MAX_EXPANDED_VALUES) {
            report(node.getStartMark(), "aliases expand to more than " + MAX_EXPANDED_VALUES + " values");
            problems.refuseIfAny();
        }
        return new YamlValue(this, node);
    }

    void report(Optional<Mark> at, String message) {
        problems.add(name, line(at), at.map(Mark::getColumn).orElse(0) + 1, message);
    }

    String place(Optional<Mark> at) {
        return shortName + ":" + line(at);
    }

    private static int line(Optional<Mark> at) {
        return at.map(Mark::getLine).orElse(0) + 1;
    }

    Path resolve(String path) {
        return ConfigSource.resolve(folder, path);
    }
}
