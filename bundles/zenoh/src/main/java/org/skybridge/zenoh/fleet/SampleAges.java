package org.skybridge.zenoh.fleet;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Dating;
import org.skybridge.zenoh.support.RecentValues;
import org.skybridge.zenoh.tables.Face;

/**
 * Dates what a link receives. A gateway stamps its messages by its {@link GatewayClock}. Of any other writer there is
 * rmw_zenoh's wall-clock stamp, for a {@link WriterClock}. Each session has its own view of the clocks, so no peer can
 * spoil another's. What a router has shown of the gateways behind it is kept for its next session, whose first commands
 * come before any answer.
 */
public final class SampleAges implements Dating {
    /** A delay up to this is no age. So a stamp's coarseness never moves a sample to before a subscription. */
    private static final long JITTER_NS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Taken for a cached sample that cannot be dated. */
    private static final long UNKNOWN_AGE_NS = TimeUnit.MINUTES.toNanos(1);

    /** For each session. */
    private static final int MAX_SOURCES = 1024;

    private static final class Clocks {
        final GatewayClock ofPeer = new GatewayClock();
        final RecentValues<WriterClock> ofWriters = new RecentValues<>(MAX_SOURCES, WriterClock::new);

        /** The last one used, if the session is a node's, whose writers all read one clock. */
        @Nullable
        WriterClock ofNode;
    }

    private final LinkContext link;
    private final Map<Face, Clocks> bySession = new HashMap<>();

    /** A router is known again by its certificate, if it has one. */
    private final Map<String, RecentValues<GatewayClock>> behindRouters = new HashMap<>();

    public SampleAges(LinkContext link) {
        this.link = link;
    }

    @Override
    public long ofNewest(Face from, Payload body) {
        long writtenNs = body.receivedNs;
        long stampNs = stampNs(from, body);
        if (stampNs > 0) {
            writtenNs = gatewayClock(from, body).writtenNs(stampNs, link);
        } else if (WriterMetadata.hasWallStamp(body)) {
            Clocks clocks = clocksOf(from);
            WriterClock clock = clocks.ofWriters.get(WriterMetadata.gidDigest(body));
            writtenNs = clock.onSample(WriterMetadata.sourceNs(body), clocks.ofNode, link);
            clocks.ofNode = from.leadsToGateways ? null : clock;
        }
        return body.receivedNs - writtenNs > JITTER_NS ? Math.max(1, writtenNs) : body.receivedNs;
    }

    @Override
    public long ofHistory(Face from, Payload put) {
        boolean canDate = stampNs(from, put) > 0 && gatewayClock(from, put).hasAnswered();
        return canDate ? ofNewest(from, put) : put.receivedNs - UNKNOWN_AGE_NS;
    }

    /** Takes a gateway's answer to a question for its time. Returns whether another is needed soon. */
    boolean onAnswer(Face from, Payload answer, long askedNs) {
        long stampNs = stampNs(from, answer);
        return stampNs > 0 && gatewayClock(from, answer).onAnswer(askedNs, stampNs, link.clockNs());
    }

    /** 0 if no gateway has stamped it. */
    private static long stampNs(Face from, Payload body) {
        long stampMs = from.isGateway ? body.stampMs : from.leadsToGateways ? WriterMetadata.markedStampMs(body) : 0;
        return TimeUnit.MILLISECONDS.toNanos(stampMs);
    }

    private GatewayClock gatewayClock(Face from, Payload body) {
        return from.isGateway
                ? clocksOf(from).ofPeer
                : clocksBehind(from).get(WriterMetadata.markedOrigin(body) >> Integer.SIZE);
    }

    private Clocks clocksOf(Face face) {
        Clocks clocks = bySession.get(face);
        if (clocks == null) {
            clocks = new Clocks();
            bySession.put(face, clocks);
            face.held.add(() -> bySession.remove(face));
        }
        return clocks;
    }

    /** It makes no clock, since those of gateways that sent nothing would displace the ones in use. */
    void onPathLost(Face router, int gateway) {
        GatewayClock clock = clocksBehind(router).find(gateway);
        if (clock != null) {
            clock.onPathLost();
        }
    }

    private RecentValues<GatewayClock> clocksBehind(Face router) {
        return behindRouters.computeIfAbsent(
                router.session.peer.identity(), unused -> new RecentValues<>(MAX_SOURCES, GatewayClock::new));
    }
}
