package org.skybridge.record.capture;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.McapWriter;
import org.skybridge.record.mcap.QosProfiles;

/** One file of a recording. It writes each block as a chunk, after the channels that it needs, and marks the topics that went to a device. */
final class RecordingFile {
    private static final long ROUTE_CHECK_NS = TimeUnit.SECONDS.toNanos(1);

    /** Listing routes is work for the loop, so a gateway with many is asked less often. */
    private static final long ROUTE_CHECK_PER_ROUTE_NS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final McapWriter.Schema BYTES = new McapWriter.Schema(Mcap.BYTES_TYPE, "ros2msg", "uint8[] data\n");

    /** Which definition a topic has can change, as when its firmware has been asked. It then gets a new channel. */
    private static final long LAYOUT_CHECK_NS = TimeUnit.SECONDS.toNanos(5);

    private record Defined(int number, String hash, long checkDueNs) {}

    final Path path;
    final McapWriter writer;

    /** What turns a reading of the loop's clock into the file's time. */
    final long wallOffsetNs;

    private final GatewayView gateway;
    private final Set<String> undefined;
    private final Map<Track.Key, Defined> channels = new HashMap<>();
    private final RosTopicNames names = new RosTopicNames();
    private final Set<String> unmarked = new HashSet<>();
    private final Set<String> marked = new HashSet<>();
    private long routeCheckDueNs = System.nanoTime();
    private long syncedBytes;
    private int channelCount;

    /** Owns the writer, whose header has been written. It adds the types that have no definition to {@code undefined}. */
    RecordingFile(Path path, McapWriter writer, long wallOffsetNs, GatewayView gateway, Set<String> undefined) {
        this.path = path;
        this.writer = writer;
        this.wallOffsetNs = wallOffsetNs;
        this.gateway = gateway;
        this.undefined = undefined;
    }

    /** Starts a file that must not exist. Its lock tells another gateway that it is not cut short. It leaves none if it fails. */
    static McapWriter create(Path path) throws IOException {
        FileChannel channel = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        McapWriter writer = null;
        try {
            channel.tryLock();
            writer = new McapWriter(channel, path);
            writer.header();
            return writer;
        } catch (IOException e) {
            (writer != null ? writer : channel).close();
            Files.delete(path);
            throw e;
        }
    }

    boolean hasChannelsFor(BlockQueue.Block block) {
        return channelCount + block.tracks.size() <= Mcap.MAX_ID;
    }

    /** Changes the block as it goes. Samples for which no channel number is left are left out. */
    void write(BlockQueue.Block block) throws IOException {
        int known = unmarked.size();
        int[] ids = new int[block.tracks.size()];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = channelOf(block.tracks.get(i));
        }
        // The mark goes before the samples, so that no cut of the file has commands without it.
        if (unmarked.size() > known || System.nanoTime() - routeCheckDueNs >= 0) {
            markCommands();
        }
        ByteBuffer records = block.records;
        int kept = 0;
        for (int at = 0, next; at < records.limit(); at = next) {
            next = Mcap.next(records, at);
            int id = ids[Mcap.channel(records, at)];
            if (id != 0) {
                long wallNs = records.getLong(at + Mcap.LOG_TIME_AT) + wallOffsetNs;
                records.putShort(at + Mcap.CHANNEL_AT, (short) id);
                records.putLong(at + Mcap.LOG_TIME_AT, wallNs).putLong(at + Mcap.PUBLISH_TIME_AT, wallNs);
                if (kept != at) {
                    records.put(kept, records, at, next - at);
                }
                kept += next - at;
            }
        }
        if (kept > 0) {
            writer.chunk(records.limit(kept));
        }
    }

    void sync() throws IOException {
        if (syncedBytes != writer.bytes()) {
            writer.sync();
            syncedBytes = writer.bytes();
        }
    }

    /** Ends and closes the file, as far as the disk allows. */
    void finish(Map<String, Long> missed) throws IOException {
        try (writer) {
            try {
                markCommands();
                Map<String, String> counts = new HashMap<>();
                missed.forEach((reason, count) -> counts.put(reason, count.toString()));
                writer.metadata(Mcap.MISSED, counts);
            } finally {
                writer.finish();
            }
        }
    }

    private void markCommands() throws IOException {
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
            if (toDevice && unmarked.contains(route.topic())) {
                found.putIfAbsent(route.topic(), route.to());
            }
        }
        if (!found.isEmpty()) {
            writer.metadata(Mcap.TO_DEVICE, found);
            marked.addAll(found.keySet());
            unmarked.removeAll(found.keySet());
        }
    }

    /** Writes the channel and its schema if they are new. It is 0 when MCAP's numbers are used up. */
    private int channelOf(Track track) throws IOException {
        Defined known = channels.get(track.key);
        long nowNs = System.nanoTime();
        if (channelCount == Mcap.MAX_ID || (known != null && nowNs - known.checkDueNs < 0)) {
            return known == null ? 0 : known.number;
        }
        MessageType type = track.key.opaque() ? null : gateway.type(track.key.id(), track.key.type(), track.bytes);
        // The answer is null too while the definitions' bundle is updated, so a definition is never given up for none.
        Defined defined = known != null && (type == null || type.hash().equals(known.hash))
                ? new Defined(known.number, known.hash, nowNs + LAYOUT_CHECK_NS)
                : new Defined(define(track.key, type), type == null ? "" : type.hash(), nowNs + LAYOUT_CHECK_NS);
        channels.put(track.key, defined);
        return defined.number;
    }

    private int define(Track.Key track, @Nullable MessageType type) throws IOException {
        TopicId id = track.id();
        // The gateway's writers always offer reliable, so what subscribed to the live topic matches the played one.
        Qos offered = new Qos(true, track.qos().durable(), track.qos().depth());
        Map<String, String> details = new HashMap<>(Map.of(
                QosProfiles.KEY, QosProfiles.format(offered),
                Mcap.LINK, id.link(),
                Mcap.DEVICE, id.device(),
                Mcap.DOMAIN, Integer.toString(id.domain()),
                Mcap.INSTANCE, Integer.toString(id.instance())));
        McapWriter.Schema schema = track.opaque() ? BYTES : schemaOf(track, type, details);
        if (track.opaque() && !track.type().isEmpty()) {
            details.put("skybridge.type", track.type());
        }
        String name = names.of(id.name(), schema.name());
        if (!name.equals(id.name())) {
            details.put(Mcap.TOPIC, id.name());
        }
        writer.channel(channelCount + 1, name, schema, details);
        if (!marked.contains(id.name())) {
            unmarked.add(id.name());
        }
        return ++channelCount;
    }

    /** It is never null, since {@code ros2 bag} refuses a file in which any channel has no schema. */
    private McapWriter.Schema schemaOf(Track.Key track, @Nullable MessageType type, Map<String, String> details) {
        if (type != null) {
            undefined.remove(track.type());
            details.put("topic_type_hash", type.hash());
            return new McapWriter.Schema(track.type(), "ros2msg", type.definition());
        }
        if (!track.type().isEmpty() && undefined.size() < Mcap.MAX_ID) {
            undefined.add(track.type());
        }
        return new McapWriter.Schema(track.type(), "", "");
    }
}
