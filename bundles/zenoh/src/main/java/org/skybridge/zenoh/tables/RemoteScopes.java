package org.skybridge.zenoh.tables;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.session.SessionQuota;

/**
 * The prefixes that one session has numbered, and the {@link Resource}s of the keys that it has used, found by their
 * bytes.
 */
public final class RemoteScopes {
    private static final int MAX_CACHED_BYTES = 2 << 20;
    private static final int BYTES_PER_SCOPE = 80;

    /** So many scopes are kept after their token has gone, in case it comes back after all. */
    private static final int MAX_RETIRED = 1024;

    /** A key as a message gives it. One instance is reused for look-ups. */
    private static final class WireKey {
        @Nullable
        Scope scope;

        byte[] bytes = {};
        int from;
        int to;

        WireKey set(Scope scope, byte[] bytes, int from, int to) {
            this.scope = scope;
            this.bytes = bytes;
            this.from = from;
            this.to = to;
            return this;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof WireKey key
                    && Objects.equals(scope, key.scope)
                    && Arrays.equals(bytes, from, to, key.bytes, key.from, key.to);
        }

        @Override
        public int hashCode() {
            int hash = Objects.hashCode(scope);
            for (int i = from; i < to; i++) {
                hash = 31 * hash + bytes[i];
            }
            return hash;
        }
    }

    /** Scope 0. */
    public final Scope root = new Scope("");

    private final SessionQuota quota;
    private final Map<WireKey, Resource> cache = new HashMap<>();
    private final WireKey wanted = new WireKey();
    private final Set<Integer> retired = new LinkedHashSet<>();
    private @Nullable Scope[] byId = new Scope[16];
    private int cachedBytes;

    RemoteScopes(SessionQuota quota) {
        this.quota = quota;
    }

    public @Nullable Scope find(int id) {
        return id < byId.length ? byId[id] : null;
    }

    /** Scopes do not count as declarations, because Zenoh's Rust core never withdraws one. Only memory limits them. */
    public void put(int id, String prefix) throws MalformedException {
        remove(id);
        if (id >= byId.length) {
            int slots = Integer.highestOneBit(id) << 1;
            quota.require((long) Integer.BYTES * (slots - byId.length));
            byId = Arrays.copyOf(byId, slots);
        }
        quota.require((long) BYTES_PER_SCOPE + prefix.length());
        byId[id] = new Scope(prefix);
    }

    public void remove(int id) {
        Scope scope = find(id);
        if (scope != null) {
            int resourceBytes = scope.resource == null ? 0 : SessionQuota.cost(scope.prefix);
            quota.memory.refund((long) BYTES_PER_SCOPE + scope.prefix.length() + resourceBytes);
            byId[id] = null;
            retired.remove(id);
        }
    }

    /** For the whole key of a ROS entity's token. A node numbers its entities, so it never uses that key again. */
    public Handle retireOnClose(int id) {
        retired.remove(id);
        return () -> {
            if (find(id) != null && retired.add(id) && retired.size() > MAX_RETIRED) {
                remove(retired.iterator().next());
            }
        };
    }

    /** Finds the key that a scope and a suffix make. Allocates only when the session uses a key for the first time. */
    public Resource resource(Scope scope, byte[] bytes, int at, int length) throws MalformedException {
        if (length == 0) {
            if (scope.resource == null) {
                quota.require(SessionQuota.cost(scope.prefix));
                scope.resource = new Resource(parse(scope.prefix));
            }
            return scope.resource;
        }
        Resource known = cache.get(wanted.set(scope, bytes, at, at + length));
        return known != null ? known : remember(scope, Arrays.copyOfRange(bytes, at, at + length));
    }

    private Resource remember(Scope scope, byte[] suffix) throws MalformedException {
        Resource resource = new Resource(parse(scope.prefix + new String(suffix, StandardCharsets.UTF_8)));
        int cost = SessionQuota.cost(resource.key.text());
        if (cachedBytes + cost <= MAX_CACHED_BYTES && quota.memory.charge(cost)) {
            cachedBytes += cost;
        } else {
            quota.memory.refund(cachedBytes);
            cache.clear();
            cachedBytes = 0;
        }
        cache.put(new WireKey().set(scope, suffix, 0, suffix.length), resource);
        return resource;
    }

    public static KeyExpr parse(String text) throws MalformedException {
        KeyExpr key = KeyExpr.parse(bounded(text));
        if (key == null) {
            throw new MalformedException("'" + Words.printable(text) + "' is not a key expression");
        }
        return key;
    }

    public static String bounded(String text) throws MalformedException {
        if (text.length() > KeyExpr.MAX_BYTES) {
            throw new MalformedException("a key is longer than " + KeyExpr.MAX_BYTES + " bytes");
        }
        return text;
    }
}
