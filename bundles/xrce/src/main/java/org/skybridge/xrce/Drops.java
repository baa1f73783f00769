package org.skybridge.xrce;

import org.skybridge.api.health.Counter;
import org.skybridge.api.health.Health;

/** A link's reasons for dropping a message or a sample; docs/xrce.md explains each. */
final class Drops {
    final Counter malformed;
    final Counter unsupported;
    final Counter unknownSession;
    final Counter unknownObject;
    final Counter lostOnWire;
    final Counter outOfOrder;
    final Counter beyondWindow;
    final Counter tooManyStreams;
    final Counter noMemory;
    final Counter oversizeBestEffort;
    final Counter oversizeReliable;
    final Counter bigEndian;
    final Counter expired;
    final Counter replyBacklog;
    final Counter sessionEnded;
    final Counter replyNotRead;
    final Counter lostInRestart;

    Drops(Health health) {
        malformed = health.drops("malformed_message");
        unsupported = health.drops("unsupported_submessage");
        unknownSession = health.drops("unknown_session");
        unknownObject = health.drops("unknown_object");
        lostOnWire = health.drops("lost_on_wire");
        outOfOrder = health.drops("out_of_order");
        beyondWindow = health.drops("beyond_window");
        tooManyStreams = health.drops("too_many_streams");
        noMemory = health.drops("no_memory");
        oversizeBestEffort = health.drops("oversize_best_effort");
        oversizeReliable = health.drops("oversize_reliable");
        bigEndian = health.drops("big_endian");
        expired = health.drops("expired_in_stream");
        replyBacklog = health.drops("reply_backlog");
        sessionEnded = health.drops("session_ended");
        replyNotRead = health.drops("reply_not_read");
        lostInRestart = health.drops("lost_in_restart");
    }
}
