package org.skybridge.zenoh;

import org.jspecify.annotations.Nullable;

/** A key prefix that has a number on the wire. */
final class Scope {
    final String prefix;
    /** The route of the prefix taken as a whole key, which is how declared publishers send. */
    @Nullable
    Route route;

    Scope(String prefix) {
        this.prefix = prefix;
    }
}
