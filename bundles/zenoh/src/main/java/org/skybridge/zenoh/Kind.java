package org.skybridge.zenoh;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.skybridge.zenoh.codec.Wire;

/** What can be declared on a key. */
enum Kind {
    SUBSCRIBER(Wire.DECLARE_SUBSCRIBER, Wire.OF_SUBSCRIBERS),
    QUERYABLE(Wire.DECLARE_QUERYABLE, Wire.OF_QUERYABLES),
    TOKEN(Wire.DECLARE_TOKEN, Wire.OF_TOKENS);

    final int declare;
    final int undeclare;
    /** Its bit in an interest's options. */
    final int option;

    Kind(int declare, int option) {
        this.declare = declare;
        this.undeclare = declare + 1;
        this.option = option;
    }

    /** By the id of its declaration or undeclaration. */
    static @Nullable Kind of(int id) {
        return Arrays.stream(values())
                .filter(kind -> kind.declare == (id & ~1))
                .findAny()
                .orElse(null);
    }
}
