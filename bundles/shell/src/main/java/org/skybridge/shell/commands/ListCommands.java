package org.skybridge.shell.commands;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Json;
import org.skybridge.internal.text.Table;
import org.skybridge.internal.text.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that print one snapshot. */
public final class ListCommands {
    static final String AS_JSON = "print JSON";

    private static final String PATTERNS = "only the topics that match, with * and **";

    /** A topic node. {@code ageNs} is that of its newest sample, or null. */
    record TopicRow(
            String name,
            String link,
            String device,
            int domain,
            int instance,
            String type,
            @Nullable Qos qos,
            boolean advertised,
            long samples,
            long bytes,
            @Nullable Long ageNs,
            long refused,
            long missed,
            List<String> readers) {}

    private final Services services;

    ListCommands(Services services) {
        this.services = services;
    }

    @Command(name = "links", description = "List the links, what they wait for, and their drops")
    public void links(@Option(names = "--json", description = AS_JSON) boolean json) {
        List<LinkInfo> links = services.links().links();
        if (printedAsJson(json, links)) {
            return;
        }
        Table table = new Table("LINK", "PROTOCOL", "AT", "STATE", ">SESSIONS", ">FRAMES IN", ">FRAMES OUT", "DROPS");
        for (LinkInfo link : links) {
            table.add(
                    link.name(),
                    link.protocol(),
                    link.at(),
                    link.status(),
                    link.sessions(),
                    link.framesIn(),
                    link.framesOut(),
                    Formats.pairs(link.drops()));
        }
        System.out.print(table);
        for (LinkInfo link : links) {
            if (!link.planned().isEmpty()) {
                System.out.println(
                        Words.printable(link.name() + " differs from its file, which says " + link.planned()));
            }
        }
    }

    @Command(name = "sessions", description = "List the devices and the remote participants")
    public void sessions(@Option(names = "--json", description = AS_JSON) boolean json) {
        List<SessionInfo> sessions = services.links().sessions();
        if (printedAsJson(json, sessions)) {
            return;
        }
        Table table = new Table("LINK", "ID", "NAME", "ADDRESS", ">AGE", ">SILENT", ">WRITERS", ">READERS", "DETAILS");
        for (SessionInfo session : sessions) {
            table.add(
                    session.link(),
                    session.id(),
                    session.name(),
                    session.address(),
                    Formats.duration(session.ageNs()),
                    Formats.duration(session.silentNs()),
                    session.writers(),
                    session.readers(),
                    Formats.pairs(session.details()));
        }
        System.out.print(table);
    }

    @Command(name = "topics", description = "List the topic nodes")
    public void topics(
            @Option(names = "--json", description = AS_JSON) boolean json,
            @Parameters(paramLabel = "PATTERN", arity = "0..*", description = PATTERNS) @Nullable
                    List<String> patterns) {
        Predicate<String> wanted = anyOf(patterns);
        List<TopicInfo> topics = services.registry().topics().stream()
                .filter(topic -> wanted.test(topic.id().name()))
                .sorted(Comparator.comparing((TopicInfo topic) -> topic.id().name())
                        .thenComparing(topic -> topic.id().source()))
                .toList();
        long nowNs = services.loop().clockNs();
        if (json) {
            System.out.println(
                    Json.of(topics.stream().map(topic -> row(topic, nowNs)).toList()));
            return;
        }
        Table table = new Table("TOPIC", "SOURCE", "TYPE", "QOS", ">SAMPLES", ">AGE", ">READERS", "NOTES");
        for (TopicInfo topic : topics) {
            TopicRow row = row(topic, nowNs);
            String notes = (row.advertised() ? "" : "not advertised ")
                    + (row.refused() == 0 ? "" : "refused=" + row.refused() + " ")
                    + (row.missed() == 0 ? "" : "missed=" + row.missed());
            table.add(
                    row.name(),
                    topic.id().source(),
                    row.type(),
                    row.qos() == null ? "" : describe(row.qos()),
                    row.samples(),
                    row.ageNs() == null ? "" : Formats.duration(row.ageNs()),
                    row.readers().size(),
                    notes.strip());
        }
        System.out.print(table);
    }

