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
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Task;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.SessionSender;
import org.skybridge.zenoh.session.Traffic;
import org.skybridge.zenoh.session.ZenohContext;

/**
 * Takes each query to its queryables under new ids, brings the replies back, and ends it exactly once. If the gateway
 * drops a request or a reply, the asker gets an error in its place.
 */
public final class QueryTable {
    /** Unfinished queries from one session. */
    static final int MAX_ASKED = 1024;

    static final long DEFAULT_TIMEOUT_MS = 10_000;

    /** rmw_zenoh waits for ever, as the result of an action may take. */
    private static final long LONGEST_TIMEOUT_MS = TimeUnit.DAYS.toMillis(365);

    /** A Request's extensions. One instance serves many requests. */
    public static final class RequestExtensions {
        long qos;
        long target;
        long budget;
        public long timeoutMs;

        public RequestExtensions reset() {
            qos = Zenoh.NO_QOS;
            target = Zenoh.BEST_MATCHING;
            budget = 0;
            timeoutMs = DEFAULT_TIMEOUT_MS;
            return this;
        }
    }

    /** A query that is not finished. Instances are pooled, so that a query allocates nothing. */
    static final class Query {
        /** Null if the gateway asked. */
        @Nullable
        Face asker;

        Declaration.@Nullable Handler handler;
        KeyExpr key = KeyExpr.EVERYTHING;

        /** Of all its messages, so that no router lets the end overtake a reply. */
        long qos;

        Traffic traffic = Traffic.CALL;
        long id;
        long deadlineNs;
        int unanswered;
    }

    /** A query as one session was asked it. If the request is dropped on its way, that session's answer is an error. */
    public final class Request implements DropReport {
        int id;

        @Nullable
        Query query;

        private @Nullable Face to;
        private long expiresNs;
        private DropReport drops = context.drops().ofOthers;

        /** Sends the message that {@link #startRequest} began. */
        public void send(boolean isCommand, long expiresNs, DropReport report) {
            Query asked = Objects.requireNonNull(query);
            drops = report;
            this.expiresNs = expiresNs;
            Objects.requireNonNull(to)
                    .sender
                    .send(
                            message,
                            isCommand ? Traffic.COMMAND : Traffic.CALL,
                            asked.key,
                            asked.qos,
                            true,
                            expiresNs,
                            this);
        }

        @Override
        public void dropped(DropReason reason, long messages) {
            drops.dropped(reason, messages);
            // The message may be that of an earlier query, which has ended while it waited.
            boolean isOwn = expiresNs <= context.link().nowNs()
                    || (reason != DropReason.TOO_OLD && reason != DropReason.LINE_STOPPED);
            if (isOwn && query != null && to != null) {
                responses.fail(query, reason.cause());
                countAnswer(to.pending.remove(this));
            }
        }
    }

    /** Keeps a query open for one of the gateway's queryables. Close it once. */
    public final class OpenQuery implements Handle {
        public final Face asker;
        private final Query query;

        private OpenQuery(Query query, Face asker) {
            this.query = query;
            this.asker = asker;
            query.unanswered++;
        }

        /** Writes a Response up to its Put, for the caller to finish and {@link #sendReply}. */
        public WireWriter startReply(WireWriter head, KeyExpr key, long writtenNs) {
            return Responses.start(head, query, key, writtenNs, false).u8(Zenoh.REPLY);
        }

