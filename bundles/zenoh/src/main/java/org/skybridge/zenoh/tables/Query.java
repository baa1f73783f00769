package org.skybridge.zenoh.tables;

import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.Expiry;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.Traffic;
import org.skybridge.zenoh.session.ZenohContext;

/**
 * A query that is not finished, and all that goes back to its asker: replies, errors and the end. It ends when each
 * {@link #hold} has had its {@link #close}. Instances are pooled, so that a query allocates nothing.
 */
public final class Query implements Handle {
    /** rmw_zenoh waits for ever, as the result of an action may take. */
    private static final long LONGEST_TIMEOUT_MS = TimeUnit.DAYS.toMillis(365);

    /** Null if the gateway asked. Its handler then gets the replies. */
    public @Nullable Face asker;

    public Declaration.Handler handler = Declaration.Handler.NONE;
    public KeyExpr key = KeyExpr.EVERYTHING;

    /** Of all its messages, so that no router lets the end overtake a reply. */
    public long qos;

    public long target;
    public long budget;
    public long timeoutMs;
    public long deadlineNs;

    private final ZenohContext context;
    private final Queue<Query> pool;
    private final DropReport replyDrops = this::onReplyDropped;
    private Traffic traffic = Traffic.CALL;
    private long id;
    private int holds;
    private boolean isReplying;

    public Query(ZenohContext context, Queue<Query> pool) {
        this.context = context;
        this.pool = pool;
    }

    /** Starts a query that the caller holds, so that one with no queryable ends when the caller closes it. */
    public Query begin(KeyExpr key, long givenQos, long target, long budget, long timeoutMs) {
        this.key = key;
        this.target = target;
        this.budget = budget;
        this.timeoutMs = timeoutMs;
        traffic = key.isOfCache() ? Traffic.BLOCKING : Traffic.CALL;
        long usualQos = key.isOfCache() ? Zenoh.DATA_PRIORITY : Zenoh.COMMAND_QOS;
        qos = (givenQos == Zenoh.NO_QOS ? usualQos : givenQos) | Zenoh.BLOCK;
        long boundedMs = timeoutMs < 0 ? LONGEST_TIMEOUT_MS : Math.min(timeoutMs, LONGEST_TIMEOUT_MS);
        deadlineNs = context.link().nowNs() + TimeUnit.MILLISECONDS.toNanos(boundedMs);
        return hold();
    }

    public void askedBy(Face face, long requestId) {
        asker = face;
        id = requestId;
        face.asked++;
    }

    public Query hold() {
        holds++;
        return this;
    }

    /** Writes a Response up to its body, or with {@code moreExtensions} up to those. An error may name no key. */
    public WireWriter startResponse(WireWriter head, @Nullable KeyExpr named, long writtenNs, boolean moreExtensions) {
        Face to = Objects.requireNonNull(asker);
        int flags = moreExtensions ? Zenoh.EXTENDED : to.extendedFlag(to.qos(qos));
        head.u8(Zenoh.RESPONSE | flags | (named == null ? 0 : Zenoh.SUFFIX)).varint(id);
        WireWriter keyed = named == null ? head.varint(0) : head.key(named);
        return to.writeExtensions(keyed, to.qos(qos), writtenNs, moreExtensions);
    }

    /** Writes a Response up to its Put, for the caller to finish and {@link #sendReply}. */
    public WireWriter startReply(WireWriter head, KeyExpr named, long writtenNs) {
        return startResponse(head, named, writtenNs, false).u8(Zenoh.REPLY);
    }

    public void sendReply() {
        isReplying = true;
        Objects.requireNonNull(asker).sender.send(traffic, key, qos, true, Expiry.NEVER, replyDrops);
        isReplying = false;
    }

    /** A reply never expires, so it is dropped only as it is sent, or with its asker's session. */
    private void onReplyDropped(DropReason reason, long replies) {
        context.drops().ofOthers.dropped(reason, replies);
        if (isReplying) {
            fail(reason.cause());
        }
    }

    /** Raises a finding, and sends the asker an error. */
    public void fail(String cause) {
        if (!key.text().startsWith("@")) {
            String problem = "calls or replies on " + Words.printable(key.text()) + " were dropped because " + cause;
            String advice = "Check that both ends are running, and that their links are fast enough.";
            context.sessionFaults().raise("call_dropped", key.text(), problem, advice);
        }
        if (asker != null) {
            String error = "Skybridge dropped messages of this call because " + cause;
            startResponse(context.message().start(), null, context.link().nowNs(), false)
                    .u8(Zenoh.ERROR)
                    .sized(error.getBytes(StandardCharsets.UTF_8));
            asker.sender.sendFinal(traffic, key, qos);
        }
    }

    @Override
    public void close() {
        if (--holds > 0) {
            return;
        }
        if (asker != null) {
            asker.asked--;
            WireWriter head = context.message().start();
            head.u8(Zenoh.RESPONSE_FINAL | (asker.isPico ? 0 : Zenoh.EXTENDED)).varint(id);
            if (!asker.isPico) {
                head.u8(Zenoh.EXT_QOS).varint(qos);
            }
            asker.sender.sendFinal(traffic, key, qos);
        }
        handler.onEnd();
        asker = null;
        handler = Declaration.Handler.NONE;
        pool.add(this);
    }
}
