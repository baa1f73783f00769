package org.skybridge.dds.remote;

import org.skybridge.dds.wire.EndpointData;

/** One of our writers or readers, as matching sees it. */
public interface LocalEndpoint {
    EndpointData data();

    void match(RemoteEndpoint remote);

    /** Harmless if they are not matched. */
    void unmatch(RemoteEndpoint remote);
}
