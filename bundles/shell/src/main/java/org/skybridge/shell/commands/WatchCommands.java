package org.skybridge.shell.commands;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Json;
import org.skybridge.internal.text.Words;
import org.skybridge.shell.format.ConstantNames;
import org.skybridge.shell.format.EchoedSample;
import org.skybridge.shell.format.FieldPaths;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that follow one topic. */
public final class WatchCommands {
    private static final String TOPIC = "its name, from any source";

    /** One source's traffic in one period. */
    record Rate(String topic, String source, double hz, double bytesPerSecond, long longestGapNs) {}

    /** Counts on the publisher's thread, and is read on the command's. */
    private static final class Meter implements TopicFollower.Receiver {
        private long samples;
        private long bytes;
        private long lastNs;
        private long longestGapNs;

        @Override
        public synchronized void onSample(Sample sample, long missed) {
            samples += 1 + missed;
            bytes += (1 + missed) * sample.length();
            if (lastNs != 0 && missed == 0) {
                longestGapNs = Math.max(longestGapNs, sample.receivedNs() - lastNs);
            }
            lastNs = sample.receivedNs();
        }

        synchronized boolean hasCounted() {
            return lastNs != 0;
        }

        synchronized Rate take(TopicId id, double seconds) {
            Rate rate = new Rate(id.name(), id.source(), samples / seconds, bytes / seconds, longestGapNs);
            samples = 0;
            bytes = 0;
            longestGapNs = 0;
            return rate;
        }
    }

    private final Services services;
    private final ShellClient caller;

    WatchCommands(Services services, ShellClient caller) {
        this.caller = caller;
        this.services = services;
    }

    @Command(name = "echo", description = "Print a topic's samples; in hex if its type is unknown")
    public void echo(
            @Option(names = "-n", paramLabel = "N", defaultValue = "", description = "end after this many samples")
                    String count,
            @Option(
                            names = "--field",
                            paramLabel = "FIELD",
                            split = ",",
                            description = "print only these, such as pose.position.x,q[0]")
                    @Nullable
                    List<String> fields,
            @Option(names = "--json", description = "print one JSON object for each") boolean json,
            @Parameters(paramLabel = "TOPIC", description = TOPIC) String topic) {
        long left = ShellClient.count(count);
        FieldPaths paths = new FieldPaths(Objects.requireNonNullElse(fields, List.of()));
        ConstantNames constants = new ConstantNames();
        EchoQueue queue = new EchoQueue();
        try (TopicWatch watch = new TopicWatch(services, "sky:echo", topic, queue)) {
            while (left > 0) {
                watch.keepFollowing();
                EchoQueue.Entry next = queue.poll();
                if (next != null) {
                    MessageType layout = services.layoutOf(
                            next.id(), next.type(), next.sample().length());
                    EchoedSample echoed = EchoedSample.of(next.id(), next.type(), layout, next.sample(), next.missed());
                    if (layout == null && services.type(next.type()) != null) {
                        echoed = echoed.because(
                                "the known definition is of another release; add the device's to 'types:'");
                    }
                    echoed = (json ? echoed : echoed.labelled(layout, constants)).only(paths);
                    System.out.print(json ? Json.of(echoed) + "\n" : paths.isEmpty() ? echoed.text() : echoed.line());
                    left--;
                }
                caller.pause(System.nanoTime() + (next == null ? ShellClient.SECOND_NS : 0));
            }
        }
    }

    @Command(name = "hz", description = "Print a topic's rate each second")
    public void hz(
            @Option(names = "-n", paramLabel = "N", defaultValue = "", description = "end after this many seconds")
                    String count,
            @Option(names = "--json", description = "print one JSON list each second") boolean json,
            @Parameters(paramLabel = "TOPIC", description = TOPIC) String topic) {
        long periods = ShellClient.count(count);
        Map<TopicId, Meter> meters = new ConcurrentSkipListMap<>(Comparator.comparing(TopicId::source));
        try (TopicWatch watch = new TopicWatch(
                services, "sky:hz", topic, (id, spec) -> meters.computeIfAbsent(id, unused -> new Meter()))) {
            long startNs = System.nanoTime();
            for (long period = 0; period < periods; period++) {
                long endNs = startNs + ShellClient.SECOND_NS;
                while (endNs - System.nanoTime() > 0) {
                    watch.keepFollowing();
                    caller.pause(endNs);
                }
                long nowNs = System.nanoTime();
                double seconds = (nowNs - startNs) / 1e9;
                startNs = nowNs;
                List<Rate> rates = meters.entrySet().stream()
                        .filter(node -> node.getValue().hasCounted())
                        .map(node -> node.getValue().take(node.getKey(), seconds))
                        .toList();
                if (!ListCommands.printedAsJson(json, rates)) {
                    print(topic, rates);
                }
            }
        }
    }

    private static void print(String topic, List<Rate> rates) {
        if (rates.isEmpty()) {
            System.out.println(Words.printable(topic) + ": no samples");
        }
        for (Rate rate : rates) {
            System.out.println(Words.printable(topic + " from " + rate.source()) + ": " + Formats.decimal(rate.hz())
                    + " Hz, "
                    + Formats.bytes(rate.bytesPerSecond()) + "/s"
                    + (rate.longestGapNs() == 0 ? "" : ", longest gap " + Formats.duration(rate.longestGapNs())));
        }
    }
}
