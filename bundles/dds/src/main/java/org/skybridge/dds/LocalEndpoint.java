package org.skybridge.dds;

/** One of our writers or readers, as matching sees it. */
interface LocalEndpoint {
    EndpointData data();

    void match(RemoteEndpoint remote);

    /** Harmless if they are not matched. */
    void unmatch(RemoteEndpoint remote);
}
