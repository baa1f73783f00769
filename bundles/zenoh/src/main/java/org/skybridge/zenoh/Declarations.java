package org.skybridge.zenoh;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.skybridge.zenoh.codec.KeyExpr;

/** All that is declared on one link. */
final class Declarations {
    private final Map<Kind, KeyIndex<Declaration>> byKind = new EnumMap<>(Kind.class);
    private long version;

    KeyIndex<Declaration> of(Kind kind) {
        return byKind.computeIfAbsent(kind, unused -> new KeyIndex<>());
    }

    /** Those that sessions have made, and not the gateway. */
    List<Declaration> remote(Kind kind, KeyExpr key) {
        List<Declaration> found = of(kind).intersecting(key);
        found.removeIf(declaration -> declaration.owner == null);
        return found;
    }

    /** A route holds for as long as this stays the same. */
    long version() {
        return version;
    }

    void invalidateRoutes() {
        version++;
    }
}
