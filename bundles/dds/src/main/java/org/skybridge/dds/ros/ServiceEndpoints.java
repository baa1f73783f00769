package org.skybridge.dds.ros;

import java.util.Set;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.reader.StatefulReader;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.UserData;
import org.skybridge.dds.writer.StatefulWriter;

/** The writer and the reader that make one server or one client. */
abstract class ServiceEndpoints implements GraphPublisher.Member, StatefulReader.Listener {
    /** Reliable and volatile, as ROS 2's services are. */
    private static final Qos QOS = Qos.DEFAULT;

    final SharedResources shared;
    final StatefulWriter writer;
    final StatefulReader reader;

    private final RosDomain domain;
    private final CallHistory history;

    ServiceEndpoints(SharedResources shared, RosDomain domain, Service service, boolean serves, Mark mark) {
        this.shared = shared;
        this.domain = domain;
        Topic requests = new Topic(
                service.domain(),
                service.ddsRequestTopic(),
                service.requestType(),
                service.hashes().request(),
                QOS,
                service.hashes().match());
        Topic replies = new Topic(
                service.domain(),
                service.ddsReplyTopic(),
                service.replyType(),
                service.hashes().reply(),
                QOS,
                service.hashes().match());
        EndpointData writes = domain.describe(serves ? replies : requests, Rtps.KEYLESS_WRITER, Mark.NONE);
        EndpointData reads = domain.describe(serves ? requests : replies, Rtps.KEYLESS_READER, mark);
        String pair = UserData.ofPair(serves, writes.guid());
        history = new CallHistory(shared);
        history.restore(shared.inherited, writes.guid());
        writer = new StatefulWriter(shared, writes.pairedBy(pair), history, () -> {});
        reader = new StatefulReader(shared, reads.pairedBy(pair), this);
    }

    /** Sends a wrapped change to the one port where this reader is. */
    final void send(CacheChange change, RemoteEndpoint to, long expiresNs) {
        change.addressee = to.outbox;
        change.expiresNs = expiresNs;
        history.add(change);
        writer.send(change);
    }

    void save(Snapshot to) {
        writer.save(to);
        reader.save(to);
        history.save(to, writer.data().guid());
    }

    final void sweep() {
        history.dropExpired();
    }

    @Override
    public final void nameNodes(Set<String> nodes) {
        domain.graph.name(writer.data(), nodes);
        domain.graph.name(reader.data(), nodes);
    }

    @Override
    public void close() {
        domain.remove(this);
        history.close();
    }
}
