package org.skybridge.record.bag;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.types.Types;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Words;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The part of the command line that {@code bag export} and {@code replay} share. picocli fills it in. */
public final class BagOptions {
    private static final double MAX_SECONDS = 1e9;

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "An .mcap, .db3 or .ulg file, or a folder of them.")
    public List<Path> paths = new ArrayList<>();

    @Option(
            names = "--topics",
            paramLabel = "TOPIC",
            split = ",",
            arity = "1..*",
            description = "Only these topics; quote patterns.")
    public List<String> topics = new ArrayList<>();

    @Option(names = "--start", paramLabel = "SECONDS", description = "Begin this far into the recording.")
    double startSeconds;

    @Option(names = "--end", paramLabel = "SECONDS", description = "End this far into the recording.")
    double endSeconds = MAX_SECONDS;

    @Option(names = "--types", paramLabel = "DIR", description = "A folder with definitions that the recording lacks.")
    List<Path> typeFolders = new ArrayList<>();

    public void check() {
        if (!(startSeconds >= 0 && startSeconds <= endSeconds && endSeconds <= MAX_SECONDS)) {
            throw new RefusedException(
                    "--start and --end are seconds into the recording, and the end is not before the start");
        }
        topics.forEach(TopicPattern::parse);
    }

    public long startNs() {
        return Math.round(startSeconds * 1e9);
    }

    public long endNs() {
        return endSeconds == MAX_SECONDS ? Long.MAX_VALUE : Math.round(endSeconds * 1e9);
    }

    /** Refused if the part that is asked for lies after the recording's end. */
    public Bag open(Path scratch) throws IOException, InterruptedException {
        Bag bag = Bag.open(BagFolder.files(paths), scratch);
        if (startNs() > bag.durationNs()) {
            bag.close();
            throw new RefusedException("it lasts only " + Formats.duration(bag.durationNs()));
        }
        return bag;
    }

    /** Reads {@code --types} and {@code AMENT_PREFIX_PATH}. Only bad definitions in the former are the user's business. */
    public void loadTypes(Types types, PrintStream err) {
        List<String> problems = types.load(typeFolders);
        if (!typeFolders.isEmpty()) {
            problems.forEach(problem -> err.println(Words.printable(problem)));
        }
    }

    public String name() {
        return paths.stream().map(String::valueOf).collect(Collectors.joining(" "));
    }
}
