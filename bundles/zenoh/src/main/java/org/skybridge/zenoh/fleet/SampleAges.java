package org.skybridge.zenoh.fleet;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.internal.support.SourceClock;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.routing.Face;

/**
 * Dates what a link receives. A gateway stamps its messages by its {@link GatewayClock}. Of any other writer there is
 * rmw_zenoh's wall-clock stamp, for a {@link SourceClock}. Each session has its own view of the clocks, so no peer can
 * spoil another's. What a router has shown of the gateways behind it is kept for its next session, whose first commands
 * come before any answer.
 */
public final class SampleAges implements Broker.Dating {
    /** A delay up to this is no age. So a stamp's coarseness never moves a sample to before a subscription. */
    private static final long JITTER_NS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Taken for a cached sample that cannot be dated. */
    private static final long UNKNOWN_AGE_NS = TimeUnit.MINUTES.toNanos(1);

    /** For each session. Past that, the one that was heard longest ago is forgotten. */
    private static final int MAX_SOURCES = 1024;

    /** A map's key that can be reused for look-ups, which a boxed number cannot. */
    private static final class Id {
        long number;

        Id set(long next) {
            number = next;
            return this;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Id id && id.number == number;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(number);
        }
    }

    private static final class Clocks {
        final GatewayClock ofPeer = new GatewayClock();

        final Map<Id, SourceClock> ofWriters = new LinkedHashMap<>(2, 1, true);

        /** The last one used, if the session is a node's, whose writers all read one clock. */
        @Nullable
        SourceClock ofNode;
    }

    private final LinkContext link;
    private final Map<Face, Clocks> bySession = new HashMap<>();
    private final Map<String, Map<Id, GatewayClock>> behindRouters = new HashMap<>();
    private final Id wanted = new Id();

    public SampleAges(LinkContext link) {
        this.link = link;
    }

    @Override
    public long ofNewest(Face from, Payload body, long receivedNs) {
        long writtenNs = receivedNs;
        long stampNs = stampNs(from, body);
        if (stampNs > 0) {
            writtenNs = gatewayClock(from, body).writtenNs(stampNs, link.nowNs());
        } else if (WriterMetadata.hasWallStamp(body)) {
            writtenNs = writerClock(from, body).onSample(WriterMetadata.sourceNs(body), link.nowNs());
        }
        return receivedNs - writtenNs > JITTER_NS ? Math.max(1, writtenNs) : receivedNs;
    }

    @Override
    public long ofHistory(Face from, Payload put, long receivedNs) {
        long stampNs = stampNs(from, put);
        if (stampNs > 0 && gatewayClock(from, put).hasAnswered()) {
            return ofNewest(from, put, receivedNs);
        }
        return receivedNs - UNKNOWN_AGE_NS;
    }

    /** Takes a gateway's answer to a question for its time. Returns whether another is needed soon. */
    boolean onAnswer(Face from, Payload answer, long askedNs) {
        long stampNs = stampNs(from, answer);
        return stampNs > 0 && gatewayClock(from, answer).onAnswer(askedNs, stampNs, link.nowNs());
    }

    /** A gateway behind a router has gone, and may return by another way. */
    void onPathLost(Face router, int gateway) {
        GatewayClock clock = gatewaysBehind(router).get(wanted.set(gateway));
        if (clock != null) {
            clock.onPathLost();
        }
    }

    /** A router is known again by its certificate, if it has one. */
    private Map<Id, GatewayClock> gatewaysBehind(Face router) {
        return behindRouters.computeIfAbsent(router.peer().identity(), unused -> new LinkedHashMap<>(2, 1, true));
    }

    void onClosed(Face face) {
        bySession.remove(face);
    }

    /** 0 if no gateway has stamped it. */
    private static long stampNs(Face from, Payload body) {
        long stampMs = from.isGateway ? body.stampMs : from.leadsToGateways ? WriterMetadata.markedStampMs(body) : 0;
        return TimeUnit.MILLISECONDS.toNanos(stampMs);
    }

    private GatewayClock gatewayClock(Face from, Payload body) {
        if (from.isGateway) {
            return clocksOf(from).ofPeer;
        }
        Map<Id, GatewayClock> clocks = gatewaysBehind(from);
        GatewayClock clock = clocks.get(wanted.set(WriterMetadata.markedOrigin(body) >> Integer.SIZE));
        return clock != null ? clock : add(clocks, new GatewayClock());
    }

    /** A node's new writer starts with what is known of the node's clock, so that its first sample is dated too. */
    private SourceClock writerClock(Face from, Payload body) {
        Clocks clocks = clocksOf(from);
        SourceClock clock = clocks.ofWriters.get(wanted.set(WriterMetadata.gidDigest(body)));
        if (clock == null) {
            clock = add(clocks.ofWriters, new SourceClock(false));
            if (clocks.ofNode != null) {
                clock.restore(clocks.ofNode.save());
            }
        }
        clocks.ofNode = from.leadsToGateways ? null : clock;
        return clock;
    }

    private Clocks clocksOf(Face face) {
        return bySession.computeIfAbsent(face, unused -> new Clocks());
    }

    /** Adds a clock under the id that was last looked up. */
    private <C> C add(Map<Id, C> clocks, C clock) {
        if (clocks.size() >= MAX_SOURCES) {
            clocks.remove(clocks.keySet().iterator().next());
        }
        clocks.put(new Id().set(wanted.number), clock);
        return clock;
    }
}
