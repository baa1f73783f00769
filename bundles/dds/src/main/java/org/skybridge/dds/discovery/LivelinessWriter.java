package org.skybridge.dds.discovery;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.skybridge.api.loop.Task;
import org.skybridge.api.topic.Timing;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.LocalEndpoint;
import org.skybridge.dds.transport.Outbox;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.writer.StatefulWriter;

/**
 * Renews the leases of the writers that have automatic liveliness (the Writer Liveliness Protocol). A lost message is
 * not repaired, since several follow within the lease.
 *
 * <pre>
 * participant's prefix | kind 00 00 00 01 | u32 0
 * </pre>
 */
final class LivelinessWriter {
    private static final int AUTOMATIC = 1;
    private static final int MESSAGE_BYTES = 20;
    private static final int MESSAGES_PER_LEASE = 4;

    private final SharedResources shared;
    private final ByteBuffer message = ByteBuffer.allocate(MESSAGE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final Set<StatefulWriter> writers = new LinkedHashSet<>();
    private final Task task;
    private final Guid self;
    private long sequence;

    LivelinessWriter(SharedResources shared, Guid self) {
        this.shared = shared;
        self.with(AUTOMATIC).put(message);
        task = shared.link.task("dds liveliness", this::renew);
        this.self = self;
        shared.inherited.take("liveliness", self, row -> sequence = row.nextLong());
    }

    void save(Snapshot to) {
        to.add("liveliness", self, sequence);
    }

    void add(LocalEndpoint endpoint) {
        Timing timing = endpoint.data().timing();
        if (endpoint instanceof StatefulWriter writer && timing.leaseNs() != 0 && !timing.manual()) {
            writers.add(writer);
            task.by(shared.link.nowNs() + timing.leaseNs() / MESSAGES_PER_LEASE);
        }
    }

    void remove(LocalEndpoint endpoint) {
        if (endpoint instanceof StatefulWriter writer) {
            writers.remove(writer);
        }
    }

    void close() {
        task.close();
    }

    private void renew() {
        long nowNs = shared.link.nowNs();
        Set<Outbox> outboxes = new HashSet<>();
        for (StatefulWriter writer : writers) {
            task.by(nowNs + writer.data().timing().leaseNs() / MESSAGES_PER_LEASE);
            writer.readers().forEach(reader -> outboxes.add(reader.participant.discoveryOutbox()));
        }
        sequence++;
        CacheChange change = new CacheChange()
                .reset(sequence, shared.link.wallNs(nowNs))
                .body(Rtps.CDR_LE, message, 0, MESSAGE_BYTES);
        for (Outbox outbox : outboxes) {
            outbox.data(Rtps.LIVELINESS_READER, Rtps.LIVELINESS_WRITER, change);
            outbox.heartbeat(Rtps.LIVELINESS_READER, Rtps.LIVELINESS_WRITER, sequence, sequence, false);
            outbox.flush();
        }
    }
}
