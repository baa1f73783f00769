package org.skybridge.zenoh.routing;

import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.tables.Face;

/** Tells when a message would have arrived with the least delay from its writer; never after it did arrive. */
public interface Dating {
    /** For a sample or a query that comes straight from its writer. */
    long ofNewest(Face from, Payload body);

    /** For a sample from a cache, which counts as old unless it is known not to be. */
    long ofHistory(Face from, Payload put);
}
