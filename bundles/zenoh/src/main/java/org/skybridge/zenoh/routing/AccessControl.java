package org.skybridge.zenoh.routing;

import org.skybridge.zenoh.codec.KeyExpr;

/**
 * Decides which keys one session may use. The routing keeps the answers until {@link Broker#onAccessChanged} is called,
 * so no message pays for them.
 */
public interface AccessControl {
    AccessControl ALLOW_ALL = new AccessControl() {};

    /** Whether samples and queries on the key are kept from the session, and its own from everyone else. */
    default boolean refuses(KeyExpr key) {
        return false;
    }

    /** When the last refusal of the key ended. The session gets no sample that reached this host earlier. */
    default long allowedSinceNs(KeyExpr key) {
        return Long.MIN_VALUE;
    }

    /** The session has made a declaration. It takes effect only after this call, so it can be refused in time. */
    default void onDeclared(Declaration declaration) {}

    /** A declaration has been undone, by the session or because the session has ended. */
    default void onUndeclared(Declaration declaration) {}

    /** Whether the session's input must flow on, however slow the subscribers of its blocking samples are. */
    default boolean isVehicle() {
        return false;
    }

    /** A batch has come from the session. */
    default void onHeard(long nowNs) {}
}