        public void sendReply() {
            responses.send(query);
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

    private final Responses responses;

    QueryTable(ZenohContext context, DeclarationTable declarations) {
        this.context = context;
        this.message = context.message();
        this.declarations = declarations;
        this.responses = new Responses(context);
        this.timer = context.link().task("zenoh queries", this::expire);
    }

    void onRequest(Face from, long id, Resource resource, RequestExtensions extensions, Payload body) {
        if (resource.queryVersion != declarations.version()) {
            resolve(from, resource);
        }
        int count = resource.queryables.length;
        if (extensions.target == Zenoh.ALL_COMPLETE) {
            count = resource.covering;
        } else if (extensions.target == Zenoh.BEST_MATCHING && resource.covering > 0) {
            count = 1;
        }
        Query query = begin(from, null, id, resource.key, extensions);
        if (count > 0 && from.pending.asked > MAX_ASKED) {
            responses.failAsTooMany(query);
            count = 0;
        }
        for (int i = 0; i < count; i++) {
            Declaration queryable = resource.queryables[i];
            if (queryable.owner == null) {
                queryable.handler.onQuery(new OpenQuery(query, from), resource.key, body, body.writtenNs);
            } else {
                forward(query, queryable.owner, extensions, body, resource, i);
            }
        }
        countAnswer(query);
    }

    /** A call to a node may wait as long as its caller does. One to a device, or a command, has max_age. */
    private void forward(Query query, Face to, RequestExtensions extensions, Payload body, Resource resource, int i) {
        WireWriter head = message.start(body.buffer, body.start, body.length);
        Request request = startRequest(head, to, extensions, query, body.writtenNs);
        if (request == null) {
            return;
        }
        long expiresNs =
                to.isPico || resource.isCommand ? context.options().expiresNs(body.writtenNs) : query.deadlineNs;
        if (expiresNs > context.link().nowNs()) {
            request.send(resource.isCommand, expiresNs, resource.queryDrops[i]);
        } else {
            request.drops = resource.queryDrops[i];
            request.expiresNs = expiresNs;
            request.dropped(DropReason.TOO_OLD, 1);
        }
    }

    /** Asks one session on the gateway's behalf. The handler is told of the end in any case. */
    public void ask(Face face, KeyExpr key, String parameters, Declaration.Handler replies) {
        RequestExtensions extensions = new RequestExtensions().reset();
        extensions.target = Zenoh.ALL;
        WireWriter head = message.start();
        Request request =
                startRequest(head, face, key, extensions, context.link().nowNs(), replies);
        if (request != null) {
            head.u8(Zenoh.QUERY | Zenoh.PARAMETERS).sized(parameters.getBytes(StandardCharsets.UTF_8));
            request.send(false, SessionSender.NEVER, context.drops().ofOthers);
        }
    }

    /**
     * Writes a Request of the gateway's own up to its body, for the caller to finish and send. Returns null if the
     * session has too many unfinished queries.
     */
    public @Nullable Request startRequest(
            WireWriter head,
            Face to,
            KeyExpr key,
            RequestExtensions extensions,
            long writtenNs,
            Declaration.Handler replies) {
        Query query = begin(null, replies, 0, key, extensions);
        Request request = startRequest(head, to, extensions, query, writtenNs);
        countAnswer(query);
        return request;
    }

    private void resolve(Face from, Resource resource) {
        List<Declaration> matching = declarations.of(DeclarationKind.QUERYABLE).intersecting(resource.key);
        matching.removeIf(queryable -> queryable.owner == null
                ? !queryable.handler.accepts(resource.key)
                : queryable.isHiddenFrom(from)
                        || context.isForGateway(resource.key)
                        || queryable.owner.refuses(resource.key));
        if (!from.mayUse(resource.key) || from.refuses(resource.key)) {
            matching.clear();
        }
        matching.sort(Comparator.<Declaration, Boolean>comparing(queryable -> !queryable.covers(resource.key))
                .thenComparing(queryable -> queryable.owner == null));
        Set<Face> reached = new HashSet<>();
        matching.removeIf(queryable -> queryable.owner != null && !reached.add(queryable.owner));
        resource.queryables = matching.toArray(Declaration[]::new);
        resource.covering = (int) matching.stream()
                .filter(queryable -> queryable.covers(resource.key))
                .count();
        resource.isCommand = !reached.isEmpty() && context.vehicleOf(resource.key) != null;
        resource.queryDrops = Arrays.stream(resource.queryables)
                .map(each -> each.owner == null
                        ? context.drops().ofOthers
                        : each.owner.dropsOf(resource.key.text(), resource.isCommand))
                .toArray(DropReport[]::new);
        resource.queryVersion = declarations.version();
    }

    /**
     * Starts a query with one answer outstanding. The caller releases that one after forwarding, so that a query with
     * no queryable ends at once.
     */
    private Query begin(
            @Nullable Face asker,
            Declaration.@Nullable Handler handler,
            long id,
            KeyExpr key,
            RequestExtensions given) {
        Query query = spare.isEmpty() ? new Query() : spare.pop();
        query.asker = asker;
        query.handler = handler;
        query.id = id;
        query.key = key;
        query.traffic = key.isOfCache() ? Traffic.BLOCKING : Traffic.CALL;
        long usualQos = key.isOfCache() ? Zenoh.DATA_PRIORITY : Zenoh.COMMAND_QOS;
        query.qos = (given.qos == Zenoh.NO_QOS ? usualQos : given.qos) | Zenoh.BLOCK;
        query.unanswered = 1;
        long boundedMs = given.timeoutMs < 0 ? LONGEST_TIMEOUT_MS : Math.min(given.timeoutMs, LONGEST_TIMEOUT_MS);
        query.deadlineNs = context.link().nowNs() + TimeUnit.MILLISECONDS.toNanos(boundedMs);
        if (asker != null) {
            asker.pending.asked++;
        }
        return query;
    }

    private @Nullable Request startRequest(
            WireWriter head, Face to, RequestExtensions extensions, Query query, long writtenNs) {
        if (!to.pending.wasEverAsked()) {
            answerers.add(to);
        }
        Request request = to.pending.add(query, this);
        if (request == null) {
            responses.failAsTooMany(query);
            return null;
        }
        request.to = to;
        query.unanswered++;
        head.u8(Zenoh.REQUEST | Zenoh.SUFFIX | Zenoh.EXTENDED)
                .varint(request.id)
                .key(query.key);
        to.writeExtensions(head, to.qos(query.qos), writtenNs, true);
        if (extensions.target != Zenoh.BEST_MATCHING) {
            head.u8(Zenoh.EXT_TARGET | Zenoh.EXTENDED).varint(extensions.target);
        }
        if (extensions.budget != 0) {
            head.u8(Zenoh.EXT_BUDGET | Zenoh.EXTENDED).varint(extensions.budget);
        }
        head.u8(Zenoh.EXT_TIMEOUT).varint(extensions.timeoutMs);
        timer.by(query.deadlineNs);
        return request;
    }

    /**
     * Passes a reply on whatever its key, since a cache answers under the keys of its samples.
     *
     * @param key null for an error that names none
     */
    void onResponse(Face from, long id, @Nullable KeyExpr key, Payload body, Broker.Dating dating, long receivedNs) {
        Request request = from.pending.find(id);
        Query query = request == null ? null : request.query;
        if (query == null) {
            context.drops().lateReply.increment();
            return;
        }
        if (key != null && !from.mayUse(key)) {
            context.drops().notAllowed.increment();
            return;
        }
        body.writtenNs = body.isPut && query.key.isOfCache() ? dating.ofHistory(from, body, receivedNs) : receivedNs;
        if (query.asker != null) {
            WireWriter head = message.start(body.buffer, body.start, body.length);
            Responses.start(head, query, key, body.writtenNs, body.responderLength > 0);
            if (body.responderLength > 0) {
                head.u8(Zenoh.EXT_RESPONDER).varint(body.responderLength);
                head.raw(body.bytes, body.responderAt, body.responderLength);
            }
            responses.send(query);
        } else if (body.isPut && query.handler != null) {
            query.handler.onReply(from, body, receivedNs);
        }
    }

    void onFinal(Face from, long id) {
        Request request = from.sender.onFinal(id) ? null : from.pending.find(id);
        if (request != null) {
            Query query = from.pending.remove(request);
            if (query.handler != null) {
                query.handler.onFinal();
            }
            countAnswer(query);
        }
    }

    private void countAnswer(Query query) {
        if (--query.unanswered > 0) {
            return;
        }
        Face asker = query.asker;
        Declaration.Handler handler = query.handler;
        if (asker != null) {
            asker.pending.asked--;
            responses.sendFinal(asker, query);
        }
        query.asker = null;
        query.handler = null;
        spare.push(query);
        if (handler != null) {
            handler.onEnd();
        }
    }

    private void expire() {
        long nowNs = context.link().nowNs();
        for (Face face : List.copyOf(answerers)) {
            releaseIf(face, query -> {
                if (query.deadlineNs > nowNs) {
                    timer.by(query.deadlineNs);
                }
                return query.deadlineNs <= nowNs;
            });
        }
    }

    void close(Face face) {
        answerers.remove(face);
        releaseIf(face, query -> true);
        for (int i = 0; i < answerers.size() && face.pending.asked > 0; i++) {
            releaseIf(answerers.get(i), query -> face.equals(query.asker));
        }
    }

    private void releaseIf(Face face, Predicate<Query> isOver) {
        for (Request request : face.pending.open()) {
            if (request.query != null && isOver.test(request.query)) {
                countAnswer(face.pending.remove(request));
            }
        }
    }
}
