package org.skybridge.record;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Words;
import org.skybridge.api.plan.TopicPattern;

/** The words of {@code sky:record}. */
final class RecordCommand {
    static final String USAGE = "start FILE [TOPIC...] | stop | status [--json]";

    private static final Duration STOP_PATIENCE = Duration.ofSeconds(30);

    private final Recorder recorder;

    RecordCommand(Recorder recorder) {
        this.recorder = recorder;
    }

    /** A relative file name counts from the folder. */
    String run(Path folder, List<String> given) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(given);
        boolean json = words.removeIf("--json"::equals);
        if (words.contains("--help")) {
            return "usage: sky:record " + USAGE;
        }
        for (String word : words) {
            if (word.startsWith("-")) {
                throw new RefusedException(Words.unknown("option", word, List.of("--json", "--help")));
            }
        }
        String action = words.isEmpty() ? "status" : words.remove(0);
        Status status = switch (action) {
            case "start" -> start(folder, words);
            case "stop" -> stop(words);
            case "status" -> {
                expectNothing(words);
                yield recorder.status();
            }
            default -> throw new RefusedException(Words.unknown("action", action, List.of("start", "stop", "status")));
        };
        return json ? status.json() : status.text();
    }

    private Status start(Path folder, List<String> words) {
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

    private Status stop(List<String> words) throws InterruptedException {
        expectNothing(words);
        Status status = recorder.stop(STOP_PATIENCE);
        if (status.state() != Status.State.STOPPED) {
            throw new RefusedException(status.text());
        }
        return status;
    }

    private static void expectNothing(List<String> words) {
        if (!words.isEmpty()) {
            throw new RefusedException("usage: sky:record " + USAGE);
        }
    }
}
