package org.skybridge.record.export;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.ToIntFunction;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Json;
import org.skybridge.internal.text.Table;
import org.skybridge.internal.text.Words;
import org.skybridge.record.bag.BagFolder;
import org.skybridge.record.bag.BagInfo;

/** {@code skybridge bag info}. It needs no service, so the launcher runs it by this class's name, without the framework. */
public record InfoCommand(Path scratch, Console console) implements ToIntFunction<List<String>> {
    /** Times before 2001 count from a boot. */
    private static final long EARLIEST_DATE_NS = 1_000_000_000_000_000_000L;

    public InfoCommand(Path scratch) {
        this(scratch, Console.ofProcess());
    }

    /** It does without the parser, whose loading would take longer than the work. */
    @Override
    public int applyAsInt(List<String> arguments) {
        List<String> names =
                arguments.stream().filter(word -> !word.equals("--json")).toList();
        if (names.isEmpty() || names.stream().anyMatch(name -> name.startsWith("-"))) {
            return console.misused("bag info takes files, and --json");
        }
        try {
            BagInfo info =
                    BagInfo.of(BagFolder.files(names.stream().map(Path::of).toList()), scratch);
            console.print(arguments.contains("--json") ? Json.of(info) + "\n" : text(info));
            return info.damage().isEmpty() ? 0 : console.fail(1, info.damage());
        } catch (IOException | InterruptedException e) {
            return console.fail(1, "cannot read " + String.join(" ", names) + ": " + UserFiles.reason(e));
        }
    }

    private static String text(BagInfo info) {
        Table topics = new Table("TOPIC", "TYPE", ">SAMPLES", ">HZ", "TO DEVICE");
        for (BagInfo.TopicCount topic : info.topics()) {
            String rate = topic.samples() > 1 && info.durationNs() > 0
                    ? Formats.decimal(topic.samples() * 1e9 / (double) info.durationNs())
                    : "";
            topics.add(topic.topic(), topic.type(), topic.samples(), rate, topic.toDevice() ? "yes" : "");
        }
        long samples =
                info.topics().stream().mapToLong(BagInfo.TopicCount::samples).sum();
        String start = info.startNs() < EARLIEST_DATE_NS
                ? Formats.duration(info.startNs()) + " after the clock started"
                : Instant.ofEpochMilli(info.startNs() / 1_000_000).toString();
        return "Format:    " + Words.printable(info.format()) + (info.cutShort() ? ", cut short" : "") + "\n"
                + "Size:      " + Formats.bytes((double) info.bytes()) + " in " + Words.count(info.files(), "file")
                + "\n"
                + (samples == 0
                        ? ""
                        : "Start:     " + start + "\nDuration:  " + Formats.duration(info.durationNs()) + "\n")
                + "Samples:   " + samples + "\n"
                + (info.missed().isEmpty() ? "" : "Missed:    " + Words.printable(Formats.pairs(info.missed())) + "\n")
                + "\n" + topics;
    }
}
