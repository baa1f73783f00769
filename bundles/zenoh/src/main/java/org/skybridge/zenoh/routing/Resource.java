package org.skybridge.zenoh.routing;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * A key that one session uses, with the routes of its samples and queries. The routes are resolved again only after
 * declarations have changed.
 */
final class Resource {
    private static final PushDestination[] NO_DESTINATIONS = {};
    private static final Declaration.Handler[] NO_HANDLERS = {};
    private static final Declaration[] NO_QUERYABLES = {};

    final KeyExpr key;

    /** For queries that go to a session. */
    boolean isCommand;

    long sampleVersion = -1;

    /** Whether a publisher keeps a cache of the key's samples. */
    boolean isDurable;

    /** Whether its samples go to a device, a gateway or a route, so that their age matters. */
    boolean isDated;

    PushDestination[] destinations = NO_DESTINATIONS;
    Declaration.Handler[] handlers = NO_HANDLERS;
    /** Counts each sample, if some subscriber is not allowed to have the samples. */
    @Nullable
    Counter refusal;

    long queryVersion = -1;
    /** One for each session, those that cover the key first. */
    Declaration[] queryables = NO_QUERYABLES;

    /** For each of the queryables. */
    DropReport[] queryDrops = {};

    int covering;

    Resource(KeyExpr key) {
        this.key = key;
    }
}
