package org.skybridge.xrce.agent;

import static org.skybridge.xrce.stream.StreamCounters.NEXT;
import static org.skybridge.xrce.stream.StreamCounters.UNACKNOWLEDGED;

import java.util.SplittableRandom;
import org.skybridge.xrce.stream.StreamCounters;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.CdrWriter;
import org.skybridge.xrce.wire.Xrce;

/**
 * Moves a new session's reliable stream on by a random number of blank messages. Boards with the same firmware would
 * otherwise all stand at the same number, and that number is all that a quiet board can show of who it is.
 */
final class StreamOffset {
    private static final int MOST_BLANKS = 256;

    private final Streams streams;
    private final CdrWriter nothing = new CdrWriter(0);
    private int blanksLeft;

    StreamOffset(Streams streams) {
        this.streams = streams;
        blanksLeft = 1 + new SplittableRandom(streams.context.link().nowNs()).nextInt(MOST_BLANKS);
    }

    /** Sends the next blank if the stream is idle, so that a command waits behind one at most. */
    void advance() {
        StreamCounters counters = streams.context.counters();
        if (blanksLeft > 0 && counters.get(Xrce.RELIABLE, UNACKNOWLEDGED) == counters.get(Xrce.RELIABLE, NEXT)) {

            blanksLeft--;
            // Clients ignore a DATA that is for no reader.
            streams.send(Xrce.RELIABLE, Xrce.DATA, 0, Xrce.NO_REQUEST, nothing);
            streams.flush();
        }
    }
}
