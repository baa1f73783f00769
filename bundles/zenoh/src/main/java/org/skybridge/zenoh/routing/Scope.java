package org.skybridge.zenoh.routing;

import org.jspecify.annotations.Nullable;

/** A key prefix that has a number on the wire. */
final class Scope {
    final String prefix;
    /** The prefix taken as a whole key, which is how declared publishers send. */
    @Nullable
    Resource resource;

    /** What it has taken of its session's memory. */
    int bytes;

    Scope(String prefix) {
        this.prefix = prefix;
    }
}
