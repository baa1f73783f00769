package org.skybridge.api.route;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.topic.Sample;

/**
 * The frames of one message from one sender, as the router knows them. A protocol that forwards whole frames between its
 * own links, as MAVLink does, finds each frame's receivers itself. The router tells it where the rules let the frame go,
 * and shows the traffic to the shell and the metrics. Nothing here allocates per frame. On the loop.
 */
@ProviderType
public interface FramePort extends Handle {
    /** How far rules may thin a message. A denial blocks any. */
    enum Kind {
        /** It crosses if a rule matches it, at that rule's rate. */
        TELEMETRY,
        /** It may be a command, so only a rule that names it without a wildcard limits its rate. */
        UNKNOWN,
        /** It crosses wherever any rule joins two links, at its full rate. Its drops raise findings. */
        ESSENTIAL
    }

    /**
     * The way to one link.
     *
     * @param to the link's name
     * @param intervalNs the rate limit's period, or 0 for none
     * @param forwarded counts each frame that one peer was sent
     */
    record Route(String to, long intervalNs, long maxAgeNs, Counter forwarded, DropReport drops) {}

    /**
     * Publishes a frame that has arrived in this port's topic node, and returns its routes. If there is none, the frame
     * is counted as dropped.
     */
    List<Route> accept(Sample frame);
}
