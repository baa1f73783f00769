package org.skybridge.zenoh.session;

import java.util.Map;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;

/** The reasons for which a Zenoh link loses a message. The manual explains each. */
public final class ZenohDrops {
    final Counter malformed;
    public final Counter noSession;
    public final Counter tooManySessions;
    final Counter repeatedFrame;
    final Counter lostFrame;
    final Counter brokenFragments;
    public final Counter oversize;
    public final Counter noMemory;

    public final Counter vehicleRefused;
    public final Counter notAllowed;

    public final Counter noSubscriber;
    public final Counter tooManyQueries;
    public final Counter lateReply;
    public final Counter notCdr;
    public final Counter hashMismatch;
    public final Counter repeatedSample;

    /** For a message on its way to a session that is not a device's. */
    public final DropReport ofOthers;

    ZenohDrops(Health health) {
        malformed = health.drops("malformed");
        noSession = health.drops("no_session");
        tooManySessions = health.drops("too_many_sessions");
        repeatedFrame = health.drops("repeated_frame");
        lostFrame = health.drops("lost_frame");
        brokenFragments = health.drops("broken_fragments");
        oversize = health.drops("oversize");
        noMemory = health.drops("no_memory");

        vehicleRefused = health.drops("vehicle_refused");
        notAllowed = health.drops("not_allowed");

        noSubscriber = health.drops("no_subscriber");
        tooManyQueries = health.drops("too_many_queries");
        lateReply = health.drops("late_reply");
        notCdr = health.drops("not_cdr");
        hashMismatch = health.drops("type_hash_mismatch");
        repeatedSample = health.drops("repeated_sample");

        Map<DropReason, Counter> byReason = Map.of(
                DropReason.QUEUE_FULL, health.drops("slow_subscriber"),
                DropReason.SESSION_ENDED, health.drops("session_closed"),
                DropReason.BEFORE_SUBSCRIPTION, health.drops("before_subscription"),
                DropReason.SUPERSEDED, health.drops("superseded"),
                DropReason.NO_MEMORY, noMemory,
                DropReason.NOT_CDR, notCdr);
        Counter expired = health.drops("expired");
        ofOthers = (reason, messages) -> byReason.getOrDefault(reason, expired).add(messages);
    }
}
