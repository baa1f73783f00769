package org.skybridge.sim.machine;

/** Sees the bytes at the edge of the gateway's process. Of its input it sees only frames that came whole. */
public interface Tap {
    Tap NONE = new Tap() {};

    /** They lie in the kernel's buffer now. */
    default void arrived(byte[] bytes) {}

    default void read(byte[] bytes) {}

    default void written(byte[] bytes) {}

    /** A line that had stopped delivers what the kernel holds. The gateway should have written none of it after this time. */
    default void released(long sinceNs) {}
}
