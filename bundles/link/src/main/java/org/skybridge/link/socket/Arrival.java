package org.skybridge.link.socket;

import org.skybridge.api.loop.Loop;

/** Dates a channel's input by when the channel was last seen empty, so that no sample looks younger than it is. */
public final class Arrival {
    /** More reads than any kernel buffer has datagrams or chunks, at the sizes that the transports ask for. */
    private static final int READS_PER_BUFFER = 16_384;

    private final Loop loop;
    private long sinceNs;
    private long markNs;
    private int readsSinceMark;
    private long readInPoll;
    private boolean paused;

    public Arrival(Loop loop) {
        this.loop = loop;
        // A connection may have waited to be accepted, with its input, through a stall.
        sinceNs = loop.arrivalNs();
        markNs = loop.nowNs();
        readInPoll = loop.polls();
    }

    /** For each read. */
    public long stamp() {
        // A poll that went by without a read found the channel empty, though the last read did not see that.
        boolean foundEmpty = !paused && loop.polls() - readInPoll > 1;
        readInPoll = loop.polls();
        paused = false;
        if (sinceNs == 0 || foundEmpty) {
            sinceNs = loop.arrivalNs();
            markNs = loop.nowNs();
            readsSinceMark = 0;
        } else if (++readsSinceMark == READS_PER_BUFFER) {
            // Under a load that never lets up, all that was there at the mark has been read by now.
            sinceNs = markNs;
            markNs = loop.nowNs();
            readsSinceMark = 0;
        }
        return sinceNs;
    }

    /** Reading stops for a while, though input may come. */
    public void pause() {
        stamp();
        paused = true;
    }

    /** The channel is watched again, so a poll that finds nothing in it shows that it is empty. */
    public void resume() {
        if (paused) {
            paused = false;
            readInPoll = loop.polls();
        }
    }

    public void drained() {
        sinceNs = 0;
    }
}
