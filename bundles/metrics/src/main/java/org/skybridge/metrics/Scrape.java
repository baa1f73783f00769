package org.skybridge.metrics;

import static org.skybridge.metrics.Exposition.labels;

import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Map;
import org.skybridge.api.health.Finding;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.RouteInfo;

/** Turns the services' snapshots into series, off the loop. */
final class Scrape {
    private static final double NS_PER_SECOND = 1e9;

    private final Exposition out = new Exposition();

    private Scrape() {}

    static Exposition of(GatewayServices sources) {
        Scrape scrape = new Scrape();
        if (sources.links() != null) {
            sources.links().links().forEach(scrape::link);
            sources.links().sessions().forEach(scrape::session);
            sources.links().findings().forEach(scrape::finding);
        }
        if (sources.router() != null) {
            sources.router().routes().forEach(scrape::route);
        }
        if (sources.registry() != null) {
            sources.registry().topics().forEach(scrape::topic);
        }
        if (sources.loop() != null) {
            scrape.loop(sources.loop().info());
        }
        scrape.process();
        return scrape.out;
    }

    private void link(LinkInfo link) {
        Labels name = labels("link", link.name());
        out.add(
                Metric.LINK_UP,
                labels("link", link.name(), "protocol", link.protocol()),
                GatewayServices.isUp(link) ? 1 : 0);
        out.add(Metric.LINK_SESSIONS, name, link.sessions());
        out.add(Metric.LINK_PACE_BYTES_PER_SECOND, name, (double) link.bytesPerSecond());
        Labels received = name.add("direction", "in");
        Labels sent = name.add("direction", "out");
        count(Metric.LINK_FRAMES_TOTAL, received, link.framesIn());
        count(Metric.LINK_FRAMES_TOTAL, sent, link.framesOut());
        count(Metric.LINK_BYTES_TOTAL, received, link.bytesIn());
        count(Metric.LINK_BYTES_TOTAL, sent, link.bytesOut());
        drops(Metric.LINK_DROPS_TOTAL, name, link.drops());
    }

    private void session(SessionInfo session) {
        Labels labels = labels("link", session.link(), "session", session.id(), "name", session.name());
        out.add(Metric.SESSION_SILENT_SECONDS, labels, session.silentNs() / NS_PER_SECOND);
    }

    private void finding(Finding finding) {
        out.add(Metric.FINDINGS, labels("link", finding.link(), "code", finding.code()), 1);
    }

    private void route(RouteInfo route) {
        Labels labels = labels("from", route.from(), "topic", route.topic(), "to", route.to(), "as", route.as());
        count(Metric.ROUTE_FORWARDED_TOTAL, labels, route.forwarded());
        out.add(Metric.ROUTE_QUEUED_SAMPLES, labels, route.queued());
        drops(Metric.ROUTE_DROPS_TOTAL, labels, route.drops());
    }

    private void topic(TopicInfo topic) {
        TopicId id = topic.id();
        // Not "instance": Prometheus gives that label to the target.
        Labels labels = labels("link", id.link(), "device", id.device(), "topic", id.name())
                .add("domain", Integer.toString(id.domain()))
                .add("index", Integer.toString(id.instance()));
        count(Metric.TOPIC_SAMPLES_TOTAL, labels, topic.generation());
        count(Metric.TOPIC_BYTES_TOTAL, labels, topic.bytes());
        count(Metric.TOPIC_REFUSED_TOTAL, labels, topic.refused());
        count(Metric.TOPIC_MISSED_TOTAL, labels, topic.missed());
    }

    private void loop(LoopInfo loop) {
        count(Metric.LOOP_TURNS_TOTAL, Labels.EMPTY, loop.turns());
        count(Metric.LOOP_STALLS_TOTAL, Labels.EMPTY, loop.stalls());
        out.add(Metric.LOOP_BUSY_SECONDS_TOTAL, loop.busyNs() / NS_PER_SECOND);
        out.add(Metric.LOOP_LONGEST_TURN_SECONDS, loop.longestTurnNs() / NS_PER_SECOND);
        out.add(Metric.BUFFER_BYTES, (double) loop.bufferBytes());
        out.add(Metric.BUFFER_LIMIT_BYTES, (double) loop.bufferLimit());
        for (LoopInfo.Work work : loop.work()) {
            Labels labels = labels("work", work.name());
            count(Metric.WORK_RUNS_TOTAL, labels, work.runs());
            count(Metric.WORK_OVERRUNS_TOTAL, labels, work.overruns());
            count(Metric.WORK_FAULTS_TOTAL, labels, work.faults());
            out.add(Metric.WORK_BUSY_SECONDS_TOTAL, labels, work.busyNs() / NS_PER_SECOND);
        }
    }

    private void process() {
        Runtime runtime = Runtime.getRuntime();
        out.add(Metric.HEAP_BYTES, (double) (runtime.totalMemory() - runtime.freeMemory()));
        ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .ifPresent(cpu -> out.add(Metric.CPU_SECONDS_TOTAL, cpu.toNanos() / NS_PER_SECOND));
    }

    private void drops(Metric metric, Labels labels, Map<String, Long> byReason) {
        byReason.forEach((reason, dropped) -> count(metric, labels.merge(labels("reason", reason)), dropped));
    }

    private void count(Metric metric, Labels labels, long total) {
        out.add(metric, labels, (double) total);
    }
}
