package org.skybridge.dds.ros;

import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.dds.remote.ReaderMatch;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.Rtps;

/**
 * Chooses the server for a client's next call. Calls stay with one server for as long as it answers.
 *
 * <p>A crashed server is known to be gone only when its lease ends. A request that it has not acknowledged may have been
 * executed, so it cannot be sent to another. Where there is a choice, a server must therefore answer a heartbeat first.
 */
final class ServerChoice {
    /** For so long, an answer shows that a server runs. */
    private static final long FRESH_NS = 50 * Rtps.MILLISECOND_NS;

    private static final long PROBE_PERIOD_NS = 25 * Rtps.MILLISECOND_NS;
    /** With the default max_age, this leaves the call that finds the server dead time to reach the next. */
    private static final long GIVE_UP_NS = 250 * Rtps.MILLISECOND_NS;

    private final int writerEntity;
    private @Nullable RemoteEndpoint current;
    /** When the first probe was sent that the current server has not answered. */
    private long unansweredSinceNs;

    private long probedNs;

    /** The entity is that of the client's request writer. */
    ServerChoice(int writerEntity) {
        this.writerEntity = writerEntity;
    }

    /** Takes the servers' request readers. Null if the call has to wait, and be offered again. */
    @Nullable
    RemoteEndpoint choose(Collection<RemoteEndpoint> matched, Predicate<RemoteEndpoint> isReady, long nowNs) {
        List<RemoteEndpoint> servers = matched.stream().filter(isReady).toList();
        RemoteEndpoint preferred = current;
        if (preferred == null || !servers.contains(preferred)) {
            preferred = servers.isEmpty() ? null : servers.get(0);
            current = preferred;
            unansweredSinceNs = 0;
        }
        if (preferred == null || matched.size() == 1 || nowNs - preferred.answeredNs < FRESH_NS) {
            unansweredSinceNs = 0;
            return preferred;
        }
        if (preferred.answeredNs >= unansweredSinceNs) {
            unansweredSinceNs = nowNs;
        }
        for (RemoteEndpoint other : servers) {
            if (nowNs - unansweredSinceNs >= GIVE_UP_NS && nowNs - other.answeredNs < FRESH_NS) {
                current = other;
                unansweredSinceNs = 0;
                return other;
            }
        }
        probe(servers, nowNs);
        return null;
    }

    private void probe(List<RemoteEndpoint> servers, long nowNs) {
        if (nowNs - probedNs >= PROBE_PERIOD_NS) {
            probedNs = nowNs;
            for (RemoteEndpoint server : servers) {
                ReaderMatch proxy = server.proxyAt(writerEntity);
                if (proxy != null) {
                    proxy.heartbeat(true);
                }
            }
        }
    }
}
