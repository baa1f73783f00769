package org.skybridge.zenoh;

import org.jspecify.annotations.Nullable;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;

/** A subscriber, a queryable or a token: a session's, or the gateway's own. Two are equal only if they are the same. */
final class Declaration {
    /** The gateway's end of a subscriber, a queryable or a query. */
    interface Local {
        /** Whether it takes samples or queries that come under this key. Asked when routes are resolved. */
        default boolean accepts(KeyExpr key) {
            return true;
        }

        default void onSample(Face from, Payload put, long receivedNs) {}

        default void onReply(Face from, Payload put, long receivedNs) {}

        /** The session that was asked has no more replies. */
        default void onFinal() {}

        /** The query is open until it closes it, now or later. The body is borrowed. */
        default void onQuery(Queries.Promise query, KeyExpr key, Payload body, long receivedNs) {
            query.close();
        }
    }

    private static final Local NOBODY = new Local() {};

    final Kind kind;
    final KeyExpr key;
    /** Null for the gateway's own. */
    final @Nullable Face owner;

    final Local local;
    /** For a queryable: it has all there is under its key. */
    final boolean complete;

    final long sinceNs;

    Declaration(Kind kind, KeyExpr key, Face owner, boolean complete, long sinceNs) {
        this(kind, key, owner, NOBODY, complete, sinceNs);
    }

    Declaration(Kind kind, KeyExpr key, Local local) {
        this(kind, key, null, local, false, 0);
    }

    private Declaration(Kind kind, KeyExpr key, @Nullable Face owner, Local local, boolean complete, long sinceNs) {
        this.kind = kind;
        this.key = key;
        this.owner = owner;
        this.local = local;
        this.complete = complete;
        this.sinceNs = sinceNs;
    }

    static Declaration token(KeyExpr key) {
        return new Declaration(Kind.TOKEN, key, NOBODY);
    }

    static Declaration completeQueryable(KeyExpr key, Local local) {
        return new Declaration(Kind.QUERYABLE, key, null, local, true, 0);
    }

    boolean isOf(Face face) {
        return face.equals(owner);
    }

    /** Whether this queryable alone can answer a query on the key. */
    boolean covers(KeyExpr asked) {
        return complete && key.includes(asked);
    }
}
