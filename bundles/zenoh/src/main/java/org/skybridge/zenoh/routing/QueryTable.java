package org.skybridge.zenoh.routing;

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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Task;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.ZenohContext;

/** Takes each query to its queryables under new ids, brings the replies back, and ends it exactly once. */
public final class QueryTable {
    /** Unfinished queries from one session. */
    static final int MAX_ASKED = 1024;

    static final long DEFAULT_TIMEOUT_MS = 10_000;

    /** Unfinished queries to one session, a power of two. */
    private static final int MAX_PENDING = 4096;

    /** rmw_zenoh waits for ever, as the result of an action may take. */
    private static final long LONGEST_TIMEOUT_MS = TimeUnit.DAYS.toMillis(365);

    /** A Request's extensions. One instance serves many requests. */
    public static final class RequestExtensions {
        long qos;
        long target;
        long budget;
        public long timeoutMs;

        public RequestExtensions reset() {
            qos = Broker.DEFAULT_QOS;
            target = Zenoh.BEST_MATCHING;
            budget = 0;
            timeoutMs = DEFAULT_TIMEOUT_MS;
            return this;
        }
    }

    /** One session's part in unfinished queries. */
    static final class PendingQueries {
        private final int idMask;
        private int asked;
        private int count;
        private int lastId;
        /** By the low bits of the id that this session was given. */
        private @Nullable Query[] slots = new Query[0];

        private int[] ids = new int[0];

        PendingQueries(int idMask) {
            this.idMask = idMask;
        }

        /** Gives the query an id for this session, and returns that id, or -1 if too many queries wait. */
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

    /** A query that is not finished. Instances are pooled, so that a query allocates nothing. */
    private static final class Query {
        /** Null if the gateway asked, or the session is gone. */
        @Nullable
        Face asker;

        Declaration.@Nullable Handler handler;
        long id;
        long deadlineNs;
        int unanswered;
    }

    /** Keeps a query open for one of the gateway's queryables. Close it once. */
    public final class OpenQuery implements Handle {
        public final Face asker;
        public final long id;
        private final Query query;

        private OpenQuery(Query query, Face asker) {
            this.query = query;
            this.asker = asker;
            this.id = query.id;
            query.unanswered++;
        }

        @Override
        public void close() {
            countAnswer(query);
        }
    }

    private final ZenohContext context;
    private final Message message;
    private final DeclarationTable declarations;

    private final Task timer;
    private final ArrayDeque<Query> spare = new ArrayDeque<>();
    /** The sessions that have ever been asked. */
    private final List<Face> answerers = new ArrayList<>();

    QueryTable(ZenohContext context, DeclarationTable declarations) {
        this.context = context;
        this.message = context.message();
        this.declarations = declarations;
        this.timer = context.link().task("zenoh queries", this::expire);
    }

    void onRequest(Face from, long id, Resource resource, RequestExtensions extensions, Payload body, long receivedNs) {
        if (resource.queryVersion != declarations.version()) {
            resolve(from, resource);
        }
        int count = resource.queryables.length;
        if (extensions.target == Zenoh.ALL_COMPLETE) {
            count = resource.covering;
        } else if (extensions.target == Zenoh.BEST_MATCHING && resource.covering > 0) {
            count = 1;
        }
        long expiresNs = receivedNs + context.options().maxAgeNs();
        if (from.pending.asked >= MAX_ASKED || expiresNs <= context.link().nowNs()) {
            (from.pending.asked >= MAX_ASKED ? context.drops().tooManyQueries : context.drops().expired).increment();
            count = 0;
        }
        Query query = begin(from, null, id, extensions.timeoutMs);
        for (int i = 0; i < count; i++) {
            Declaration queryable = resource.queryables[i];
            if (queryable.owner == null) {
                queryable.handler.onQuery(new OpenQuery(query, from), resource.key, body, receivedNs);
            } else if (startRequest(
                    message.start(body.buffer, body.start, body.length),
                    queryable.owner,
                    resource.key,
                    extensions,
                    query)) {
                queryable.owner.sender.send(message, true, expiresNs, resource.queryDrops[i]);
            }
        }
        countAnswer(query);
    }

    /** Asks one session on the gateway's behalf. */
    public void ask(Face face, KeyExpr key, String parameters, Declaration.Handler replies) {
        RequestExtensions extensions = new RequestExtensions().reset();
        extensions.target = Zenoh.ALL;
        WireWriter head = message.start();
        if (startRequest(head, face, key, extensions, replies)) {
            head.u8(Zenoh.QUERY | Zenoh.PARAMETERS).sized(parameters.getBytes(StandardCharsets.UTF_8));
            face.sender.send(message);
        }
    }

    /**
     * Writes a Request of the gateway's own up to its body, for the caller to finish and send. Returns false if the
     * session has too many unfinished queries.
     */
    public boolean startRequest(
            WireWriter head, Face to, KeyExpr key, RequestExtensions extensions, Declaration.Handler replies) {
        Query query = begin(null, replies, 0, extensions.timeoutMs);
        boolean started = startRequest(head, to, key, extensions, query);
        countAnswer(query);
        return started;
    }

