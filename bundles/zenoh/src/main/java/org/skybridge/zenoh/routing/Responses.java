package org.skybridge.zenoh.routing;

import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.routing.QueryTable.Query;
import org.skybridge.zenoh.session.SessionSender;
import org.skybridge.zenoh.session.ZenohContext;

/** Writes and sends what goes back to the session that has asked: replies, errors, and the end of its query. */
final class Responses {
    private final ZenohContext context;
    private final Message message;
    private final DropReport replyDrops = this::onReplyDropped;
    private @Nullable Query replying;

    Responses(ZenohContext context) {
        this.context = context;
        this.message = context.message();
    }

    /** Writes a Response up to its body, or with {@code moreExtensions} up to those. */
    static WireWriter start(
            WireWriter head, Query query, @Nullable KeyExpr key, long writtenNs, boolean moreExtensions) {
        Face asker = Objects.requireNonNull(query.asker);
        long qos = asker.qos(query.qos);
        int flags = (moreExtensions ? Zenoh.EXTENDED : asker.extendedFlag(qos)) | (key == null ? 0 : Zenoh.SUFFIX);
        head.u8(Zenoh.RESPONSE | flags).varint(query.id);
        return asker.writeExtensions(key == null ? head.varint(0) : head.key(key), qos, writtenNs, moreExtensions);
    }

    void send(Query query) {
        replying = query;
        Objects.requireNonNull(query.asker)
                .sender
                .send(message, query.traffic, query.key, query.qos, true, SessionSender.NEVER, replyDrops);
        replying = null;
    }

    /** A reply never expires, so it is dropped only as it is sent, or with its asker's session. */
    private void onReplyDropped(DropReason reason, long replies) {
        context.drops().ofOthers.dropped(reason, replies);
        if (replying != null) {
            fail(replying, reason.cause());
        }
    }

    void failAsTooMany(Query query) {
        context.drops().tooManyQueries.increment();
        fail(query, "too many calls were unfinished");
    }

    /** Raises a finding, and sends the asker an error. */
    void fail(Query query, String cause) {
        if (!query.key.text().startsWith("@")) {
            context.sessionFaults()
                    .raise(
                            "call_dropped",
                            query.key.text(),
                            "calls or replies on " + Words.printable(query.key.text()) + " were dropped because "
                                    + cause,
                            "Check that both ends are running, and that their links are fast enough.");
        }
        if (query.asker != null) {
            start(message.start(), query, null, context.link().nowNs(), false)
                    .u8(Zenoh.ERROR)
                    .sized(("Skybridge dropped messages of this call because " + cause)
                            .getBytes(StandardCharsets.UTF_8));
            query.asker.sender.sendFinal(message, query.traffic, query.key, query.qos);
        }
    }

    void sendFinal(Face asker, Query query) {
        WireWriter head = message.start().u8(Zenoh.RESPONSE_FINAL | (asker.isPico ? 0 : Zenoh.EXTENDED));
        head.varint(query.id);
        if (!asker.isPico) {
            head.u8(Zenoh.EXT_QOS).varint(query.qos);
        }
        asker.sender.sendFinal(message, query.traffic, query.key, query.qos);
    }
}
