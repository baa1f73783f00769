package org.skybridge.dds.ros;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.context.BatchedTask;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.participant.Participant;
import org.skybridge.dds.remote.LocalEndpoint;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.writer.StatefulWriter;
import org.skybridge.dds.writer.TopicHistory;

/**
 * Tells ROS 2 which nodes a participant's endpoints belong to, on {@code ros_discovery_info}.
 *
 * <pre>
 * participant gid | u32 n, n x { string namespace | string name | u32 r, r x reader gid | u32 w, w x writer gid }
 * </pre>
 *
 * <p>A gid has 24 bytes up to Humble and 16 from Iron on, under one type name, and the short form crashes Humble. So the
 * one announced writer has a history in each form, and serves each reader from the one that it expects.
 */
public final class GraphPublisher extends BatchedTask.Item implements LocalEndpoint, Handle {
    /** What the router has opened, and may give to nodes. */
    public interface Member extends Handle {
        void nameNodes(Set<String> nodes);
    }

    static final String TOPIC = EndpointData.GRAPH_TOPIC;
    static final String TYPE = "rmw_dds_common/msg/ParticipantEntitiesInfo";

    /** Its key is above those that other endpoints get. */
    private static final int WRITER = 0xffffff00 | Rtps.KEYLESS_WRITER;

    private static final int SHORT_GID_BYTES = 16;
    private static final int LONG_GID_BYTES = 24;

    private record Form(int gidBytes, TopicHistory history, StatefulWriter writer) {}

    private final SharedResources shared;
    private final Participant participant;

    private final Map<Guid, Set<String>> nodesOf = new HashMap<>();

    /** The nodes that are listed whether they have endpoints or not, and how often each was asked for. */
    private final Map<String, Integer> shown = new HashMap<>();

    /** Empty until there is a node. */
    private List<Form> forms = List.of();

    private boolean closed;

    GraphPublisher(SharedResources shared, Participant participant) {
        this.shared = shared;
        this.participant = participant;
        shared.inherited.take("graph", participant.guid, row -> {
            open();
            // The inherited sample may name an endpoint that has closed since.
            shared.waiting.add(this);
        });
    }

    private void open() {
        Topic topic = new Topic(participant.domain, TOPIC, TYPE, new Qos(true, true, 1));
        EndpointData data = EndpointData.of(participant.guid.with(WRITER), topic, Mark.NONE);
        forms = List.of(form(data, SHORT_GID_BYTES), form(data, LONG_GID_BYTES));
        participant.open(this);
    }

    void save(Snapshot to) {
        if (!forms.isEmpty()) {
            to.add("graph", participant.guid);
        }
        for (Form form : forms) {
            form.writer().save(to);
            form.history().save(to, List.of(participant.guid, form.gidBytes()));
        }
    }

    void name(EndpointData endpoint, Set<String> nodes) {
        Set<String> before = nodes.isEmpty() ? nodesOf.remove(endpoint.guid()) : nodesOf.put(endpoint.guid(), nodes);
        if (!nodes.equals(before == null ? Set.of() : before)) {
            shared.waiting.add(this);
        }
    }

    Handle show(String node) {
        shown.merge(node, 1, Integer::sum);
        shared.waiting.add(this);
        return Handle.once(() -> {
            shown.computeIfPresent(node, (unused, count) -> count == 1 ? null : count - 1);
            if (!closed) {
                shared.waiting.add(this);
            }
        });
    }

    boolean showsNodes() {
        return !shown.isEmpty();
    }

    /** One sample holds the whole state, so the changes of a few turns go out together. */
    @Override
    protected long runIfDue(long nowNs) {
        if (closed) {
            return BatchedTask.NEVER;
        }
        if (forms.isEmpty()) {
            open();
        }
        Map<String, List<Guid>> nodes = new TreeMap<>();
        shown.keySet().forEach(name -> nodes.put(name, new ArrayList<>()));
        new TreeMap<>(nodesOf)
                .forEach((guid, names) -> names.forEach(name ->
                        nodes.computeIfAbsent(name, unused -> new ArrayList<>()).add(guid)));
        for (Form form : forms) {
            ByteBuffer body = encode(nodes, form.gidBytes());
            CacheChange change = new CacheChange()
                    .reset(form.history().last() + 1, shared.link.wallNs(nowNs))
                    .body(Rtps.CDR_LE, body, 0, body.position());
            if (!form.history().add(change, nowNs)) {
                shared.drops.noMemory.increment();
            }
            form.writer().send(change);
        }
        return BatchedTask.NEVER;
    }

    private Form form(EndpointData data, int gidBytes) {
        TopicHistory history = new TopicHistory(shared.link.buffers(), shared.histories, 1);
        history.restore(shared.inherited, List.of(participant.guid, gidBytes), shared.link.nowNs());
        return new Form(gidBytes, history, new StatefulWriter(shared, data, history, () -> {}));
    }

    private ByteBuffer encode(Map<String, List<Guid>> nodes, int gidBytes) {
        int bytes = gidBytes + Integer.BYTES;
        for (Map.Entry<String, List<Guid>> node : nodes.entrySet()) {
            // Four counts, and the slash, ends and padding of two strings.
            bytes += 32 + node.getKey().length() + gidBytes * node.getValue().size();
        }
        ByteBuffer out = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        putGid(out, participant.guid, gidBytes);
        out.putInt(nodes.size());
        nodes.forEach((name, endpoints) -> {
            int slash = name.lastIndexOf('/');
            putString(out, name.substring(0, Math.max(1, slash)));
            putString(out, name.substring(slash + 1));
            putGids(out, endpoints.stream().filter(Guid::isReader).toList(), gidBytes);
            putGids(out, endpoints.stream().filter(guid -> !guid.isReader()).toList(), gidBytes);
        });
        return out;
    }

    private static void putString(ByteBuffer out, String text) {
        out.putInt(text.length() + 1).put(text.getBytes(StandardCharsets.US_ASCII));
        out.position(Rtps.align(out.position() + 1));
    }

    private static void putGids(ByteBuffer out, List<Guid> guids, int gidBytes) {
        out.putInt(guids.size());
        guids.forEach(guid -> putGid(out, guid, gidBytes));
    }

    private static void putGid(ByteBuffer out, Guid guid, int gidBytes) {
        guid.put(out);
        out.position(out.position() + gidBytes - SHORT_GID_BYTES);
    }

    /**
     * Type hashes came with Iron, as did the short gid. A ROS 2 participant names its enclave. Any other, such as
     * zenoh-bridge-ros2dds, goes by its own ROS_DISTRO, so ours is the best guess. The long form harms no reader.
     */
    private int gidBytesOf(RemoteEndpoint reader) {
        boolean isShort = !reader.data.hash().isEmpty()
                || (shared.environment.isIronOrLater()
                        && !reader.participant.data.facts().containsKey("enclave"));
        return isShort ? SHORT_GID_BYTES : LONG_GID_BYTES;
    }

    @Override
    public EndpointData data() {
        return forms.get(0).writer().data();
    }

    @Override
    public void match(RemoteEndpoint remote) {
        forms.stream()
                .filter(form -> form.gidBytes() == gidBytesOf(remote))
                .forEach(form -> form.writer().match(remote));
    }

    @Override
    public void unmatch(RemoteEndpoint remote) {
        forms.forEach(form -> form.writer().unmatch(remote));
    }

    void releaseIdleMemory() {
        forms.forEach(form -> form.history().releaseIdleMemory());
    }

    @Override
    public void close() {
        closed = true;
        forms.forEach(form -> form.history().close());
    }
}
