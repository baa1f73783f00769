package org.skybridge.dds;

import org.skybridge.api.health.Counter;
import org.skybridge.api.health.Health;

/** The reasons for which a link drops frames and samples. */
final class Drops {
    final Counter malformed;
    final Counter otherHost;
    final Counter otherDomain;
    final Counter otherParticipant;
    final Counter unknownWriter;
    final Counter duplicate;
    final Counter beforeMatch;
    final Counter lost;
    final Counter notCdr;
    final Counter tooLarge;
    final Counter noMemory;
    final Counter windowFull;
    final Counter expired;
    final Counter readerOverrun;
    final Counter readerClosed;
    final Counter discoveryFull;
    final Counter noReplyReader;
    final Counter lateReply;

    Drops(Health health) {
        malformed = health.drops("malformed");
        otherHost = health.drops("other_host");
        otherDomain = health.drops("other_domain");
        otherParticipant = health.drops("other_participant");
        unknownWriter = health.drops("unknown_writer");
        duplicate = health.drops("duplicate");
        beforeMatch = health.drops("before_match");
        lost = health.drops("lost_in_transit");
        notCdr = health.drops("not_cdr");
        tooLarge = health.drops("too_large");
        noMemory = health.drops("no_memory");
        windowFull = health.drops("window_full");
        expired = health.drops("expired");
        readerOverrun = health.drops("reader_overrun");
        readerClosed = health.drops("reader_closed");
        discoveryFull = health.drops("discovery_full");
        noReplyReader = health.drops("no_reply_reader");
        lateReply = health.drops("late_reply");
    }
}
