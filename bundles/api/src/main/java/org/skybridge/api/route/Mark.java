package org.skybridge.api.route;

import org.skybridge.api.topic.Sample;

/**
 * Names a gateway's presence on a network, or a writer that it has made there. By marks, gateways that share more than
 * one network keep from carrying a sample back to where it has been, or from both carrying it.
 *
 * @param gateway random, and the same on all its links
 * @param link the number of its link to this network
 * @param source for a writer, the number of the link that its samples come from; else 0
 */
public record Mark(int gateway, int link, int source) {
    /** Links are numbered from 1 to this. */
    public static final int MAX_LINK = 1023;

    /** Of a writer that no gateway made. */
    public static final Mark NONE = new Mark(0, 0, 0);

    private static final int LINK_BITS = 10;
    private static final int SERIAL_BITS = 12;

    /** The mark within a {@link #origin}. */
    public static Mark ofOrigin(long origin) {
        int links = (int) origin >>> SERIAL_BITS;
        return new Mark((int) (origin >>> Integer.SIZE), links >>> LINK_BITS, links & MAX_LINK);
    }

    /** What {@link Sample#origin} must be for a marked writer's samples; the serial tells such writers apart. */
    public long origin(int serial) {
        long links = (long) link << LINK_BITS | source;
        return (long) gateway << Integer.SIZE | links << SERIAL_BITS | (serial & ((1 << SERIAL_BITS) - 1));
    }

    public boolean wrote(Sample sample) {
        return (sample.origin() ^ origin(0)) >>> SERIAL_BITS == 0;
    }

    /** The presence of the link that this writer's samples come from. */
    public Mark sourceLink() {
        return new Mark(gateway, source, 0);
    }
}
