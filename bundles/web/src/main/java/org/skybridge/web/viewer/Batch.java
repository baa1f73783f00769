package org.skybridge.web.viewer;

import java.util.Arrays;
import org.skybridge.api.topic.Sample;

/**
 * The samples of one write. They are chosen in fair turns and sent in the order of their times, since some viewers
 * date a sample by the latest time that they were told. All viewers use the same batch, one after the other.
 */
final class Batch {
    private static final int INDEX_BITS = 12;
    private static final int MAX_SAMPLES = 1 << INDEX_BITS;

    final Sample sample = new Sample();
    final Frames frames = new Frames();

    /** Each is a sample's time, with its index in place of the lowest bits. */
    private final long[] order = new long[MAX_SAMPLES];
    /** Sample i lies from bounds[i] to bounds[i + 1]. */
    private final int[] bounds = new int[MAX_SAMPLES + 1];

    private int count;

    boolean hasRoom(int bytes) {
        return count < MAX_SAMPLES && frames.size() < bytes;
    }

    /** Takes what was written to {@link #frames} since the last call as one sample. */
    void add(long timeNs) {
        order[count] = (timeNs & -MAX_SAMPLES) | count;
        bounds[++count] = frames.size();
    }

    void moveTo(Frames out, Session session) {
        Arrays.sort(order, 0, count);
        for (int i = 0; i < count; i++) {
            int index = (int) order[i] & (MAX_SAMPLES - 1);
            session.onTime(out, order[i] - index);
            out.copy(frames, bounds[index], bounds[index + 1]);
        }
    }

    void clear() {
        count = 0;
        frames.clear();
    }
}