    @Command(name = "routes", description = "List the live routes, with what they forwarded and dropped")
    public void routes(
            @Option(names = "--json", description = AS_JSON) boolean json,
            @Parameters(paramLabel = "PATTERN", arity = "0..*", description = PATTERNS) @Nullable
                    List<String> patterns) {
        Predicate<String> wanted = anyOf(patterns);
        List<RouteInfo> routes = services.router().routes().stream()
                .filter(route -> wanted.test(route.topic()) || wanted.test(route.as()))
                .sorted(Comparator.comparing(RouteInfo::topic)
                        .thenComparing(RouteInfo::from)
                        .thenComparing(RouteInfo::to))
                .toList();
        if (printedAsJson(json, routes)) {
            return;
        }
        Table table = new Table("TOPIC", "FROM", "TO", "AS", "QOS", ">FORWARDED", ">QUEUED", "RULE", "DROPS");
        for (RouteInfo route : routes) {
            table.add(
                    route.topic(),
                    route.from(),
                    route.to(),
                    route.as().equals(route.topic()) ? "" : route.as(),
                    describe(route.qos()),
                    route.forwarded(),
                    route.queued(),
                    route.rule(),
                    Formats.pairs(route.drops()));
        }
        System.out.print(table);
    }

    @Command(name = "loop", description = "Show where the loop's time goes")
    public void loop(@Option(names = "--json", description = AS_JSON) boolean json) {
        LoopInfo loop = services.loop().info();
        if (printedAsJson(json, loop)) {
            return;
        }
        System.out.println(loop.turns() + " turns, busy for " + Formats.duration(loop.busyNs()) + ", longest turn "
                + Formats.duration(loop.longestTurnNs()) + ", " + loop.stalls() + " stalls; buffers "
                + Formats.bytes((double) loop.bufferBytes()) + " of " + Formats.bytes((double) loop.bufferLimit()));
        Table table = new Table("WORK", ">RUNS", ">BUSY", ">LONGEST", ">OVERRUNS", ">FAULTS", "LAST FAULT");
        loop.work().stream()
                .sorted(Comparator.comparingLong(LoopInfo.Work::busyNs).reversed())
                .forEach(work -> table.add(
                        work.name(),
                        work.runs(),
                        Formats.duration(work.busyNs()),
                        Formats.duration(work.longestNs()),
                        work.overruns(),
                        work.faults(),
                        work.lastFault()));
        System.out.print(table);
    }

    static boolean printedAsJson(boolean json, Object value) {
        if (json) {
            System.out.println(Json.of(value));
        }
        return json;
    }

    static Predicate<String> anyOf(@Nullable List<String> patterns) {
        List<TopicPattern> parsed = Stream.ofNullable(patterns)
                .flatMap(List::stream)
                .map(TopicPattern::parse)
                .toList();
        return name -> parsed.isEmpty() || parsed.stream().anyMatch(pattern -> pattern.matches(name));
    }

    private static TopicRow row(TopicInfo topic, long nowNs) {
        TopicId id = topic.id();
        TopicSpec spec = topic.spec();
        return new TopicRow(
                id.name(),
                id.link(),
                id.device(),
                id.domain(),
                id.instance(),
                spec == null ? "" : spec.type(),
                spec == null ? null : spec.qos(),
                topic.advertised(),
                topic.generation(),
                topic.bytes(),
                topic.lastNs() == 0 ? null : Math.max(0, nowNs - topic.lastNs()),
                topic.refused(),
                topic.missed(),
                topic.readers());
    }

    private static String describe(Qos qos) {
        return (qos.reliable() ? "reliable" : "best-effort") + (qos.durable() ? ",durable," : ",") + qos.depth();
    }
}
