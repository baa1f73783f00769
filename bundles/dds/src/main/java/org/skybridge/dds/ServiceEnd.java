package org.skybridge.dds;

import java.util.Set;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;

/** The writer and the reader that make one server or one client. */
abstract class ServiceEnd implements Graph.Member, Reader.Listener {
    /** Reliable and volatile, as ROS 2's services are. */
    private static final Qos QOS = Qos.DEFAULT;

    final Shared shared;
    final Writer writer;
    final Reader reader;

    private final RosDomain domain;
    private final Letters letters;

    ServiceEnd(Shared shared, RosDomain domain, Service service, boolean serves, Mark mark) {
        this.shared = shared;
        this.domain = domain;
        Topic requests = new Topic(
                service.domain(),
                service.ddsRequestTopic(),
                service.requestType(),
                service.hashes().request(),
                QOS);
        Topic replies = new Topic(
                service.domain(),
                service.ddsReplyTopic(),
                service.replyType(),
                service.hashes().reply(),
                QOS);
        EndpointData writes = domain.describe(serves ? replies : requests, Rtps.KEYLESS_WRITER, Mark.NONE);
        EndpointData reads = domain.describe(serves ? requests : replies, Rtps.KEYLESS_READER, mark);
        String pair = UserData.ofPair(serves, writes.guid());
        letters = new Letters(shared);
        writer = new Writer(shared, writes.pairedBy(pair), letters, () -> {});
        reader = new Reader(shared, reads.pairedBy(pair), this);
    }

    /** Sends a sealed change to the one port where this reader is. */
    final void send(Change change, RemoteEndpoint to, long expiresNs) {
        change.addressee = to.outbox;
        change.expiresNs = expiresNs;
        letters.add(change);
        writer.send(change);
    }

    final void sweep() {
        letters.dropExpired();
    }

    @Override
    public final void nameNodes(Set<String> nodes) {
        domain.graph.name(writer.data(), nodes);
        domain.graph.name(reader.data(), nodes);
    }

    @Override
    public void close() {
        domain.remove(this);
        letters.close();
    }
}
