package org.skybridge.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.record.mcap.ChunkQueue;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.McapWriter;
import org.skybridge.record.mcap.QosProfiles;

/** Writes each queued block as a chunk, after the channels and schemas that it needs. It also marks the topics that went to a device. */
final class ChunkWriter {
    private static final long ROUTE_CHECK_NS = TimeUnit.SECONDS.toNanos(1);

    /** Listing routes is work for the loop, so a gateway with many is asked less often. */
    private static final long ROUTE_CHECK_PER_ROUTE_NS = TimeUnit.MILLISECONDS.toNanos(2);

    private final McapWriter writer;
    private final ChannelTable channels;
    private final GatewayView gateway;
    private final Set<String> unmarked = new HashSet<>();
    private final Set<String> marked = new HashSet<>();
    private final Set<String> undefined = ConcurrentHashMap.newKeySet();
    private long routeCheckDueNs = System.nanoTime();

    ChunkWriter(McapWriter writer, ChannelTable channels, GatewayView gateway) {
        this.writer = writer;
        this.channels = channels;
        this.gateway = gateway;
    }

    void write(ByteBuffer records) throws IOException {
        boolean newTopic = false;
        for (int at = 0; at < records.limit(); at = ChunkQueue.next(records, at)) {
            int channel = ChunkQueue.channel(records, at);
            if (!writer.hasChannel(channel)) {
                newTopic |= define(channel);
            }
        }
        // The mark goes before the samples, so that no cut of the file has commands without it.
        if (newTopic || System.nanoTime() - routeCheckDueNs >= 0) {
            markCommands();
        }
        writer.chunk(records);
    }

    void markCommands() throws IOException {
        if (unmarked.isEmpty()) {
            return;
        }
        List<RouteInfo> routes = gateway.routes();
        Set<String> deviceLinks = gateway.deviceLinks();
        routeCheckDueNs = System.nanoTime() + Math.max(ROUTE_CHECK_NS, routes.size() * ROUTE_CHECK_PER_ROUTE_NS);
        Map<String, String> found = new HashMap<>();
        for (RouteInfo route : routes) {
            String link = route.toLink();
            boolean toDevice = !link.equals(TopicId.LOCAL) && (route.endsAtDevice() || deviceLinks.contains(link));
            if (toDevice && unmarked.remove(route.topic())) {
                found.put(route.topic(), route.to());
            }
        }
        if (!found.isEmpty()) {
            writer.metadata(Mcap.TO_DEVICE, found);
            marked.addAll(found.keySet());
        }
    }

    /** The types that were recorded with no definition. Any thread. */
    List<String> undefined() {
        return undefined.stream().sorted().toList();
    }

    /** Writes a channel and its schema, and returns whether the channel's topic is new to the file. */
    private boolean define(int channel) throws IOException {
        ChannelTable.Track track = channels.of(channel);
        TopicId id = track.id();
        boolean cdr = ChannelTable.isCdr(channel);
        MessageType type = cdr ? gateway.type(track.type()) : null;
        Map<String, String> details = new HashMap<>(Map.of(
                QosProfiles.KEY,
                QosProfiles.format(track.qos()),
                "skybridge.link",
                id.link(),
                "skybridge.device",
                id.device(),
                "skybridge.domain",
                Integer.toString(id.domain()),
                "skybridge.instance",
                Integer.toString(id.instance())));
        // ros2 bag refuses a file in which any channel has no schema.
        McapWriter.Schema schema = new McapWriter.Schema(track.type(), "", "");
        if (type != null) {
            schema = new McapWriter.Schema(type.name(), "ros2msg", type.definition());
            details.put("topic_type_hash", type.hash());
        } else if (!track.type().isEmpty()) {
            undefined.add(track.type());
        }
        writer.channel(channel, id.name(), cdr ? Mcap.CDR : "application/octet-stream", schema, details);
        return !marked.contains(id.name()) && unmarked.add(id.name());
    }
}
