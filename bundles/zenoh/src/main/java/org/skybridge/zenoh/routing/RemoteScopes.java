package org.skybridge.zenoh.routing;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.session.SessionQuota;

/**
 * The prefixes that one session has numbered, and the {@link Resource}s of the keys that it has used, found by their
 * bytes.
 */
final class RemoteScopes {
    private static final int MAX_CACHED_BYTES = 2 << 20;
    private static final int FIRST_SLOTS = 16;
    private static final int BYTES_PER_SCOPE = 80;

    /** So many scopes are kept after their token has gone, in case it comes back after all. */
    private static final int MAX_RETIRED = 1024;

    /** Scope 0. */
    final Scope root = new Scope("");

    private final SessionQuota quota;
    private @Nullable Scope[] byId = new Scope[FIRST_SLOTS];
    private @Nullable Cached[] cache = new Cached[FIRST_SLOTS];
    private int cached;
    private int cachedBytes;

    /** The scope that is the whole key of a ROS entity's token, by the token's id. */
    private final Map<Long, Integer> ofToken = new HashMap<>();

    private final Set<Integer> retired = new LinkedHashSet<>();

    private static final class Cached {
        final Scope scope;
        final byte[] suffix;
        final int hash;
        final Resource resource;

        Cached(Scope scope, byte[] suffix, int hash, Resource resource) {
            this.scope = scope;
            this.suffix = suffix;
            this.hash = hash;
            this.resource = resource;
        }
    }

    RemoteScopes(SessionQuota quota) {
        this.quota = quota;
    }

    @Nullable
    Scope find(int id) {
        return id < byId.length ? byId[id] : null;
    }

    /** Scopes do not count as declarations, because Zenoh's Rust core never withdraws one. Only memory limits them. */
    void put(int id, String prefix) throws MalformedException {
        remove(id);
        if (id >= byId.length) {
            int slots = Integer.highestOneBit(id) << 1;
            quota.require((long) Integer.BYTES * (slots - byId.length));
            byId = Arrays.copyOf(byId, slots);
        }
        Scope scope = new Scope(prefix);
        charge(scope, BYTES_PER_SCOPE + prefix.length());
        byId[id] = scope;
    }

    private void charge(Scope scope, int bytes) throws MalformedException {
        quota.require(bytes);
        scope.bytes += bytes;
    }

    void remove(int id) {
        Scope scope = find(id);
        if (scope != null) {
            quota.memory.refund(scope.bytes);
            byId[id] = null;
            retired.remove(id);
        }
    }

    /** A node numbers its entities, so it has no further use for the key of such a token once that has gone. */
    void onEntityToken(long token, int scopeId) {
        ofToken.put(token, scopeId);
        retired.remove(scopeId);
    }

    void onTokenGone(long token) {
        Integer scopeId = ofToken.remove(token);
        if (scopeId != null && find(scopeId) != null && retired.add(scopeId) && retired.size() > MAX_RETIRED) {
            remove(retired.iterator().next());
        }
    }

    /** Finds the key that a scope and a suffix make. Allocates only when the session uses a key for the first time. */
    Resource resource(Scope scope, byte[] bytes, int at, int length) throws MalformedException {
        if (length == 0) {
            if (scope.resource == null) {
                charge(scope, SessionQuota.cost(scope.prefix));
                scope.resource = new Resource(parse(scope.prefix));
            }
            return scope.resource;
        }
        int hash = scope.prefix.hashCode();
        for (int i = at; i < at + length; i++) {
            hash = 31 * hash + bytes[i];
        }
        for (int slot = firstSlot(hash); ; slot = nextSlot(slot)) {
            Cached entry = cache[slot];
            if (entry == null) {
                return remember(scope, Arrays.copyOfRange(bytes, at, at + length), hash);
            }
            if (entry.hash == hash
                    && entry.scope.equals(scope)
                    && Arrays.equals(entry.suffix, 0, entry.suffix.length, bytes, at, at + length)) {
                return entry.resource;
            }
        }
    }

    private Resource remember(Scope scope, byte[] suffix, int hash) throws MalformedException {
        Resource resource = new Resource(parse(scope.prefix + new String(suffix, StandardCharsets.UTF_8)));
        int cost = SessionQuota.cost(resource.key.text());
        if (cachedBytes + cost <= MAX_CACHED_BYTES && quota.memory.charge(cost)) {
            cachedBytes += cost;
        } else {
            quota.memory.refund(cachedBytes);
            cache = new Cached[FIRST_SLOTS];
            cached = 0;
            cachedBytes = 0;
        }
        if (2 * cached >= cache.length) {
            @Nullable Cached[] smaller = cache;
            cache = new Cached[2 * smaller.length];
            Arrays.stream(smaller).filter(Objects::nonNull).forEach(this::insert);
        }
        insert(new Cached(scope, suffix, hash, resource));
        cached++;
        return resource;
    }

    private void insert(Cached entry) {
        int slot = firstSlot(entry.hash);
        while (cache[slot] != null) {
            slot = nextSlot(slot);
        }
        cache[slot] = entry;
    }

    private int firstSlot(int hash) {
        return ((hash * 0x9e3779b9) >>> 16) & (cache.length - 1);
    }

    private int nextSlot(int slot) {
        return (slot + 1) & (cache.length - 1);
    }

    static KeyExpr parse(String text) throws MalformedException {
        KeyExpr key = KeyExpr.parse(bounded(text));
        if (key == null) {
            throw new MalformedException("'" + Words.printable(text) + "' is not a key expression");
        }
        return key;
    }

    static String bounded(String text) throws MalformedException {
        if (text.length() > KeyExpr.MAX_BYTES) {
            throw new MalformedException("a key is longer than " + KeyExpr.MAX_BYTES + " bytes");
        }
        return text;
    }
}
