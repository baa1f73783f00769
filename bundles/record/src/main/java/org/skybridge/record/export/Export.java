package org.skybridge.record.export;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Json;
import org.skybridge.record.bag.Bag;
import org.skybridge.record.bag.BagOptions;
import org.skybridge.record.bag.Channel;
import org.skybridge.record.bag.Damage;
import org.skybridge.record.bag.Message;

/** Writes a recording's values as text, one sample at a time. */
final class Export {
    /** How much text waits for all the files of a folder together. */
    private static final int MAX_WAITING_CHARS = 4 << 20;

    private static final int MAX_FILE_NAME = 200;

    /** The suffix of a file is its format's name. */
    enum Format {
        CSV,
        JSONL;

        String suffix() {
            return "." + name().toLowerCase(Locale.ROOT);
        }
    }

    /** One table, or one stream of lines. */
    interface Output {
        void write(Message message, Map<String, Object> value) throws IOException;
    }

    private final Bag bag;
    private final BagOptions part;
    private final Format format;
    private final Map<Channel, Decoder> decoders;
    private final Map<String, Long> undecoded = new TreeMap<>();
    private String firstReason = "";
    private Damage damage = new Damage();
    private long written;

    Export(Bag bag, BagOptions part, Format format, Map<Channel, Decoder> decoders) {
        this.bag = bag;
        this.part = part;
        this.format = format;
        this.decoders = decoders;
    }

    long written() {
        return written;
    }

    /** What was left out, in sentences. */
    List<String> faults() {
        List<String> faults = new ArrayList<>();
        if (!undecoded.isEmpty()) {
            faults.add("samples that do not fit their definitions were left out: " + Formats.pairs(undecoded) + " ("
                    + firstReason + ")");
        }
        if (!damage.isEmpty()) {
            faults.add(damage.toString());
        }
        return faults;
    }

    void toStream(Writer out) throws IOException, InterruptedException {
        Output output = outputOn(out, decoders);
        run(channel -> output);
        out.flush();
    }

    /** One file for each topic. Returns how many. It writes none if any of them exists. */
    int toFolder(Path folder) throws IOException, InterruptedException {
        Map<String, Map<Channel, Decoder>> byTopic = new TreeMap<>();
        decoders.forEach((channel, decoder) -> byTopic.computeIfAbsent(channel.topic(), topic -> new LinkedHashMap<>())
                .put(channel, decoder));
        Map<Path, Map<Channel, Decoder>> byFile = new LinkedHashMap<>();
        Set<String> taken = new HashSet<>();
        byTopic.forEach(
                (topic, channels) -> byFile.put(folder.resolve(fileName(topic, taken) + format.suffix()), channels));
        for (Path file : byFile.keySet()) {
            if (Files.exists(file)) {
                throw new RefusedException(file + " exists, and is never overwritten");
            }
        }
        Files.createDirectories(folder);
        List<TopicFile> files = new ArrayList<>();
        Map<Channel, Output> outputs = new HashMap<>();
        for (Map.Entry<Path, Map<Channel, Decoder>> topic : byFile.entrySet()) {
            TopicFile file = new TopicFile(topic.getKey(), topic.getValue(), MAX_WAITING_CHARS / byFile.size());
            files.add(file);
            topic.getValue().keySet().forEach(channel -> outputs.put(channel, file));
        }
        run(channel -> Objects.requireNonNull(outputs.get(channel)));
        for (TopicFile file : files) {
            file.flush();
        }
        return files.size();
    }

    /** It is open only while text is appended, so that one pass through the recording serves any number of topics. */
    private final class TopicFile implements Output {
        private final Path path;
        private final int shareChars;
        private final StringWriter waiting = new StringWriter();
        private final Output output;

        TopicFile(Path path, Map<Channel, Decoder> channels, int shareChars) throws IOException {
            this.path = Files.createFile(path);
            this.shareChars = shareChars;
            output = outputOn(waiting, channels);
        }

        @Override
        public void write(Message message, Map<String, Object> value) throws IOException {
            output.write(message, value);
            if (waiting.getBuffer().length() > shareChars) {
                flush();
            }
        }

        void flush() throws IOException {
            Files.write(path, waiting.toString().getBytes(StandardCharsets.UTF_8), StandardOpenOption.APPEND);
            waiting.getBuffer().delete(0, Integer.MAX_VALUE).trimToSize();
        }
    }

    static Writer on(OutputStream stream) {
        return new BufferedWriter(new OutputStreamWriter(stream, StandardCharsets.UTF_8));
    }

    /** Names differ in more than their case, as a memory card's file system needs. */
    private static String fileName(String topic, Set<String> taken) {
        String plain = topic.replaceAll("[^A-Za-z0-9]", "_").replaceFirst("^_+", "");
        plain = plain.isEmpty() ? "topic" : plain.substring(0, Math.min(plain.length(), MAX_FILE_NAME));
        String name = plain;
        for (int number = 2; !taken.add(name.toLowerCase(Locale.ROOT)); number++) {
            name = plain + "-" + number;
        }
        return name;
    }

    private Output outputOn(Writer out, Map<Channel, Decoder> channels) throws IOException {
        if (format == Format.CSV) {
            return new CsvTable(out, channels);
        }
        return (message, value) -> {
            Map<String, Object> line = new LinkedHashMap<>();
            line.put("log_time", message.logNs());
            line.put("topic", message.channel().topic());
            if (!message.channel().source().isEmpty()) {
                line.put("source", message.channel().source());
            }
            line.put("value", value);
            Json.write(out, line);
            out.append('\n');
        };
    }

    private void run(Function<Channel, Output> outputs) throws IOException, InterruptedException {
        damage = bag.read(decoders.keySet(), part.startNs(), part.endNs(), (message, offsetNs) -> {
            Map<String, Object> value;
            try {
                value = Objects.requireNonNull(decoders.get(message.channel()))
                        .values()
                        .apply(message);
            } catch (RefusedException e) {
                firstReason = undecoded.isEmpty() ? String.valueOf(e.getMessage()) : firstReason;
                undecoded.merge(message.channel().topic(), 1L, Long::sum);
                return;
            }
            outputs.apply(message.channel()).write(message, value);
            written++;
        });
    }
}
