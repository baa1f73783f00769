package org.skybridge.zenoh.session;

import org.skybridge.api.link.Peer;

/** Owns a link's sessions, and hears when they open and end. */
public interface SessionListener {
    /** The handshake is complete. Returns what is to take the session's network messages. */
    MessageHandler onOpen(ZenohSession session, SessionSender sender, SessionQuota quota);

    /** The session has ended, or its handshake has failed. */
    void onClosed(ZenohSession session, String why);

    /** Ends the peer's connection, if it has one, after a Close in either direction. */
    void hangUp(Peer peer);
}
