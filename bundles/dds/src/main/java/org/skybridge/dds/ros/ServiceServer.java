package org.skybridge.dds.ros;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.BatchedTask;
import org.skybridge.dds.context.Findings;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.SampleIdentity;
import org.skybridge.internal.text.Words;

/** A server of ours. It answers each client in that client's own convention. */
final class ServiceServer extends ServiceEndpoints {
    private static final int MAX_HELD = 256;

    /** For a client's reply reader to be discovered, and then for the reply to be acknowledged. */
    private static final long REPLY_TIMEOUT_NS = 5 * Rtps.SECOND_NS;

    /** Where a reply is to go. */
    private record Address(RemoteEndpoint requester, CallCorrelation correlation) {
        boolean isReadBy(RemoteEndpoint reader) {
            if (correlation instanceof CallCorrelation.Related related
                    && related.identity().guid().isReader()) {
                return reader.data.guid().equals(related.identity().guid());
            }
            return reader.isPairedWith(requester);
        }
    }

    private record HeldReply(Address address, CacheChange change, long untilNs) {}

    private final String name;
    private final Requests requests;
    private final List<HeldReply> held = new ArrayList<>(0);
    private final BatchedTask.Item retry = new BatchedTask.Item() {
        @Override
        protected long runIfDue(long nowNs) {
            held.removeIf(reply -> trySend(reply) || (nowNs >= reply.untilNs() && drop(reply)));
            return held.isEmpty() ? BatchedTask.NEVER : nowNs;
        }
    };
    private boolean closed;

    ServiceServer(SharedResources shared, RosDomain domain, Service service, Mark mark, Requests requests) {
        super(shared, domain, service, true, mark);
        this.requests = requests;
        name = Words.printable(service.name());
    }

    @Override
    public void onChange(RemoteEndpoint requester, CacheChange change, long receivedNs) {
        Sample request = CallCorrelation.unwrap(shared.drops, requester, change, receivedNs);
        if (request != null) {
            Address address = new Address(requester, correlation(requester, change));
            requests.call(request, reply -> onReply(address, reply));
        } else if (!change.ended) {
            onLoss(DropReason.UNREADABLE, 1);
        }
    }

    @Override
    public void onLoss(DropReason reason, long changes) {
        shared.findings.seen(new Findings.Problem(
                "requests_lost",
                name,
                "requests for " + name + " were dropped because " + reason.cause(),
                reason.remedy()));
    }

    @Override
    public boolean isUrgent() {
        return true;
    }

    private static CallCorrelation correlation(RemoteEndpoint requester, CacheChange request) {
        if (CallCorrelation.usesHeader(requester)) {
            return CallCorrelation.header(request);
        }
        SampleIdentity named = request.related;
        boolean namesReader = named != null && named.guid().isReader();
        Guid guid = named != null && namesReader ? named.guid() : requester.data.guid();
        return new CallCorrelation.Related(new SampleIdentity(guid, request.sequence));
    }

    private void onReply(Address address, Sample reply) {
        CacheChange change = closed ? null : address.correlation().wrap(shared, reply);
        if (change == null) {
            return;
        }
        HeldReply waiting = new HeldReply(address, change, shared.link.nowNs() + REPLY_TIMEOUT_NS);
        if (!trySend(waiting)) {
            if (held.size() == MAX_HELD) {
                drop(held.remove(0));
            }
            held.add(waiting);
            shared.waiting.add(retry);
        }
    }

    /** A volatile reader is owed nothing from before its match, so a reply must not be numbered until then. */
    private boolean trySend(HeldReply reply) {
        for (RemoteEndpoint candidate : writer.readers()) {
            if (reply.address().isReadBy(candidate)) {
                send(reply.change(), candidate, shared.link.nowNs() + REPLY_TIMEOUT_NS);
                return true;
            }
        }
        return false;
    }

    private boolean drop(HeldReply reply) {
        shared.drops.noReplyReader.increment();
        shared.histories.release(reply.change().buffer);
        return true;
    }

    @Override
    public void close() {
        closed = true;
        held.removeIf(this::drop);
        super.close();
    }
}
