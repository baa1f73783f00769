package org.skybridge.record;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** One call of {@code sky:record}. picocli fills in its fields. */
final class RecordCommand {
    static final String USAGE = "start FILE [TOPIC...] | stop | status [--json]";

    static final String SUMMARY = "Record topics to an MCAP file";
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

    private final Recorder recorder;

    @Parameters(index = "0", arity = "0..1")
    String action = "status";

    @Parameters(index = "1..*")
    List<String> words = new ArrayList<>();

    @Option(names = "--json")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true)
    boolean help;

    RecordCommand(Recorder recorder) {
        this.recorder = recorder;
    }

    /** A relative file name counts from the folder. */
    String run(Path folder, List<String> given) throws IOException, InterruptedException {
        try {
            new CommandLine(this).setExpandAtFiles(false).parseArgs(given.toArray(String[]::new));
        } catch (ParameterException e) {
            throw new RefusedException(e.getMessage() + "; usage: sky:record " + USAGE, e);
        }
        if (help) {
            return "Usage: sky:record " + USAGE + "\n" + SUMMARY + ". With no TOPIC it records all.";
        }
        RecordingStatus status = switch (action) {
            case "start" -> start(folder);
            case "stop" -> stop();
            case "status" -> {
                expectNoWords();
                yield recorder.status();
            }
            default -> throw new RefusedException(Words.unknown("action", action, List.of("start", "stop", "status")));
        };
        return json ? status.json() : status.text();
    }

    private RecordingStatus start(Path folder) {
        if (words.isEmpty() || words.get(0).isEmpty()) {
            throw new RefusedException("name a file: sky:record start flight.mcap '/fmu/out/**'");
        }
        List<TopicPattern> patterns =
                words.stream().skip(1).map(TopicPattern::parse).toList();
        try {
            return recorder.start(
                    folder.resolve(words.get(0)).toAbsolutePath(),
                    patterns.isEmpty() ? List.of(TopicPattern.ALL) : patterns);
        } catch (InvalidPathException e) {
            throw new RefusedException(Words.printable("'" + words.get(0) + "' is no file name"), e);
        }
    }

    private RecordingStatus stop() throws InterruptedException {
        expectNoWords();
        RecordingStatus status = recorder.stop(STOP_TIMEOUT);
        if (status.state() != RecordingStatus.State.STOPPED) {
            throw new RefusedException(status.text());
        }
        return status;
    }

    private void expectNoWords() {
        if (!words.isEmpty()) {
            throw new RefusedException("usage: sky:record " + USAGE);
        }
    }
}
