package org.skybridge.zenoh.routing;

import org.jspecify.annotations.Nullable;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;

/** A subscriber, a queryable or a token: a session's, or the gateway's own. Two are equal only if they are the same. */
public final class Declaration {
    /** The gateway's end of a subscriber, a queryable or a query. */
    public interface Handler {
        /** Whether the handler takes samples or queries under this key. Asked when routes are resolved. */
        default boolean accepts(KeyExpr key) {
            return true;
        }

        /** {@code receivedNs} is when it reached this host, and the Put says when it was written. */
        default void onSample(Face from, KeyExpr key, Payload put, long receivedNs) {}

        default void onReply(Face from, Payload put, long receivedNs) {}

        /** The session that was asked has no more replies. */
        default void onFinal() {}

        /** The query is over, by its answer, its timeout or the end of the session. */
        default void onEnd() {}

        /** The handler must close the query, now or later. The body is borrowed. */
        default void onQuery(QueryTable.OpenQuery query, KeyExpr key, Payload body, long receivedNs) {
            query.close();
        }
    }

    private static final Handler NO_HANDLER = new Handler() {};

    public final DeclarationKind kind;
    public final KeyExpr key;
    /** Null for the gateway's own. */
    public final @Nullable Face owner;

    final Handler handler;
    /** Whether a queryable has all the data there is under its key. */
    final boolean complete;

    final long sinceNs;

    Declaration(DeclarationKind kind, KeyExpr key, Face owner, boolean complete, long sinceNs) {
        this(kind, key, owner, NO_HANDLER, complete, sinceNs);
    }

    public Declaration(DeclarationKind kind, KeyExpr key, Handler handler) {
        this(kind, key, null, handler, false, 0);
    }

    private Declaration(
            DeclarationKind kind, KeyExpr key, @Nullable Face owner, Handler handler, boolean complete, long sinceNs) {
        this.kind = kind;
        this.key = key;
        this.owner = owner;
        this.handler = handler;
        this.complete = complete;
        this.sinceNs = sinceNs;
    }

    public static Declaration token(KeyExpr key) {
        return new Declaration(DeclarationKind.TOKEN, key, NO_HANDLER);
    }

    public static Declaration completeQueryable(KeyExpr key, Handler handler) {
        return new Declaration(DeclarationKind.QUERYABLE, key, null, handler, true, 0);
    }

    /** Whether its session's {@link AccessControl} refuses its key. */
    public boolean isRefused() {
        return owner != null && owner.refuses(key);
    }

    /** Whether the session has made it, or reaches the one that has without the gateway. */
    boolean isHiddenFrom(Face face) {
        return owner != null && (face.equals(owner) || face.reachesDirectly(owner));
    }

    /** Whether this queryable alone can answer a query on the key. */
    boolean covers(KeyExpr asked) {
        return complete && key.includes(asked);
    }
}
