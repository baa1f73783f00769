package org.skybridge.dds;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;

/** A client of ours. It sends each request to one server, in that server's own convention. */
final class ServiceClient extends ServiceEnd implements CallNetwork.Client {
    private final Replies replies;
    private final ServerChoice choice;

    /** What rmw_cyclonedds's header knows this client by. */
    private final long id;

    /** The router bounds the calls, and says when it gives one up. */
    private final Map<Long, Long> callOfSequence = new HashMap<>();

    ServiceClient(Shared shared, RosDomain domain, Service service, Replies replies) {
        super(shared, domain, service, false, Mark.NONE);
        this.replies = replies;
        choice = new ServerChoice(writer.data().guid().entity());
        id = writer.data().guid().origin();
    }

    @Override
    public boolean offer(long call, Sample request, long expiresNs) {
        RemoteEndpoint server = choice.choose(writer.readers(), this::isReady, shared.link.nowNs());
        if (server == null) {
            return false;
        }
        long sequence = writer.history().last() + 1;
        Envelope envelope = Envelope.usesHeader(server)
                ? new Envelope.Header(id, sequence)
                : new Envelope.Related(new Identity(reader.data().guid(), Identity.UNKNOWN_SEQUENCE));
        Change change = envelope.seal(shared, request);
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
    public void onChange(RemoteEndpoint server, Change change, long receivedNs) {
        Sample reply = Envelope.open(shared.drops, server, change, receivedNs);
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
    private @Nullable Long answered(RemoteEndpoint server, Change reply) {
        if (Envelope.usesHeader(server)) {
            Envelope.Header header = Envelope.header(reply);
            return header.client() == id ? header.number() : null;
        }
        Identity related = reply.related;
        boolean ours = related != null
                && (related.guid().equals(reader.data().guid())
                        || related.guid().equals(writer.data().guid()));
        return related != null && ours ? related.sequence() : null;
    }
}
