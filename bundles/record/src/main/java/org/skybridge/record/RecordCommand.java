package org.skybridge.record;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.core.RecordingInfo;
import org.skybridge.internal.text.Json;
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

    private final GatewayRecorder recorder;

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

    RecordCommand(GatewayRecorder recorder) {
        this.recorder = recorder;
    }

    /** A relative file name counts from the folder. */
    String run(Path folder, List<String> given) throws InterruptedException {
        try {
            new CommandLine(this).setExpandAtFiles(false).parseArgs(given.toArray(String[]::new));
        } catch (ParameterException e) {
            throw new RefusedException(e.getMessage() + "; usage: sky:record " + USAGE, e);
        }
        if (help) {
            return "Usage: sky:record " + USAGE + "\n" + SUMMARY + ". With no TOPIC it records all.";
        }
        RecordingInfo status = switch (action) {
            case "start" -> start(folder);
            case "stop" -> stop();
            case "status" -> {
                expectNoWords();
                yield recorder.status();
            }
            default -> throw new RefusedException(Words.unknown("action", action, List.of("start", "stop", "status")));
        };
        RecordingInfo blackBox = action.equals("status") ? recorder.blackBoxStatus() : null;
        if (json) {
            Map<String, @Nullable Object> fields = Json.fieldsOf(status);
            if (blackBox != null) {
                fields.put("blackBox", blackBox);
            }
            return Json.of(fields);
        }
        return Stream.of(blackBox, blackBox != null && status.state() == RecordingInfo.State.IDLE ? null : status)
                .filter(Objects::nonNull)
                .map(this::text)
                .collect(Collectors.joining("\n"));
    }

    private String text(RecordingInfo status) {
        return RecordingText.status(status, recorder::topics);
    }

    private RecordingInfo start(Path folder) {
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

    private RecordingInfo stop() throws InterruptedException {
        expectNoWords();
        RecordingInfo status = recorder.stop(STOP_TIMEOUT);
        if (status.state() == RecordingInfo.State.IDLE && recorder.blackBoxStatus() != null) {
            throw new RefusedException(
                    "only the black box is recording; it ends when 'record:' leaves the gateway file");
        }
        if (status.state() != RecordingInfo.State.STOPPED) {
            throw new RefusedException(text(status));
        }
        return status;
    }

    private void expectNoWords() {
        if (!words.isEmpty()) {
            throw new RefusedException("usage: sky:record " + USAGE);
        }
    }
}
