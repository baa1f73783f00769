package org.skybridge.zenoh.tables;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.skybridge.zenoh.codec.Zenoh;

/** What can be declared on a key. */
public enum DeclarationKind {
    SUBSCRIBER(Zenoh.DECLARE_SUBSCRIBER, Zenoh.OF_SUBSCRIBERS),
    QUERYABLE(Zenoh.DECLARE_QUERYABLE, Zenoh.OF_QUERYABLES),
    TOKEN(Zenoh.DECLARE_TOKEN, Zenoh.OF_TOKENS);

    public final int declare;
    public final int undeclare;
    /** The kind's bit in an interest's options. */
    public final int option;

    DeclarationKind(int declare, int option) {
        this.declare = declare;
        this.undeclare = declare + 1;
        this.option = option;
    }

    /** Finds a kind by the id of its declaration or undeclaration message. */
    public static @Nullable DeclarationKind of(int id) {
        return Arrays.stream(values())
                .filter(kind -> kind.declare == (id & ~1))
                .findAny()
                .orElse(null);
    }
}
