package org.skybridge.zenoh.routing;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Expiry;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.DeclarationTable;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Query;
import org.skybridge.zenoh.tables.Resource;

/**
 * Takes each query to its queryables under new ids, and brings the replies back. If the gateway drops a request or a
 * reply, the asker gets an error in its place.
 */
public final class QueryTable {
    /** Unfinished queries from one session. */
    static final int MAX_ASKED = 1024;

    private final ZenohContext context;
    private final DeclarationTable declarations;
    private final Dating dating;
    private final Task timer;
    private final Queue<Query> spare = new ArrayDeque<>();

    /** For each session that has ever been asked. */
    private final Map<Face, PendingRequests> pending = new LinkedHashMap<>();

    QueryTable(ZenohContext context, DeclarationTable declarations, Dating dating) {
        this.context = context;
        this.declarations = declarations;
        this.dating = dating;
        this.timer = context.link().task("zenoh queries", this::expire);
    }

    void onRequest(Face from, long id, Resource resource, Payload body) {
        Resource.QueryRoute route = resource.queries;
        if (route == null || route.version() != declarations.version()) {
            route = resource.queries = resolve(from, resource.key);
        }
        int count = route.queryables().size();
        if (body.target == Zenoh.ALL_COMPLETE) {
            count = route.covering();
        } else if (body.target == Zenoh.BEST_MATCHING && route.covering() > 0) {
            count = 1;
        }
        body.writtenNs = dating.ofNewest(from, body);
        Query query = newQuery().begin(resource.key, body.qos, body.target, body.budget, body.timeoutMs);
        query.askedBy(from, id);
        if (count > 0 && from.asked > MAX_ASKED) {
            failAsTooMany(query);
            count = 0;
        }
        for (int i = 0; i < count; i++) {
            Declaration queryable = route.queryables().get(i);
            if (queryable.owner == null) {
                queryable.handler.onQuery(from, query, body);
            } else {
                forward(
                        query,
                        queryable.owner,
                        body,
                        route.isCommand(),
                        route.drops().get(i));
            }
        }
        query.close();
    }

    /** A call to a node may wait as long as its caller does. One to a device, or a command, has max_age. */
    private void forward(Query query, Face to, Payload body, boolean isCommand, DropReport drops) {
        WireWriter head = context.message().start(body.buffer, body.start, body.length);
        PendingRequests.Request request = startRequest(head, to, query, body.writtenNs);
        if (request != null) {
            long expiresNs = to.isPico || isCommand ? context.options().expiresNs(body.writtenNs) : query.deadlineNs;
            request.send(isCommand, expiresNs, drops);
        }
    }

    /** Asks one session on the gateway's behalf. The handler is told of the end in any case. */
    public void ask(Face face, KeyExpr key, String parameters, Declaration.Handler replies) {
        Query query = begin(key, Zenoh.ALL, Zenoh.DEFAULT_TIMEOUT_MS, replies);
        WireWriter head = context.message().start();
        PendingRequests.Request request =
                startRequest(head, face, query, context.link().nowNs());
        if (request != null) {
            head.u8(Zenoh.QUERY | Zenoh.PARAMETERS).sized(parameters.getBytes(StandardCharsets.UTF_8));
            request.send(false, Expiry.NEVER, context.drops().ofOthers);
        }
        query.close();
    }

    /** Begins a query of the gateway's own. The caller closes it once it has sent the request. */
    public Query begin(KeyExpr key, int target, long timeoutMs, Declaration.Handler replies) {
        Query query = newQuery().begin(key, Zenoh.NO_QOS, target, 0, timeoutMs);
        query.handler = replies;
        return query;
    }

    private Query newQuery() {
        return spare.isEmpty() ? new Query(context, spare) : spare.remove();
    }

