package org.skybridge.web.viewer;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.web.channel.Channel;
import org.skybridge.web.channel.ChannelTable;

/** One viewer's feeds. Those that have samples take turns, one sample each, so that a busy topic crowds out no other. */
public final class Feeds implements Handle {
    /** While other viewers hold much memory, samples above this size are skipped. */
    static final int LARGE_BYTES = 256 << 10;

    private static final AtomicLong SERIAL = new AtomicLong();

    /** Writes a sample as its viewer wants it. */
    public interface Encoder {
        /**
         * Writes a borrowed sample, or returns false if it cannot be read.
         *
         * @param fits whether the sample is known to have the channel's layout
         */
        boolean write(Sample sample, boolean fits, Frames out);
    }

    private final ChannelTable table;
    private final Set<Feed> all = new LinkedHashSet<>();
    private final ArrayDeque<Feed> ready = new ArrayDeque<>();
    private long followedVersion = -1;
    private long tooSlow;
    private long wrongLayout;

    public Feeds(ChannelTable table) {
        this.table = table;
    }

    /** Sends every sample; with an interval other than 0, only the newest, once in each interval. */
    public Handle open(Channel channel, long intervalNs, Encoder encoder) {
        Feed feed = new Feed(table, channel, "web#" + SERIAL.incrementAndGet(), intervalNs, encoder);
        all.add(feed);
        follow(feed);
        return () -> {
            all.remove(feed);
            feed.close();
        };
    }

    /** Finds the feeds that have samples. Call it often, also while the viewer takes nothing. */
    void poll(long nowNs) {
        if (followedVersion != table.version()) {
            followedVersion = table.version();
            all.forEach(this::follow);
        }
        for (Feed feed : all) {
            tooSlow += feed.trim(nowNs);
            enqueue(feed, nowNs);
        }
    }

    private void follow(Feed feed) {
        try {
            feed.follow();
        } catch (RefusedException replacedOrFull) {
            // The next poll tries again.
            followedVersion = -1;
        }
    }

    private void enqueue(Feed feed, long nowNs) {
        if (!feed.queued && feed.isReady(nowNs)) {
            feed.queued = true;
            ready.addLast(feed);
        }
    }

    /** Gives turns until the batch has that many bytes. The turns go on from there at the next call. */
    void fill(Batch batch, int roomBytes, boolean shortOfMemory, long nowNs) {
        Sample sample = batch.sample;
        while (!ready.isEmpty() && batch.hasRoom(roomBytes)) {
            Feed feed = ready.removeFirst();
            feed.queued = false;
            long missed = feed.take(sample, nowNs);
            if (missed >= 0) {
                tooSlow += missed;
                if (shortOfMemory && sample.length() > LARGE_BYTES) {
                    tooSlow++;
                } else if (!feed.encoder.write(sample, feed.fits, batch.frames)) {
                    wrongLayout++;
                }
                batch.add(feed.timeNs);
                enqueue(feed, nowNs);
            }
        }
    }

    boolean hasBacklog() {
        return !ready.isEmpty();
    }

    /** The samples that were skipped because the viewer or its link was too slow. */
    public long tooSlow() {
        return tooSlow;
    }

    /** The samples that were skipped because they do not fit their definition. */
    public long wrongLayout() {
        return wrongLayout;
    }

    @Override
    public void close() {
        all.forEach(Feed::close);
        all.clear();
        ready.clear();
    }
}
