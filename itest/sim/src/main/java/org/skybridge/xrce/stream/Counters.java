package org.skybridge.xrce.stream;

import java.util.stream.IntStream;
import org.skybridge.api.link.Store;
import org.skybridge.xrce.wire.Xrce;

/** Lets the simulation start the agent's sessions at another sequence number than 0. */
public final class Counters {
    private Counters() {}

    public static Store.Slot startAt(Store.Slot slot, int sequence) {
        for (int stream : new int[] {Xrce.BEST_EFFORT, Xrce.RELIABLE}) {
            int first = stream * (StreamCounters.COUNT / StreamCounters.STREAMS);
            IntStream.of(
                            StreamCounters.EXPECTED,
                            StreamCounters.ANNOUNCED,
                            StreamCounters.UNACKNOWLEDGED,
                            StreamCounters.NEXT,
                            StreamCounters.FRAGMENTS_END)
                    .forEach(counter -> slot.set(first + counter, sequence));
        }
        return slot;
    }
}