    /** Writes a Request up to its body, for the caller to finish and send. Null if too many wait for the session. */
    public PendingRequests.@Nullable Request startRequest(WireWriter head, Face to, Query query, long writtenNs) {
        PendingRequests.Request request =
                pending.computeIfAbsent(to, PendingRequests::new).add(query);
        if (request == null) {
            failAsTooMany(query);
            return null;
        }
        head.u8(Zenoh.REQUEST | Zenoh.SUFFIX | Zenoh.EXTENDED)
                .varint(request.id)
                .key(query.key);
        to.writeExtensions(head, to.qos(query.qos), writtenNs, true);
        if (query.target != Zenoh.BEST_MATCHING) {
            head.u8(Zenoh.EXT_TARGET | Zenoh.EXTENDED).varint(query.target);
        }
        if (query.budget != 0) {
            head.u8(Zenoh.EXT_BUDGET | Zenoh.EXTENDED).varint(query.budget);
        }
        head.u8(Zenoh.EXT_TIMEOUT).varint(query.timeoutMs);
        timer.by(query.deadlineNs);
        return request;
    }

    private void failAsTooMany(Query query) {
        context.drops().tooManyQueries.increment();
        query.fail("too many calls were unfinished");
    }

    private Resource.QueryRoute resolve(Face from, KeyExpr key) {
        List<Declaration> matching = declarations.of(DeclarationKind.QUERYABLE).intersecting(key);
        matching.removeIf(queryable -> queryable.owner == null
                ? !queryable.handler.accepts(key)
                : queryable.isLocalTo(from) || context.isForGateway(key) || queryable.owner.refuses(key));
        if (!from.mayUse(key) || from.refuses(key)) {
            matching.clear();
        }
        matching.sort(Comparator.<Declaration, Boolean>comparing(queryable -> !queryable.covers(key))
                .thenComparing(queryable -> queryable.owner == null));
        Set<Face> reached = new HashSet<>();
        matching.removeIf(queryable -> queryable.owner != null && !reached.add(queryable.owner));
        long covering = matching.stream().filter(each -> each.covers(key)).count();
        boolean isCommand = !reached.isEmpty() && context.vehicleOf(key) != null;
        List<DropReport> drops = matching.stream()
                .map(each -> each.owner == null ? context.drops().ofOthers : each.owner.dropsOf(key.text(), isCommand))
                .toList();
        return new Resource.QueryRoute(declarations.version(), matching, drops, (int) covering, isCommand);
    }

    /**
     * Passes a reply on whatever its key, since a cache answers under the keys of its samples.
     *
     * @param key null for an error that names none
     */
    void onResponse(Face from, long id, @Nullable KeyExpr key, Payload body) {
        PendingRequests.Request request = find(from, id);
        if (request == null || (key != null && !from.mayUse(key))) {
            (request == null ? context.drops().lateReply : context.drops().notAllowed).increment();
            return;
        }
        Query query = request.query();
        body.writtenNs = body.isPut && query.key.isOfCache() ? dating.ofHistory(from, body) : body.receivedNs;
        if (query.asker != null) {
            WireWriter head = context.message().start(body.buffer, body.start, body.length);
            query.startResponse(head, key, body.writtenNs, body.responderLength > 0);
            if (body.responderLength > 0) {
                head.u8(Zenoh.EXT_RESPONDER).varint(body.responderLength);
                head.raw(body.bytes, body.responderAt, body.responderLength);
            }
            query.sendReply();
        } else if (body.isPut) {
            query.handler.onReply(from, body);
        }
    }

    void onFinal(Face from, long id) {
        PendingRequests.Request request = from.sender.onFinal(id) ? null : find(from, id);
        if (request != null) {
            request.query().handler.onFinal();
            request.finish();
        }
    }

    private PendingRequests.@Nullable Request find(Face to, long id) {
        PendingRequests requests = pending.get(to);
        return requests == null ? null : requests.find(id);
    }

    private void expire() {
        long nowNs = context.link().nowNs();
        finishIf(query -> {
            if (query.deadlineNs > nowNs) {
                timer.by(query.deadlineNs);
            }
            return query.deadlineNs <= nowNs;
        });
    }

    void close(Face face) {
        PendingRequests unanswered = pending.remove(face);
        if (unanswered != null) {
            unanswered.finishIf(query -> true);
        }
        if (face.asked > 0) {
            finishIf(query -> face.equals(query.asker));
        }
    }

    private void finishIf(Predicate<Query> isOver) {
        List.copyOf(pending.values()).forEach(requests -> requests.finishIf(isOver));
    }
}
