package org.skybridge.api.link;

import java.util.Set;

/**
 * What the gateway knows of a protocol without running it.
 *
 * @param options the keys that its links take, beside {@code protocol}, {@code at}, {@code domain} and {@code namespace}
 * @param serialFraming the name of its framing on a serial line
 */
public record ProtocolInfo(String name, Set<Trait> traits, Set<String> options, String serialFraming) {
    /** Default routing joins the links that serve devices to each other, and to those that reach ROS. */
    public enum Trait {
        SERVES_DEVICES,
        REACHES_ROS,
        /** It is the client of one peer, and speaks first. */
        DIALS,
        /** Its peers connect again by themselves, so the link may reset a connection to take old samples back. */
        PEERS_RECONNECT,
        /** It has no {@code at}, and opens its sockets through {@link Datagrams}. */
        OWN_SOCKETS,
        /** Its peer takes it for a flight controller. It gets only the topics that it names, and limits its own rates. */
        ACTS_AS_DEVICE,
        /**
         * It forwards whole frames between its own links, through {@link org.skybridge.api.route.FramePort}, and carries no
         * topic. Its framing is used on every medium, and {@link Engine#onPeerUp} is called for every port and connection.
         */
        FORWARDS_FRAMES
    }

    public ProtocolInfo {
        traits = Set.copyOf(traits);
        options = Set.copyOf(options);
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
