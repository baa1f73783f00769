package org.skybridge.zenoh.session;

import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.WireReader;

/** Takes what an open session receives. The reader and its bytes are borrowed until the call returns. */
public interface MessageHandler {
    /** A batch has come, even if it holds only a KeepAlive. */
    void onHeard(long nowNs);

    /** Reads the network messages of one Frame, or one reassembled message, and stops at whatever follows them. */
    void onMessages(WireReader in, boolean reliable, long receivedNs) throws MalformedException;
}
