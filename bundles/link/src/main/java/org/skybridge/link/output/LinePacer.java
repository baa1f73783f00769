package org.skybridge.link.output;

import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.link.context.LinkScope;

/**
 * Keeps a wire's samples to its line rate. They wait in their routes, where they can expire and take turns, and not in
 * the kernel, where a time reply would queue behind them.
 */
public final class LinePacer implements Handle {
    /** The loop's timers are good to a millisecond, so two keep the line busy. */
    private static final long AHEAD_NS = 2_000_000;

    private static final long SECOND_NS = 1_000_000_000;

    private final LinkScope link;
    private final Loop loop;
    private final Task reopen;
    private long bytesPerSecond;
    private long freeAtNs;
    private boolean full;

    public LinePacer(LinkScope link) {
        this.link = link;
        loop = link.loop;
        reopen = link.task("pacing", () -> {
            full = false;
            link.resume();
        });
    }

    /** Has waiting samples offered again. While the rate stays, the line must first send what it was given. */
    public void rate(long bytesPerSecond) {
        if (bytesPerSecond == this.bytesPerSecond && full) {
            return;
        }
        if (bytesPerSecond != this.bytesPerSecond) {
            this.bytesPerSecond = bytesPerSecond;
            freeAtNs = 0;
        }
        reopen.at(0);
    }

    /** Stays 0 until the timer has run, so that a new sample cannot slip ahead of those that wait. */
    public int room() {
        if (bytesPerSecond == 0) {
            return Integer.MAX_VALUE;
        }
        long spareNs = AHEAD_NS - Math.max(0, freeAtNs - loop.nowNs());
        return full ? 0 : (int) Math.max(1, spareNs * bytesPerSecond / SECOND_NS);
    }

    /** When the line will have sent all that it was given, if that is known and still to come. */
    long freeAtNs() {
        return Math.max(freeAtNs, loop.nowNs());
    }

    public void spend(int bytes) {
        if (bytesPerSecond == 0) {
            return;
        }
        long nowNs = loop.nowNs();
        freeAtNs = Math.max(freeAtNs, nowNs) + bytes * SECOND_NS / bytesPerSecond;
        if (freeAtNs - nowNs >= AHEAD_NS) {
            full = true;
            reopen.at(freeAtNs - AHEAD_NS * 3 / 4);
        } else {
            link.resume();
        }
    }

    @Override
    public void close() {
        reopen.close();
    }
}
