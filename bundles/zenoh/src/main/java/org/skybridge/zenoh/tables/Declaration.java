package org.skybridge.zenoh.tables;

import org.jspecify.annotations.Nullable;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.support.Handles;

/** A subscriber, a queryable or a token: a session's, or the gateway's own. Two are equal only if they are the same. */
public final class Declaration {
    /** The gateway's end of a subscriber, a queryable or a query. */
    public interface Handler {
        Handler NONE = new Handler() {};

        /** Whether the handler takes samples or queries under this key. Asked when routes are resolved. */
        default boolean accepts(KeyExpr key) {
            return true;
        }

        default void onSample(Face from, KeyExpr key, Payload put) {}

        default void onReply(Face from, Payload put) {}

        /** The session that was asked has no more replies. */
        default void onFinal() {}

        /** The query is over, by its answer, its timeout or the end of the session. */
        default void onEnd() {}

        /** The query ends with this call, unless the handler {@link Query#hold holds} it. The body is borrowed. */
        default void onQuery(Face from, Query query, Payload body) {}
    }

    public final DeclarationKind kind;
    public final KeyExpr key;

    /** Null for the gateway's own. */
    public final @Nullable Face owner;

    public final Handler handler;

    /** Whether a queryable has all the data there is under its key. */
    public final boolean complete;

    public final long sinceNs;

    /** What is to close when it is undeclared. */
    public final Handles held = new Handles();

    public Declaration(
            DeclarationKind kind, KeyExpr key, @Nullable Face owner, Handler handler, boolean complete, long sinceNs) {
        this.kind = kind;
        this.key = key;
        this.owner = owner;
        this.handler = handler;
        this.complete = complete;
        this.sinceNs = sinceNs;
    }

    /** Whether its session is kept from its key. */
    public boolean isRefused() {
        return owner != null && owner.refuses(key);
    }

    /** Whether the session has made it, or reaches the one that has without the gateway. */
    public boolean isLocalTo(Face face) {
        return owner != null && (face.equals(owner) || face.reachesDirectly(owner));
    }

    /** Whether the session is told of it. */
    public boolean isShownTo(Face face) {
        return !isLocalTo(face) && face.permissions.maySee(key);
    }

    /** Whether this queryable alone can answer a query on the key. */
    public boolean covers(KeyExpr asked) {
        return complete && key.includes(asked);
    }
}
