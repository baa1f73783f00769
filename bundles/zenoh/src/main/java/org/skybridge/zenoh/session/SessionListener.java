package org.skybridge.zenoh.session;

import org.skybridge.api.link.Peer;
import org.skybridge.zenoh.codec.Init;

/** Owns a link's sessions, and hears when they open and end. */
public interface SessionListener {
    /**
     * The handshake is complete.
     *
     * @param remote what the peer said of itself
     * @param agreed the sizes that both sides use
     * @return what is to take the session's network messages
     */
    MessageHandler onOpen(ZenohSession session, Init remote, Init agreed, SessionSender sender, SessionQuota quota);

    /** The session has ended, or its handshake has failed. */
    void onClosed(ZenohSession session, String why);

    /** Ends the peer's connection, if it has one, after a Close in either direction. */
    void hangUp(Peer peer);
}
