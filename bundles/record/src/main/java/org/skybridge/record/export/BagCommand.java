package org.skybridge.record.export;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.record.bag.Bag;
import org.skybridge.record.bag.BagOptions;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code skybridge bag}: reads its command line, and says how the work went. Files that must be unpacked go to {@code scratch}. */
public record BagCommand(TypeStore types, Path scratch, Console console) {
    private static final String USAGE = """
            Usage: skybridge bag info FILE... [--json]
                   skybridge bag export FILE... [OPTION...]
            Describes a recording, or writes its values as CSV or JSON lines.
            FILE is an .mcap, .db3 or .ulg file, or a folder of them.

              -o, --output PATH     A .csv or .jsonl file, or a folder for one file a topic.
                                    Default: standard output.
                  --format FORMAT   csv or jsonl. Default: by the file's name, else csv.
                  --topics TOPIC... Only these topics; quote patterns.
                  --start SECONDS   Begin this far into the recording.
                  --end SECONDS     End this far into the recording.
                  --types DIR       A folder with definitions that the recording lacks.
            """;

    /** The command line of {@code bag export}, which picocli fills in. */
    static final class ExportOptions {
        @Mixin
        BagOptions part = new BagOptions();

        @Option(names = {"-o", "--output"})
        @Nullable
        Path output;

        @Option(names = "--format")
        @Nullable
        String format;

        /** The format that the output's name says, if it is a file's. */
        Export.@Nullable Format formatOfFile() {
            String name = String.valueOf(output).toLowerCase(Locale.ROOT);
            return name.endsWith(".csv")
                    ? Export.Format.CSV
                    : name.matches(".*\\.(jsonl?|ndjson)") ? Export.Format.JSONL : null;
        }

        Export.Format format() {
            if (format == null) {
                return Objects.requireNonNullElse(formatOfFile(), Export.Format.CSV);
            }
            return switch (format.toLowerCase(Locale.ROOT)) {
                case "csv" -> Export.Format.CSV;
                case "json", "jsonl" -> Export.Format.JSONL;
                default -> throw new RefusedException(Words.unknown("format", format, List.of("csv", "jsonl")));
            };
        }
    }

    /** Returns the exit status. */
    public int run(List<String> arguments) {
        try {
            if (arguments.contains("--help") || arguments.contains("-h")) {
                console.print(USAGE);
                return 0;
            }
            if (arguments.isEmpty()) {
                console.err().print(USAGE);
                return 2;
            }
            List<String> rest = arguments.subList(1, arguments.size());
            return switch (arguments.get(0)) {
                case "info" -> new InfoCommand(scratch, console).applyAsInt(rest);
                case "export" -> export(rest);
                default -> console.misused(Words.unknown("action", arguments.get(0), List.of("info", "export")));
            };
        } catch (IOException e) {
            return console.fail(1, UserFiles.reason(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return console.fail(1, "the export was interrupted");
        }
    }

    private int export(List<String> arguments) throws InterruptedException {
        ExportOptions options = new ExportOptions();
        Export.Format format;
        try {
            new CommandLine(options).setExpandAtFiles(false).parseArgs(arguments.toArray(String[]::new));
            options.part.check();
            format = options.format();
        } catch (CommandLine.ParameterException | RefusedException e) {
            return console.misused(e.getMessage());
        }
        try (Bag bag = options.part.open(scratch)) {
            Decoders decoders = new Decoders(types, options.part, console.err());
            Export export = new Export(bag, options.part, format, decoders.of(bag.select(options.part.topics)));
            if (bag.isCutShort()) {
                console.err().println("the recording was cut short; exporting what it has");
            }
            try {
                write(export, options);
            } catch (IOException e) {
                // A reader such as head may have had enough.
                return "Broken pipe".equals(e.getMessage())
                        ? 0
                        : console.fail(
                                1,
                                "cannot export to " + Objects.requireNonNullElse(options.output, "standard output")
                                        + ": " + UserFiles.reason(e));
            }
            return export.faults().isEmpty() ? 0 : console.fail(1, String.join("; ", export.faults()));
        } catch (IOException | RefusedException e) {
            return console.fail(1, "cannot export " + options.part.name() + ": " + UserFiles.reason(e));
        }
    }

    private void write(Export export, ExportOptions options) throws IOException, InterruptedException {
        Path output = options.output;
        if (output == null) {
            export.toStream(Export.on(console.out()));
            return;
        }
        String where = output.toString();
        if (options.formatOfFile() == null) {
            where = Words.count(export.toFolder(output), "file") + " in " + output;
        } else {
            try (Writer file = Export.on(Files.newOutputStream(output, StandardOpenOption.CREATE_NEW))) {
                export.toStream(file);
            }
        }
        console.print(Words.printable("wrote " + Words.count(export.written(), "sample") + " to " + where) + "\n");
    }
}
