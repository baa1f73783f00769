package org.skybridge.zenoh.routing;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.KeyIndex;

/** All that is declared on one link. */
public final class DeclarationTable {
    private final Map<DeclarationKind, KeyIndex<Declaration>> byKind = new EnumMap<>(DeclarationKind.class);
    private long version;

    KeyIndex<Declaration> of(DeclarationKind kind) {
        return byKind.computeIfAbsent(kind, unused -> new KeyIndex<>());
    }

    /** Returns the declarations that intersect the key and that sessions have made, leaving out the gateway's own. */
    public List<Declaration> remote(DeclarationKind kind, KeyExpr key) {
        List<Declaration> found = of(kind).intersecting(key);
        found.removeIf(declaration -> declaration.owner == null);
        return found;
    }

    /** A resolved route stays valid for as long as this number stays the same. */
    public long version() {
        return version;
    }

    public void invalidateRoutes() {
        version++;
    }
}
