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
import org.skybridge.api.route.RouteInfo;
import org.skybridge.api.types.MessageType;

/** Turns the spool's blocks into a file: channels, their schemas, chunks, and which topics went to a device. */
final class Scribe {
    private static final long LOOK_PERIOD_NS = TimeUnit.SECONDS.toNanos(1);

    /** Listing routes is work for the loop, so a gateway with many is asked less often. */
    private static final long LOOK_PERIOD_PER_ROUTE_NS = TimeUnit.MILLISECONDS.toNanos(2);

    private final McapWriter writer;
    private final Tracks tracks;
    private final Surroundings gateway;
    private final Set<String> unmarked = new HashSet<>();
    private final Set<String> marked = new HashSet<>();
    private final Set<String> undefined = ConcurrentHashMap.newKeySet();
    private long lookDueNs = System.nanoTime();

    Scribe(McapWriter writer, Tracks tracks, Surroundings gateway) {
        this.writer = writer;
        this.tracks = tracks;
        this.gateway = gateway;
    }

    void write(ByteBuffer records) throws IOException {
        boolean newTopic = false;
        for (int at = 0; at < records.limit(); at = Spool.next(records, at)) {
            int channel = Spool.channel(records, at);
            if (!writer.hasChannel(channel)) {
                newTopic |= define(channel);
            }
        }
        // The mark goes before the samples, so that no cut of the file has commands without it.
        if (newTopic || System.nanoTime() - lookDueNs >= 0) {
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
        lookDueNs = System.nanoTime() + Math.max(LOOK_PERIOD_NS, routes.size() * LOOK_PERIOD_PER_ROUTE_NS);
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

    /** Whether its topic is new to the file. */
    private boolean define(int channel) throws IOException {
        Tracks.Track track = tracks.of(channel);
        TopicId id = track.id();
        boolean cdr = Tracks.isCdr(channel);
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
