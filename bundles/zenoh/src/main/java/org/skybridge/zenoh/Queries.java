package org.skybridge.zenoh;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Task;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireWriter;

/** Takes each query to its queryables under new ids, brings the replies back, and ends it exactly once. */
final class Queries {
    /** Unfinished queries from one session. */
    static final int MAX_ASKED = 1024;

    static final long DEFAULT_TIMEOUT_MS = 10_000;

    /** Unfinished queries to one session, a power of two. */
    private static final int MAX_PENDING = 4096;

    /** rmw_zenoh waits for ever, as the result of an action may take. */
    private static final long LONGEST_TIMEOUT_MS = TimeUnit.DAYS.toMillis(365);

    /** A Request's extensions. It is reused. */
    static final class Terms {
        long qos;
        long target;
        long budget;
        long timeoutMs;

        Terms reset() {
            qos = Broker.DEFAULT_QOS;
            target = Wire.BEST_MATCHING;
            budget = 0;
            timeoutMs = DEFAULT_TIMEOUT_MS;
            return this;
        }
    }

    /** One session's part in unfinished queries. */
    static final class Pending {
        private final int idMask;
        private int asked;
        private int count;
        private int lastId;
        /** By the low bits of the id that this session was given. */
        private @Nullable Query[] slots = new Query[0];

        private int[] ids = new int[0];

        Pending(int idMask) {
            this.idMask = idMask;
        }

        /** The new id, or -1 if too many wait. */
        private int add(Query query) {
            if (slots.length == 0) {
                slots = new Query[Math.min(MAX_PENDING, idMask + 1)];
                ids = new int[slots.length];
            }
            if (count == slots.length) {
                return -1;
            }
            do {
                lastId = (lastId + 1) & idMask;
            } while (slots[lastId % slots.length] != null);
            slots[lastId % slots.length] = query;
            ids[lastId % slots.length] = lastId;
            count++;
            return lastId;
        }

        private int slotOf(long id) {
            int slot = count == 0 ? -1 : (int) (id % slots.length);
            return slot >= 0 && slots[slot] != null && ids[slot] == id ? slot : -1;
        }
    }

    /** It is reused. */
    private static final class Query {
        /** Null if the gateway asked, or the session is gone. */
        @Nullable
        Face asker;

        Declaration.@Nullable Local local;
        long id;
        long deadlineNs;
        int unanswered;
    }

    /** Keeps a query open for one of the gateway's queryables. Close it once. */
    final class Promise implements Handle {
        final Face asker;
        final long id;
        private final Query query;

        private Promise(Query query, Face asker) {
            this.query = query;
            this.asker = asker;
            this.id = query.id;
            query.unanswered++;
        }

        @Override
        public void close() {
            settle(query);
        }
    }

    private final Node node;
    private final Message message;
    private final Declarations declarations;
    private final BiPredicate<Face, KeyExpr> isRefusedVehicle;
    private final Task timer;
    private final ArrayDeque<Query> spare = new ArrayDeque<>();
    /** The sessions that have ever been asked. */
    private final List<Face> answerers = new ArrayList<>();

    Queries(Node node, Declarations declarations, BiPredicate<Face, KeyExpr> isRefusedVehicle) {
        this.isRefusedVehicle = isRefusedVehicle;
        this.node = node;
        this.message = node.message();
        this.declarations = declarations;
        this.timer = node.link().task("zenoh queries", this::expire);
    }

    void onRequest(Face from, long id, Route route, Terms terms, Payload body, long receivedNs) {
        if (route.queryVersion != declarations.version()) {
            resolve(from, route);
        }
        int count = route.queryables.length;
        if (terms.target == Wire.ALL_COMPLETE) {
            count = route.covering;
        } else if (terms.target == Wire.BEST_MATCHING && route.covering > 0) {
            count = 1;
        }
        long expiresNs = receivedNs + node.options().maxAgeNs();
        if (from.pending.asked >= MAX_ASKED || expiresNs <= node.link().nowNs()) {
            (from.pending.asked >= MAX_ASKED ? node.drops().tooManyQueries : node.drops().expired).increment();
            count = 0;
        }
        Query query = begin(from, null, id, terms.timeoutMs);
        for (int i = 0; i < count; i++) {
            Declaration queryable = route.queryables[i];
            if (queryable.owner == null) {
                queryable.local.onQuery(new Promise(query, from), route.key, body, receivedNs);
            } else if (startRequest(
                    message.start(body.buffer, body.start, body.length), queryable.owner, route.key, terms, query)) {
                queryable.owner.outbox.send(message, true, expiresNs, route.queryDrops[i]);
            }
        }
        settle(query);
    }

    /** Asks one session on the gateway's behalf. */
    void ask(Face face, KeyExpr key, String parameters, Declaration.Local replies) {
        Terms terms = new Terms().reset();
        terms.target = Wire.ALL;
        WireWriter head = message.start();
        if (startRequest(head, face, key, terms, replies)) {
            head.u8(Wire.QUERY | Wire.PARAMETERS).sized(parameters.getBytes(StandardCharsets.UTF_8));
            face.outbox.send(message);
        }
    }

    /** Writes a Request of the gateway's own up to its body, for the caller to finish and send. False if it may not. */
    boolean startRequest(WireWriter head, Face to, KeyExpr key, Terms terms, Declaration.Local replies) {
        Query query = begin(null, replies, 0, terms.timeoutMs);
        boolean started = startRequest(head, to, key, terms, query);
        settle(query);
        return started;
    }

