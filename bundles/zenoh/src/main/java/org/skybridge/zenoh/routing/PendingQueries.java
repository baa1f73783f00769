package org.skybridge.zenoh.routing;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One session's part in unfinished queries. */
final class PendingQueries {
    /** Unfinished queries to one session, a power of two. */
    private static final int MAX_PENDING = 4096;

    private static final int FIRST_SLOTS = 16;

    /** How many queries of its own the session has open. */
    int asked;

    private final int idMask;
    private int count;
    private int lastId;

    /** By the low bits of the id that this session was given. They are reused, so that a query allocates nothing. */
    private QueryTable.@Nullable Request[] slots = new QueryTable.Request[0];

    /** The upper half of the ids is left to the session's pings. */
    PendingQueries(int requestMask) {
        this.idMask = requestMask >> 1;
    }

    boolean wasEverAsked() {
        return slots.length > 0;
    }

    /** Gives a query an id for this session. Returns null if too many wait. */
    QueryTable.@Nullable Request add(QueryTable.Query query, QueryTable table) {
        if (count == slots.length && !grow()) {
            return null;
        }
        QueryTable.Request request;
        do {
            lastId = (lastId + 1) & idMask;
            request = slots[lastId % slots.length];
        } while (request != null && request.query != null);
        if (request == null) {
            request = table.new Request();
            slots[lastId % slots.length] = request;
        }
        request.id = lastId;
        request.query = query;
        count++;
        return request;
    }

    private boolean grow() {
        int larger = Math.max(FIRST_SLOTS, 2 * slots.length);
        if (larger > Math.min(MAX_PENDING, idMask + 1)) {
            return false;
        }
        QueryTable.@Nullable Request[] full = slots;
        slots = new QueryTable.Request[larger];
        for (QueryTable.Request request : full) {
            slots[Objects.requireNonNull(request).id % larger] = request;
        }
        return true;
    }

    QueryTable.@Nullable Request find(long id) {
        QueryTable.Request request = count == 0 ? null : slots[(int) (id % slots.length)];
        return request != null && request.query != null && request.id == id ? request : null;
    }

    /** Frees the request's id, and returns its query. */
    QueryTable.Query remove(QueryTable.Request request) {
        QueryTable.Query query = Objects.requireNonNull(request.query);
        request.query = null;
        count--;
        return query;
    }

    /** A copy. */
    List<QueryTable.Request> open() {
        return count == 0
                ? List.of()
                : Arrays.stream(slots)
                        .filter(request -> request != null && request.query != null)
                        .toList();
    }
}
