package org.skybridge.zenoh;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.codec.KeyExpr;

/** Where one session's messages on one key go. It is resolved again only after declarations have changed. */
final class Route {
    private static final Target[] NO_TARGETS = {};
    private static final Declaration.Local[] NO_LOCALS = {};
    private static final Declaration[] NO_QUERYABLES = {};

    final KeyExpr key;

    long sampleVersion = -1;
    Target[] targets = NO_TARGETS;
    Declaration.Local[] locals = NO_LOCALS;
    /** Counts each sample that some subscriber may not have. */
    @Nullable
    Counter refusal;

    long queryVersion = -1;
    /** One for each session, those that cover the key first. */
    Declaration[] queryables = NO_QUERYABLES;

    /** For each of the queryables. */
    DropReport[] queryDrops = {};

    int covering;

    Route(KeyExpr key) {
        this.key = key;
    }
}
