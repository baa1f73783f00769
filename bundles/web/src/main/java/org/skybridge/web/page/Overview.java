package org.skybridge.web.page;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.health.Finding;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.internal.core.Doctor;
import org.skybridge.internal.support.NetworkRepeats;
import org.skybridge.web.channel.Channel;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.channel.Survey;

/** The messages that describe the gateway to the page. They carry totals, from which the page works out rates. */
final class Overview {
    private static final int MAX_KINDS = 64;
    private static final int SHOWN_OF_A_KIND = 3;
    private static final int MAX_SESSIONS = 200;

    private record TopicRow(int id, String name, String type, boolean defined, List<String> sources) {}

    private record DeviceRow(String link, String id, String name, String address, long silentMs, long samples) {}

    private record FindingKind(List<Finding> shown, int count) {
        FindingKind(List<Finding> all) {
            this(all.stream().limit(SHOWN_OF_A_KIND).toList(), all.size());
        }
    }

    private Overview() {}

    /** It changes only with the table's version. */
    static Map<String, Object> topics(ChannelTable table) {
        List<TopicRow> rows = new ArrayList<>();
        for (Channel channel : table.all()) {
            List<String> sources = channel.sources().isEmpty()
                    ? channel.offeredBy()
                    : channel.sources().stream()
                            .map(node -> NetworkRepeats.sourceOf(node.id()).source())
                            .distinct()
                            .toList();
            boolean defined = channel.layout != null || table.gateway().frameType(channel.type) != null;
            rows.add(new TopicRow(channel.id, channel.name, channel.type, defined, sources));
        }
        return Map.of("op", "topics", "topics", rows, "leftOut", table.leftOut());
    }

    static Map<String, Object> state(ChannelTable table, Survey.Condition condition, long nowMs, long skipped) {
        Map<Integer, Long> byChannel = new HashMap<>();
        Map<List<String>, Long> byDevice = new HashMap<>();
        for (Channel channel : table.all()) {
            byChannel.put(channel.id, channel.samples());
            for (TopicInfo node : channel.sources()) {
                byDevice.merge(List.of(node.id().link(), node.id().device()), node.generation(), Long::sum);
            }
        }
        List<DeviceRow> devices = condition.sessions().stream()
                .limit(MAX_SESSIONS)
                .map(session -> new DeviceRow(
                        session.link(),
                        session.id(),
                        session.name(),
                        session.address(),
                        session.silentNs() / 1_000_000,
                        byDevice.getOrDefault(List.of(session.link(), session.id()), 0L)))
                .toList();
        return Map.of(
                "op",
                "state",
                "linksMs",
                condition.takenNs() / 1_000_000,
                "nowMs",
                nowMs,
                "samples",
                byChannel,
                "links",
                condition.links(),
                "devices",
                devices,
                "findings",
                Doctor.byKind(condition.findings()).stream()
                        .limit(MAX_KINDS)
                        .map(FindingKind::new)
                        .toList(),
                "allFindings",
                condition.findings().size(),
                "recordings",
                condition.recordings(),
                "skipped",
                skipped);
    }
}
