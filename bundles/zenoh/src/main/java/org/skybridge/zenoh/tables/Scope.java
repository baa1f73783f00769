package org.skybridge.zenoh.tables;

import org.jspecify.annotations.Nullable;

/** A key prefix that has a number on the wire. */
public final class Scope {
    public final String prefix;

    /** The prefix taken as a whole key, which is how declared publishers send. */
    @Nullable
    Resource resource;

    Scope(String prefix) {
        this.prefix = prefix;
    }
}