    private void resolve(Face from, Resource resource) {
        List<Declaration> matching = declarations.of(DeclarationKind.QUERYABLE).intersecting(resource.key);
        matching.removeIf(queryable -> queryable.owner == null
                ? !queryable.handler.accepts(resource.key)
                : queryable.owner.refuses(resource.key));
        if (from.refuses(resource.key)) {
            matching.clear();
        }
        matching.sort(Comparator.<Declaration, Boolean>comparing(queryable -> !queryable.covers(resource.key))
                .thenComparing(queryable -> queryable.owner == null));
        Set<Face> reached = new HashSet<>(Set.of(from));
        matching.removeIf(queryable -> queryable.owner != null && !reached.add(queryable.owner));
        resource.queryables = matching.toArray(Declaration[]::new);
        resource.covering = (int) matching.stream()
                .filter(queryable -> queryable.covers(resource.key))
                .count();
        resource.queryDrops = Arrays.stream(resource.queryables)
                .map(each -> each.owner == null ? context.drops().ofOthers : each.owner.dropsOf(resource.key.text()))
                .toArray(DropReport[]::new);
        resource.queryVersion = declarations.version();
    }

    /**
     * Starts a query with one answer outstanding. The caller releases that one after forwarding, so that a query with
     * no queryable ends at once.
     */
    private Query begin(@Nullable Face asker, Declaration.@Nullable Handler handler, long id, long timeoutMs) {
        Query query = spare.isEmpty() ? new Query() : spare.pop();
        query.asker = asker;
        query.handler = handler;
        query.id = id;
        query.unanswered = 1;
        long boundedMs = timeoutMs < 0 ? LONGEST_TIMEOUT_MS : Math.min(timeoutMs, LONGEST_TIMEOUT_MS);
        query.deadlineNs = context.link().nowNs() + TimeUnit.MILLISECONDS.toNanos(boundedMs);
        if (asker != null) {
            asker.pending.asked++;
        }
        return query;
    }

    private boolean startRequest(WireWriter head, Face to, KeyExpr key, RequestExtensions extensions, Query query) {
        if (to.pending.slots.length == 0) {
            answerers.add(to);
        }
        int id = to.pending.add(query);
        if (id < 0) {
            context.drops().tooManyQueries.increment();
            return false;
        }
        query.unanswered++;
        head.u8(Zenoh.REQUEST | Zenoh.SUFFIX | Zenoh.EXTENDED).varint(id).key(key);
        if (extensions.qos != Broker.DEFAULT_QOS) {
            head.u8(Zenoh.EXT_QOS | Zenoh.EXTENDED).varint(extensions.qos);
        }
        if (extensions.target != Zenoh.BEST_MATCHING) {
            head.u8(Zenoh.EXT_TARGET | Zenoh.EXTENDED).varint(extensions.target);
        }
        if (extensions.budget != 0) {
            head.u8(Zenoh.EXT_BUDGET | Zenoh.EXTENDED).varint(extensions.budget);
        }
        head.u8(Zenoh.EXT_TIMEOUT).varint(extensions.timeoutMs);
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
                head.u8(Zenoh.RESPONSE | extended).varint(query.id).varint(0);
            } else {
                head.u8(Zenoh.RESPONSE | Zenoh.SUFFIX | extended)
                        .varint(query.id)
                        .key(key);
            }
            query.asker.sender.send(message);
        } else if (query == null || query.handler == null) {
            context.drops().lateReply.increment();
        } else if (body.isPut) {
            query.handler.onReply(from, body, receivedNs);
        }
    }

    void onFinal(Face from, long id) {
        int slot = from.pending.slotOf(id);
        if (slot >= 0) {
            Declaration.Handler handler = Objects.requireNonNull(from.pending.slots[slot]).handler;
            if (handler != null) {
                handler.onFinal();
            }
            release(from.pending, slot);
        }
    }

    private void release(PendingQueries pending, int slot) {
        Query query = Objects.requireNonNull(pending.slots[slot]);
        pending.slots[slot] = null;
        pending.count--;
        countAnswer(query);
    }

    private void countAnswer(Query query) {
        if (--query.unanswered > 0) {
            return;
        }
        if (query.asker != null) {
            query.asker.pending.asked--;
            message.start().u8(Zenoh.RESPONSE_FINAL).varint(query.id);
            query.asker.sender.sendFinal(message);
        }
        query.asker = null;
        query.handler = null;
        spare.push(query);
    }

    private void expire() {
        long nowNs = context.link().nowNs();
        for (Face face : answerers) {
            releaseIf(face.pending, query -> {
                if (query.deadlineNs > nowNs) {
                    timer.by(query.deadlineNs);
                }
                return query.deadlineNs <= nowNs;
            });
        }
    }

    void close(Face face) {
        answerers.remove(face);
        releaseIf(face.pending, query -> true);
        for (int i = 0; i < answerers.size() && face.pending.asked > 0; i++) {
            releaseIf(answerers.get(i).pending, query -> face.equals(query.asker));
        }
    }

    private void releaseIf(PendingQueries pending, Predicate<Query> isOver) {
        for (int slot = 0; slot < pending.slots.length && pending.count > 0; slot++) {
            Query query = pending.slots[slot];
            if (query != null && isOver.test(query)) {
                release(pending, slot);
            }
        }
    }
}
