package org.skybridge.zenoh.session;

import org.skybridge.zenoh.codec.Zenoh;

/** Why the gateway drops a session: the reason in its Close, and the code and advice of its finding. */
record SessionFault(int reason, String code, String advice) {
    static final SessionFault PAST_LIMIT =
            new SessionFault(Zenoh.INVALID, SessionQuota.LIMIT, "Declare fewer or shorter keys.");
    static final SessionFault MALFORMED = new SessionFault(
            Zenoh.INVALID, "malformed_message", "Check that it speaks Zenoh 1.x, and that the line loses no frames.");
    static final SessionFault UNSUPPORTED = new SessionFault(Zenoh.UNSUPPORTED, "unsupported_peer", "Use Zenoh 1.x.");
    static final SessionFault NO_MEMORY =
            new SessionFault(Zenoh.MAX_SESSIONS, "no_memory", "See sky:loop for the budget.");
    static final SessionFault STUCK = new SessionFault(
            Zenoh.UNRESPONSIVE, "stuck_subscriber", "Check that it is running, and that its link is fast enough.");
}
