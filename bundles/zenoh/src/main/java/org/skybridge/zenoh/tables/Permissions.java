package org.skybridge.zenoh.tables;

import org.skybridge.zenoh.codec.KeyExpr;

/** The keys that a session's certificate gives it. */
public interface Permissions {
    Permissions ALL = new Permissions() {};

    /** Whether the session may declare, send, receive and ask on the key. */
    default boolean mayUse(KeyExpr key) {
        return true;
    }

    /** Whether the session may be told of a declaration on the key. */
    default boolean maySee(KeyExpr key) {
        return true;
    }

    /** The session has tried a key that it may not use. */
    default void onDenied(KeyExpr key) {}
}
