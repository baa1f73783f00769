package org.skybridge.zenoh.routing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.session.Traffic;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Query;

/** The requests that one session has been sent and has not ended. They are reused, so that a query allocates nothing. */
public final class PendingRequests {
    private static final int MAX_PENDING = 4096;

    /** A query as the session was asked it. If the request is dropped on its way, the session's answer is an error. */
    public final class Request implements DropReport {
        int id;
        private @Nullable Query query;
        private long expiresNs;
        private DropReport drops = (reason, messages) -> {};

        Query query() {
            return Objects.requireNonNull(query);
        }

        /** Sends the message that {@link QueryTable#startRequest} began. */
        public void send(boolean isCommand, long expiresNs, DropReport drops) {
            this.expiresNs = expiresNs;
            this.drops = drops;
            if (expiresNs <= face.context.link().nowNs()) {
                dropped(DropReason.TOO_OLD, 1);
            } else {
                Traffic traffic = isCommand ? Traffic.COMMAND : Traffic.CALL;
                face.sender.send(traffic, query().key, query().qos, true, expiresNs, this);
            }
        }

        @Override
        public void dropped(DropReason reason, long messages) {
            drops.dropped(reason, messages);
            // The message may be that of an earlier query, which has ended while it waited.
            boolean isExpiry = reason == DropReason.TOO_OLD || reason == DropReason.LINE_STOPPED;
            if (query != null && (!isExpiry || expiresNs <= face.context.link().nowNs())) {
                query.fail(reason.cause());
                finish();
            }
        }

        void finish() {
            Query finished = query();
            query = null;
            open.remove(this);
            spare.add(this);
            finished.close();
        }
    }

    private final Face face;

    /** The upper half of the ids is left to the session's pings. */
    private final int idMask;

    /** Oldest first, which is mostly the order of the answers. */
    private final List<Request> open = new ArrayList<>();

    private final Queue<Request> spare = new ArrayDeque<>();
    private int lastId;

    PendingRequests(Face face) {
        this.face = face;
        this.idMask = face.session.agreed().requestMask() >> 1;
    }

    /** Holds a query, and gives it an id for this session. Returns null if too many wait. */
    @Nullable
    Request add(Query query) {
        if (open.size() >= Math.min(MAX_PENDING, idMask + 1)) {
            return null;
        }
        do {
            lastId = (lastId + 1) & idMask;
        } while (find(lastId) != null);
        Request request = spare.isEmpty() ? new Request() : spare.remove();
        request.id = lastId;
        request.query = query.hold();
        open.add(request);
        return request;
    }

    @Nullable
    Request find(long id) {
        for (int i = 0; i < open.size(); i++) {
            if (open.get(i).id == id) {
                return open.get(i);
            }
        }
        return null;
    }

    void finishIf(Predicate<Query> isOver) {
        for (Request request : List.copyOf(open)) {
            if (request.query != null && isOver.test(request.query)) {
                request.finish();
            }
        }
    }
}
