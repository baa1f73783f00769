package org.skybridge.mavlink.routing;

import org.jspecify.annotations.Nullable;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.text.Words;
import org.skybridge.mavlink.dialect.Message;

/** What the doctor says of one sender. Frames only leave numbers here; the text is made once a second. */
final class SenderFindings {
    private static final long WINDOW_NS = 10_000_000_000L;
    private static final long STANDS_NS = 60_000_000_000L;
    private static final int FEWEST_LOST = 5;

    private final Sender sender;
    /** The sender's totals at the start of the last two windows, so that a figure covers 10 to 20 s. */
    private long oldReceived;

    private long oldLost;
    private long markReceived;
    private long markLost;
    private long markNs;

    private @Nullable Message undelivered;
    private int unknownTarget;
    private long undeliveredFrames;
    private long undeliveredNs;

    SenderFindings(Sender sender) {
        this.sender = sender;
    }

    void onUnknownTarget(Message message, int target, long nowNs) {
        undelivered = message;
        unknownTarget = target;
        undeliveredFrames++;
        undeliveredNs = nowNs;
    }

    void review(FindingSet findings, Endpoint endpoint, AddressSet known, long nowNs) {
        long lost = sender.lost - oldLost;
        long sent = lost + sender.received - oldReceived;
        if (lost >= FEWEST_LOST && 100 * lost >= sent) {
            findings.raise(
                    "frames_lost",
                    endpoint.nameOf(sender),
                    "by their sequence numbers, " + lost + " of the last " + sent + " frames from "
                            + endpoint.nameOf(sender) + " did not arrive (" + 100 * lost / sent + " %)",
                    "Check the radio, the cable and the baud rate. Frames that another router kept back, or that two programs number as one sender, also count as lost.");
        }
        if (nowNs - markNs >= WINDOW_NS) {
            markNs = nowNs;
            oldReceived = markReceived;
            oldLost = markLost;
            markReceived = sender.received;
            markLost = sender.lost;
        }
        if (undelivered != null && nowNs - undeliveredNs < STANDS_NS) {
            findings.raise(
                    "unknown_target",
                    endpoint.nameOf(sender),
                    endpoint.nameOf(sender) + " sent " + undelivered.layout().name() + " to "
                            + AddressSet.text(unknownTarget) + ", which no link had heard; "
                            + Words.count(undeliveredFrames, "frame") + " went nowhere",
                    "Check the sender's target, and that the target is connected and sends heartbeats. The links have heard "
                            + known + ".");
        }
    }
}
