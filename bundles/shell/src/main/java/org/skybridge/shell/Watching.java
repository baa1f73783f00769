package org.skybridge.shell;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
import org.apache.felix.service.command.Parameter;
import org.skybridge.api.Words;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;

/** The commands that follow one topic. */
public final class Watching {
    private static final String TOPIC = "TOPIC: its name, from any source";

    /** One source's traffic in one period. */
    record Rate(String topic, String source, double hz, double bytesPerSecond, long longestGapNs) {}

    private static final class Meter {
        private long samples;
        private long bytes;
        private long lastNs;
        private long longestGapNs;

        void count(Sample sample, long missed) {
            samples += 1 + missed;
            bytes += (1 + missed) * sample.length();
            if (lastNs != 0 && missed == 0) {
                longestGapNs = Math.max(longestGapNs, sample.receivedNs() - lastNs);
            }
            lastNs = sample.receivedNs();
        }

        Rate take(TopicId id, double seconds) {
            Rate rate = new Rate(id.name(), Show.source(id), samples / seconds, bytes / seconds, longestGapNs);
            samples = 0;
            bytes = 0;
            longestGapNs = 0;
            return rate;
        }
    }

    private final Services services;

    Watching(Services services) {
        this.services = services;
    }

    @Descriptor("Print a topic's samples; in hex if its type is unknown")
    public void echo(
            CommandSession session,
            @Descriptor("N: end after this many samples") @Parameter(names = "-n", absentValue = "") String count,
            @Descriptor("print one JSON object for each")
                    @Parameter(names = "--json", presentValue = "true", absentValue = "false")
                    boolean json,
            @Descriptor(TOPIC) String topic) {
        Caller caller = Caller.of(session);
        long left = Caller.count(count);
        try (Tap tap = new Tap(services, "sky:echo", topic)) {
            while (left > 0) {
                int read = tap.read(left, (id, sample, missed) -> {
                    String type = tap.typeOf(id);
                    Echoed echoed = Echoed.of(id, type, services.type(type), sample, missed);
                    System.out.print(json ? Json.of(echoed) + "\n" : echoed.text());
                });
                left -= read;
                caller.doze(System.nanoTime() + (read == 0 ? Caller.SECOND_NS : 0));
            }
        }
    }

    @Descriptor("Print a topic's rate each second")
    public void hz(
            CommandSession session,
            @Descriptor("N: end after this many seconds") @Parameter(names = "-n", absentValue = "") String count,
            @Descriptor("print one JSON list each second")
                    @Parameter(names = "--json", presentValue = "true", absentValue = "false")
                    boolean json,
            @Descriptor(TOPIC) String topic) {
        Caller caller = Caller.of(session);
        long periods = Caller.count(count);
        Map<TopicId, Meter> meters = new LinkedHashMap<>();
        Tap.Reader counter = (id, sample, missed) ->
                meters.computeIfAbsent(id, unused -> new Meter()).count(sample, missed);
        try (Tap tap = new Tap(services, "sky:hz", topic)) {
            long startNs = System.nanoTime();
            for (long period = 0; period < periods; period++) {
                long endNs = startNs + Caller.SECOND_NS;
                while (endNs - System.nanoTime() > 0) {
                    caller.doze(tap.read(Long.MAX_VALUE, counter) == 0 ? endNs : System.nanoTime());
                }
                long nowNs = System.nanoTime();
                double seconds = (nowNs - startNs) / 1e9;
                startNs = nowNs;
                List<Rate> rates = new ArrayList<>();
                meters.forEach((id, meter) -> rates.add(meter.take(id, seconds)));
                if (!Listings.printedAsJson(json, rates)) {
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
            System.out.println(
                    Words.printable(topic + " from " + rate.source()) + ": " + Show.decimal(rate.hz()) + " Hz, "
                            + Show.bytes(rate.bytesPerSecond()) + "/s"
                            + (rate.longestGapNs() == 0 ? "" : ", longest gap " + Show.duration(rate.longestGapNs())));
        }
    }
}
