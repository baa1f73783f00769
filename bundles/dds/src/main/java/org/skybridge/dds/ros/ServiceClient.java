package org.skybridge.dds.ros;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.SampleIdentity;

/** A client of ours. It sends each request to one server, in that server's own convention. */
final class ServiceClient extends ServiceEndpoints implements CallNetwork.Client {
    private final Replies replies;
    private final ServerChoice choice;

    /** What rmw_cyclonedds's header knows this client by. */
    private final long id;

    /** The router bounds the calls, and says when it gives one up. */
    private final Map<Long, Long> callOfSequence = new HashMap<>();

    ServiceClient(SharedResources shared, RosDomain domain, Service service, Replies replies) {
        super(shared, domain, service, false, Mark.NONE);
        this.replies = replies;
        choice = new ServerChoice(writer.data().guid().entity());
        id = writer.data().guid().origin();
        shared.inherited.takeAll(
                "awaited reply", writer.data().guid(), row -> callOfSequence.put(row.nextLong(), row.nextLong()));
    }

    @Override
    void save(Snapshot to) {
        super.save(to);
        callOfSequence.forEach(
                (sequence, call) -> to.add("awaited reply", writer.data().guid(), sequence, call));
    }

    @Override
    public boolean offer(long call, Sample request, long expiresNs) {
        RemoteEndpoint server = choice.choose(writer.readers(), this::isReady, shared.link.nowNs());
        if (server == null) {
            return false;
        }
        long sequence = writer.history().last() + 1;
        CallCorrelation correlation = CallCorrelation.usesHeader(server)
                ? new CallCorrelation.Header(id, sequence)
                : new CallCorrelation.Related(
                        new SampleIdentity(reader.data().guid(), SampleIdentity.UNKNOWN_SEQUENCE));
        CacheChange change = correlation.wrap(shared, request);
        if (change != null) {
            callOfSequence.put(sequence, call);
            send(change, server, expiresNs);
        }
        return true;
    }

    /** Whether the server's reply writer knows our reader: if not, it would soon give the reply up. */
    private boolean isReady(RemoteEndpoint server) {
        return reader.writers().stream().anyMatch(proxy -> proxy.writer.isPairedWith(server) && proxy.hasHeardWriter());
    }

    @Override
    public void abandon(long call) {
        callOfSequence.values().remove(call);
    }

    /** Every client of a service is sent all its replies, so those for others are no loss. */
    @Override
    public void onChange(RemoteEndpoint server, CacheChange change, long receivedNs) {
        Sample reply = CallCorrelation.unwrap(shared.drops, server, change, receivedNs);
        Long sequence = reply == null ? null : answered(server, change);
        if (reply == null || sequence == null) {
            return;
        }
        Long call = callOfSequence.remove(sequence);
        if (call != null) {
            replies.reply(call, reply);
        } else {
            shared.drops.lateReply.increment();
        }
    }

    /** The number of the request that a reply is for; null if that is not one of ours. */
    private @Nullable Long answered(RemoteEndpoint server, CacheChange reply) {
        if (CallCorrelation.usesHeader(server)) {
            CallCorrelation.Header header = CallCorrelation.header(reply);
            return header.client() == id ? header.number() : null;
        }
        SampleIdentity related = reply.related;
        boolean ours = related != null
                && (related.guid().equals(reader.data().guid())
                        || related.guid().equals(writer.data().guid()));
        return related != null && ours ? related.sequence() : null;
    }
}
