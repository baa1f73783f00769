package org.skybridge.zenoh.tables;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.KeyIndex;

/** All that is declared on one link. */
public final class DeclarationTable {
    private final Map<DeclarationKind, KeyIndex<Declaration>> byKind = new EnumMap<>(DeclarationKind.class);
    private long version;

    public KeyIndex<Declaration> of(DeclarationKind kind) {
        return byKind.computeIfAbsent(kind, unused -> new KeyIndex<>());
    }

    /** Returns the declarations that intersect the key and that sessions have made, leaving out the gateway's own. */
    public List<Declaration> remote(DeclarationKind kind, KeyExpr key) {
        List<Declaration> found = of(kind).intersecting(key);
        found.removeIf(declaration -> declaration.owner == null);
        return found;
    }

    /** Returns the handlers of the gateway's own declarations that intersect the key, in a list that may be changed. */
    public List<Declaration.Handler> handlers(DeclarationKind kind, KeyExpr key) {
        return of(kind).intersecting(key).stream()
                .filter(declaration -> declaration.owner == null)
                .map(declaration -> declaration.handler)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** A resolved route stays valid for as long as this number stays the same. */
    public long version() {
        return version;
    }

    public void invalidateRoutes() {
        version++;
    }
}
