package org.skybridge.dds.ros;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.BatchedTask;
import org.skybridge.dds.context.Findings;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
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

    /** Where a reply is to go: the request's writer, what pairs that with a reader, and the request's own marks. */
    private record Address(Guid requester, String pair, CallCorrelation correlation) {
        boolean isReadBy(RemoteEndpoint reader) {
            if (correlation instanceof CallCorrelation.Related related
                    && related.identity().guid().isReader()) {
                return reader.data.guid().equals(related.identity().guid());
            }
            return reader.data.guid().hasPrefixOf(requester)
                    && reader.data.pair().equals(pair);
        }

        Object save() {
            if (correlation instanceof CallCorrelation.Header header) {
                return Snapshot.pack(requester, pair, true, header.client(), header.number());
            }
            SampleIdentity identity = ((CallCorrelation.Related) correlation).identity();
            return Snapshot.pack(requester, pair, false, identity.guid(), identity.sequence());
        }

        static Address restore(Object saved) {
            Snapshot.Row row = Snapshot.unpack(saved);
            return new Address(
                    row.nextGuid(),
                    row.nextString(),
                    row.nextBoolean()
                            ? new CallCorrelation.Header(row.nextLong(), row.nextLong())
                            : new CallCorrelation.Related(new SampleIdentity(row.nextGuid(), row.nextLong())));
        }
    }

    private final class Requester implements CallNetwork.ReturnAddress {
        private final Address address;

        Requester(Address address) {
            this.address = address;
        }

        @Override
        public void onReply(Sample reply) {
            CacheChange change = closed ? null : address.correlation().wrap(shared, reply);
            if (change != null) {
                sendOrHold(new HeldReply(address, change, shared.link.nowNs() + REPLY_TIMEOUT_NS));
            }
        }

        @Override
        public Object save() {
            return address.save();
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
        shared.inherited.takeAll("held reply", writer.data().guid(), row -> {
            Address address = Address.restore(row.next(Object.class));
            CacheChange change = CallHistory.charged(shared, row.nextChange());
            if (change != null) {
                sendOrHold(new HeldReply(address, change, row.nextLong()));
            }
        });
    }

    Caller resume(Object address) {
        return new Requester(Address.restore(address));
    }

    @Override
    void save(Snapshot to) {
        super.save(to);
        for (HeldReply reply : held) {
            to.add("held reply", writer.data().guid(), reply.address().save(), reply.change(), reply.untilNs());
            shared.histories.release(reply.change().buffer);
        }
        held.clear();
    }

    @Override
    public void onChange(RemoteEndpoint requester, CacheChange change, long receivedNs) {
        Sample request = CallCorrelation.unwrap(shared.drops, requester, change, receivedNs);
        if (request != null) {
            Address address = new Address(requester.data.guid(), requester.data.pair(), correlation(requester, change));
            requests.call(request, new Requester(address));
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

    private void sendOrHold(HeldReply waiting) {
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
