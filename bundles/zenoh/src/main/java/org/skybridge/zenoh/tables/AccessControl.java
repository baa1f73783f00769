package org.skybridge.zenoh.tables;

import org.skybridge.zenoh.codec.KeyExpr;

/**
 * Keeps a vehicle's session from the keys that another vehicle has. The routing keeps the answers until its routes are
 * invalidated, so no message pays for them.
 */
public interface AccessControl {
    /** Whether samples and queries on the key are kept from the session, and its own from everyone else. */
    boolean refuses(KeyExpr key);

    /** When the last refusal of the key ended. The session gets no sample that reached this host earlier. */
    long allowedSinceNs(KeyExpr key);

    /** Whether the session's input must flow on, however slow the subscribers of its blocking samples are. */
    boolean isVehicle();

    /** A batch has come from the session. */
    void onHeard(long nowNs);
}
