package org.skybridge.xrce.stream;

import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;

/** A link's reasons for dropping a message or a sample; docs/doctor.md explains each. */
public final class XrceDrops {
    public final Counter malformed;
    public final Counter unsupported;
    public final Counter unknownSession;
    public final Counter unknownObject;
    final Counter lostOnWire;
    public final Counter outOfOrder;
    final Counter beyondWindow;
    final Counter tooManyStreams;
    public final Counter oversizeBestEffort;
    public final Counter oversizeReliable;

    /** For what is not a sample on its way to a device. */
    public final DropReport counting;

    public XrceDrops(Health health) {
        malformed = health.drops("malformed_message");
        unsupported = health.drops("unsupported_submessage");
        unknownSession = health.drops("unknown_session");
        unknownObject = health.drops("unknown_object");
        lostOnWire = health.drops("lost_on_wire");
        outOfOrder = health.drops("out_of_order");
        beyondWindow = health.drops("beyond_window");
        tooManyStreams = health.drops("too_many_streams");

        oversizeBestEffort = health.drops("oversize_best_effort");
        oversizeReliable = health.drops("oversize_reliable");

        counting = DropReport.counting(health);
    }
}
