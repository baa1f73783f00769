package org.skybridge.shell.format;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Table;
import org.skybridge.internal.text.Words;

/** Turns successive snapshots into rates, and lays them out for a screen. */
public final class Dashboard {
    /** {@code load} is the busier direction's share of the line rate, or null where there is no such rate. */
    public record LinkRate(
            String name,
            String state,
            int sessions,
            double bytesInPerSecond,
            double bytesOutPerSecond,
            @Nullable Double load,
            String trend,
            Map<String, Long> drops) {}

    public record TopicRate(String name, String source, double hz, double bytesPerSecond, String trend) {}

    public record Frame(
            double loopLoad,
            double turnsPerSecond,
            long longestTurnNs,
            long stalls,
            List<LinkRate> links,
            List<TopicRate> topics) {
        /** At most {@code rows} lines of {@code columns} characters; 0 is no limit. */
        public List<String> lines(int columns, int rows) {
            List<String> lines = new ArrayList<>();
            lines.add("loop " + Formats.decimal(100 * loopLoad) + "% busy, " + Math.round(turnsPerSecond)
                    + " turns/s, longest turn " + Formats.duration(longestTurnNs) + ", " + stalls + " stalls; "
                    + topics.size() + " topics");
            lines.add("");
            Table table = new Table("LINK", ">SESSIONS", ">IN/s", ">OUT/s", ">LOAD", "TREND", "STATE");
            for (LinkRate link : links) {
                table.add(
                        link.name(),
                        link.sessions(),
                        Formats.bytes(link.bytesInPerSecond()),
                        Formats.bytes(link.bytesOutPerSecond()),
                        link.load() == null ? "" : Math.round(100 * link.load()) + "%",
                        link.trend(),
                        link.state());
            }
            table.toString().lines().forEach(lines::add);
            for (LinkRate link : links) {
                if (!link.drops().isEmpty()) {
                    lines.add(Words.printable(link.name() + " dropped " + Formats.pairs(link.drops())));
                }
            }
            lines.add("");
            Table busiest = new Table(">HZ", ">BYTES/s", "TREND", "TOPIC", "SOURCE");
            topics.stream()
                    .limit(rows == 0 ? Long.MAX_VALUE : rows)
                    .forEach(topic -> busiest.add(
                            Formats.decimal(topic.hz()),
                            Formats.bytes(topic.bytesPerSecond()),
                            topic.trend(),
                            topic.name(),
                            topic.source()));
            busiest.toString().lines().forEach(lines::add);
            return lines.stream()
                    .limit(rows == 0 ? Long.MAX_VALUE : rows)
                    .map(line -> columns > 0 && line.length() > columns ? line.substring(0, columns) : line)
                    .toList();
        }
    }

    private record Key(Object subject, String quantity) {}

    private Map<Key, RateHistory> earlier = Map.of();
    private Map<Key, RateHistory> trends = new HashMap<>();
    private double seconds;

    /** What is seen for the first time has a rate of 0. What is no longer seen is forgotten. */
    public Frame next(double elapsedSeconds, LoopInfo loop, List<LinkInfo> links, List<TopicInfo> topics) {
        seconds = elapsedSeconds;
        earlier = trends;
        trends = new HashMap<>();
        List<LinkRate> linkRates = new ArrayList<>();
        for (LinkInfo link : links) {
            double in = trend(link.name(), "in", link.bytesIn()).rate();
            double out = trend(link.name(), "out", link.bytesOut()).rate();
            String bars =
                    trend(link.name(), "both", link.bytesIn() + link.bytesOut()).sparkline();
            Double load = link.bytesPerSecond() == 0 ? null : Math.max(in, out) / link.bytesPerSecond();
            linkRates.add(new LinkRate(link.name(), link.status(), link.sessions(), in, out, load, bars, link.drops()));
        }
        List<TopicRate> topicRates = new ArrayList<>();
        for (TopicInfo topic : topics) {
            RateHistory samples = trend(topic.id(), "samples", topic.generation());
            double bytes = trend(topic.id(), "bytes", topic.bytes()).rate();
            topicRates.add(
                    new TopicRate(topic.id().name(), topic.id().source(), samples.rate(), bytes, samples.sparkline()));
        }
        // Ranked coarsely, so that topics of one rate do not change places each second.
        topicRates.sort(Comparator.comparingLong((TopicRate topic) -> -Math.round(2 * Math.log1p(topic.hz())))
                .thenComparing(TopicRate::name)
                .thenComparing(TopicRate::source));
        return new Frame(
                trend("", "busy", loop.busyNs()).rate() / 1e9,
                trend("", "turns", loop.turns()).rate(),
                loop.longestTurnNs(),
                loop.stalls(),
                linkRates,
                topicRates);
    }

    private RateHistory trend(Object subject, String quantity, long total) {
        Key key = new Key(subject, quantity);
        RateHistory trend = earlier.get(key);
        if (trend == null) {
            trend = new RateHistory(total);
        } else {
            trend.advance(total, seconds);
        }
        trends.put(key, trend);
        return trend;
    }
}
