package org.skybridge.link.host;

/** What the kernel has taken from one channel and not yet got rid of. On the loop, while the channel is open. */
public interface KernelQueue {
    /** Bytes that a driver has not sent, or that a TCP peer has not acknowledged. USB drivers round it up. */
    int bytes();

    /** How long bytes may stay here on a healthy line, as of the last call of {@link #bytes}. */
    long healthyDelayNs();

    /** Has a terminal's driver drop its bytes, which not all drivers do. A socket keeps them. */
    default void discard() {}
}