    private void resolve(Face from, Route route) {
        List<Declaration> matching = declarations.of(Kind.QUERYABLE).intersecting(route.key);
        matching.removeIf(queryable -> queryable.owner == null
                ? !queryable.local.accepts(route.key)
                : isRefusedVehicle.test(queryable.owner, route.key));
        if (isRefusedVehicle.test(from, route.key)) {
            matching.clear();
        }
        matching.sort(Comparator.<Declaration, Boolean>comparing(queryable -> !queryable.covers(route.key))
                .thenComparing(queryable -> queryable.owner == null));
        Set<Face> reached = new HashSet<>(Set.of(from));
        matching.removeIf(queryable -> queryable.owner != null && !reached.add(queryable.owner));
        route.queryables = matching.toArray(Declaration[]::new);
        route.covering = (int) matching.stream()
                .filter(queryable -> queryable.covers(route.key))
                .count();
        route.queryDrops = Arrays.stream(route.queryables)
                .map(each -> each.owner == null ? node.drops().ofOthers : each.owner.dropsOf(route.key.text()))
                .toArray(DropReport[]::new);
        route.queryVersion = declarations.version();
    }

    /** It counts as unanswered until it is settled once more than it was forwarded. */
    private Query begin(@Nullable Face asker, Declaration.@Nullable Local local, long id, long timeoutMs) {
        Query query = spare.isEmpty() ? new Query() : spare.pop();
        query.asker = asker;
        query.local = local;
        query.id = id;
        query.unanswered = 1;
        long boundedMs = timeoutMs < 0 ? LONGEST_TIMEOUT_MS : Math.min(timeoutMs, LONGEST_TIMEOUT_MS);
        query.deadlineNs = node.link().nowNs() + TimeUnit.MILLISECONDS.toNanos(boundedMs);
        if (asker != null) {
            asker.pending.asked++;
        }
        return query;
    }

    private boolean startRequest(WireWriter head, Face to, KeyExpr key, Terms terms, Query query) {
        if (to.pending.slots.length == 0) {
            answerers.add(to);
        }
        int id = to.pending.add(query);
        if (id < 0) {
            node.drops().tooManyQueries.increment();
            return false;
        }
        query.unanswered++;
        head.u8(Wire.REQUEST | Wire.SUFFIX | Wire.EXTENDED).varint(id).key(key);
        if (terms.qos != Broker.DEFAULT_QOS) {
            head.u8(Wire.EXT_QOS | Wire.EXTENDED).varint(terms.qos);
        }
        if (terms.target != Wire.BEST_MATCHING) {
            head.u8(Wire.EXT_TARGET | Wire.EXTENDED).varint(terms.target);
        }
        if (terms.budget != 0) {
            head.u8(Wire.EXT_BUDGET | Wire.EXTENDED).varint(terms.budget);
        }
        head.u8(Wire.EXT_TIMEOUT).varint(terms.timeoutMs);
        timer.by(query.deadlineNs);
        return true;
    }

    /**
     * Passes a reply on whatever its key, since a cache answers under the keys of its samples.
     *
     * @param key null for an error that names none
     * @param restAt where the Response's extensions begin, or its body if {@code extended} is 0
     */
    void onResponse(
            Face from, long id, @Nullable KeyExpr key, int extended, int restAt, Payload body, long receivedNs) {
        int slot = from.pending.slotOf(id);
        Query query = slot < 0 ? null : from.pending.slots[slot];
        if (query != null && query.asker != null) {
            WireWriter head = message.start(body.buffer, restAt, body.start + body.length - restAt);
            if (key == null) {
                head.u8(Wire.RESPONSE | extended).varint(query.id).varint(0);
            } else {
                head.u8(Wire.RESPONSE | Wire.SUFFIX | extended).varint(query.id).key(key);
            }
            query.asker.outbox.send(message);
        } else if (query == null || query.local == null) {
            node.drops().lateReply.increment();
        } else if (body.isPut) {
            query.local.onReply(from, body, receivedNs);
        }
    }

    void onFinal(Face from, long id) {
        int slot = from.pending.slotOf(id);
        if (slot >= 0) {
            Declaration.Local local = Objects.requireNonNull(from.pending.slots[slot]).local;
            if (local != null) {
                local.onFinal();
            }
            release(from.pending, slot);
        }
    }

    private void release(Pending pending, int slot) {
        Query query = Objects.requireNonNull(pending.slots[slot]);
        pending.slots[slot] = null;
        pending.count--;
        settle(query);
    }

    private void settle(Query query) {
        if (--query.unanswered > 0) {
            return;
        }
        if (query.asker != null) {
            query.asker.pending.asked--;
            message.start().u8(Wire.RESPONSE_FINAL).varint(query.id);
            query.asker.outbox.sendFinal(message);
        }
        query.asker = null;
        query.local = null;
        spare.push(query);
    }

    private void expire() {
        long nowNs = node.link().nowNs();
        for (Face face : answerers) {
            sweep(face.pending, query -> {
                if (query.deadlineNs > nowNs) {
                    timer.by(query.deadlineNs);
                }
                return query.deadlineNs <= nowNs;
            });
        }
    }

    void close(Face face) {
        answerers.remove(face);
        sweep(face.pending, query -> true);
        for (int i = 0; i < answerers.size() && face.pending.asked > 0; i++) {
            sweep(answerers.get(i).pending, query -> face.equals(query.asker));
        }
    }

    private void sweep(Pending pending, Predicate<Query> isOver) {
        for (int slot = 0; slot < pending.slots.length && pending.count > 0; slot++) {
            Query query = pending.slots[slot];
            if (query != null && isOver.test(query)) {
                release(pending, slot);
            }
        }
    }
}
