package org.skybridge.mavlink.routing;

import org.skybridge.mavlink.dialect.Frame;

/** Remembers the latest 8,192 frames by a hash, to tell the copies that redundant links bring. */
final class Duplicates {
    private static final int SIZE = 8192;
    private static final int WAYS = 8;
    /** Later than this, an equal frame on another link of a group is a new one whose number has come round. */
    private static final long LATEST_COPY_NS = 10_000_000_000L;

    private final long[] hashes = new long[SIZE];
    private final long[] seenNs = new long[SIZE];
    /** A bit for each link that has brought the frame. */
    private final long[] links = new long[SIZE];

    /**
     * Notes a frame, and returns whether it is a copy.
     *
     * @param link the link's bit if it is in a group, else 0. A frame that comes twice on one link was sent twice.
     * @param periodNs within this time, any repeat is a copy
     */
    boolean isCopy(Frame frame, long link, long periodNs, long nowNs) {
        long hash = 0;
        for (int i = frame.at; i < frame.at + frame.length; i++) {
            hash = (Long.rotateLeft(hash, 5) ^ frame.bytes[i]) * 0x9E3779B97F4A7C15L;
        }
        int first = (int) (hash >>> 48) & (SIZE - WAYS);
        int index = first;
        for (int i = first; i < first + WAYS && hashes[index] != hash; i++) {
            if (hashes[i] == hash || seenNs[i] < seenNs[index]) {
                index = i;
            }
        }
        long ageNs = hashes[index] == hash ? nowNs - seenNs[index] : Long.MAX_VALUE;
        boolean copy = ageNs < periodNs || (link != 0 && ageNs < LATEST_COPY_NS && (links[index] & link) == 0);
        hashes[index] = hash;
        // Counting from the latest copy would block a frame for as long as its sender repeats it.
        seenNs[index] = copy ? seenNs[index] : nowNs;
        links[index] = copy ? links[index] | link : link;
        return copy;
    }
}
