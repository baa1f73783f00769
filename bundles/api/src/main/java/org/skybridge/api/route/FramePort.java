package org.skybridge.api.route;

import java.nio.ByteBuffer;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReport;

/**
 * One peer's place in a network of addressed frames, such as MAVLink's. Frames pass between the ports of one family
 * unaltered, in one turn, and without entering the registry. Rules treat the family as a topic of that name: a frame
 * crosses from one link to another if a rule carries that name, and that rule's {@code max_age} holds. On the loop.
 */
@ProviderType
public interface FramePort extends Handle {
    /** The protocol's side of a port. It learns which addresses lie behind its peer, and applies its own filters. */
    @ConsumerType
    interface Receiver {
        /** Whether a frame between these addresses is for this port's peer. Addresses mean nothing to the router. */
        boolean reaches(int source, int target);

        /**
         * Sends the borrowed frame, and leaves its position as it was. Frames are not queued.
         *
         * @param drops is for {@link org.skybridge.api.link.Peer#send}
         * @return false if there is no room, which the router counts as a drop
         */
        boolean offer(ByteBuffer frame, long expiresNs, DropReport drops);
    }

    /** Offers a frame to each other port that it reaches. One that reaches none is counted as {@code no_route}. */
    void forward(ByteBuffer frame, int source, int target, long receivedNs);
}
