package org.skybridge.internal.support;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;

/** Limits one peer's endpoints, domains and memory, so that one peer cannot use up what all need. On the loop. */
public final class EndpointQuota implements Handle {
    /** The limit that a request would pass. */
    public enum Limit {
        ENDPOINTS,
        DOMAINS,
        MEMORY
    }

    /** An endpoint also costs its topic node, its route and its counterpart on another link. */
    private static final int BYTES_PER_ENDPOINT = 3072;

    /** A name is copied into saved sessions, findings and announcements. */
    private static final int BYTES_PER_CHARACTER = 8;

    private final BudgetShare memory;
    private final int maxEndpoints;
    private final int maxDomains;

    /** A domain counts until the peer leaves, because a link stays in a domain for a while after its last endpoint. */
    private final Set<Integer> domains = new HashSet<>();

    private int endpoints;

    public EndpointQuota(Buffers budget, int maxEndpoints, int maxDomains) {
        this.memory = new BudgetShare(budget);
        this.maxEndpoints = maxEndpoints;
        this.maxDomains = maxDomains;
    }

    /** Estimates the memory that endpoints take in the whole gateway, given the length of their names and types. */
    public static long bytesOf(int endpoints, int characters) {
        return (long) BYTES_PER_ENDPOINT * endpoints + (long) BYTES_PER_CHARACTER * characters;
    }

    /** The peer's share of the budget, for whatever else the peer makes the gateway hold. */
    public Buffers memory() {
        return memory;
    }

    /**
     * Counts endpoints in a domain, and their memory.
     *
     * @return null if they fit; otherwise the limit that they would pass, and nothing is counted
     */
    public @Nullable Limit take(int count, int domain, long bytes) {
        if (endpoints + count > maxEndpoints) {
            return Limit.ENDPOINTS;
        }
        if (domains.size() >= maxDomains && !domains.contains(domain)) {
            return Limit.DOMAINS;
        }
        if (!memory.charge(bytes)) {
            return Limit.MEMORY;
        }
        endpoints += count;
        domains.add(domain);
        return null;
    }

    /** Gives back what {@link #take} counted, except the domain. */
    public void release(int count, long bytes) {
        endpoints -= count;
        memory.refund(bytes);
    }

    /** Gives all memory back to the budget. */
    @Override
    public void close() {
        memory.close();
    }
}
