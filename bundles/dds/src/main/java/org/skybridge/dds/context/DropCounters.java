package org.skybridge.dds.context;

import org.skybridge.api.health.Counter;
import org.skybridge.api.health.Health;

/** The reasons for which a link drops frames and samples. */
public final class DropCounters {
    public static final String READER_CLOSED = "reader_closed";
    public static final String UNKNOWN_WRITER = "unknown_writer";

    public final Counter malformed;
    public final Counter otherHost;
    public final Counter otherDomain;
    public final Counter otherParticipant;
    public final Counter unknownWriter;
    public final Counter duplicate;
    public final Counter beforeMatch;
    public final Counter lost;
    public final Counter notCdr;
    public final Counter tooLarge;
    public final Counter noMemory;
    public final Counter windowFull;
    public final Counter expired;
    public final Counter readerOverrun;
    public final Counter readerClosed;
    public final Counter discoveryFull;
    public final Counter noReplyReader;
    public final Counter lateReply;

    DropCounters(Health health) {
        malformed = health.drops("malformed");
        otherHost = health.drops("other_host");
        otherDomain = health.drops("other_domain");
        otherParticipant = health.drops("other_participant");
        unknownWriter = health.drops(UNKNOWN_WRITER);
        duplicate = health.drops("duplicate");
        beforeMatch = health.drops("before_match");
        lost = health.drops("lost_in_transit");
        notCdr = health.drops("not_cdr");
        tooLarge = health.drops("too_large");
        noMemory = health.drops("no_memory");
        windowFull = health.drops("window_full");
        expired = health.drops("expired");
        readerOverrun = health.drops("reader_overrun");
        readerClosed = health.drops(READER_CLOSED);
        discoveryFull = health.drops("discovery_full");
        noReplyReader = health.drops("no_reply_reader");
        lateReply = health.drops("late_reply");
    }
}
