package org.skybridge.web.viewer;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.util.ArrayDeque;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.Test;

/** The window against a link with a rate, a delay and an endless buffer, such as an SSH tunnel. */
public class PingWindowTest {
    private static final long MS = 1_000_000;

    private record Pong(long number, long atNs) {}

    /** Of the last 20 of 30 seconds. */
    private record Outcome(long longestQueueMs, long bytesPerSecond) {}

    private static Outcome run(long offeredPerSecond, long linkPerSecond, long delayMs) {
        PingWindow window = new PingWindow(0, 500 * MS);
        ArrayDeque<Pong> pongs = new ArrayDeque<>(List.of(new Pong(window.ping(0), 2 * delayMs * MS)));
        long freeNs = 0;
        long waiting = 0;
        long longestNs = 0;
        long sent = 0;
        for (long nowNs = 0; nowNs < 30_000 * MS; nowNs += MS) {
            boolean woken = nowNs % Viewers.TICK_NS == 0;
            if (woken) {
                waiting = Math.min(waiting + offeredPerSecond / 20, offeredPerSecond / 4);
            }
            while (!pongs.isEmpty() && pongs.peekFirst().atNs <= nowNs) {
                window.onPong(pongs.removeFirst().number, nowNs);
                woken |= waiting > 0;
            }
            while (woken) {
                int bytes = (int) Math.min(waiting, window.room(nowNs));
                waiting -= bytes;
                window.onSent(bytes);
                woken = bytes > 0 && waiting > 0;
                freeNs = Math.max(freeNs, nowNs) + bytes * 1000L * MS / linkPerSecond;
                if (window.wantsPing(nowNs)) {
                    pongs.addLast(new Pong(window.ping(nowNs), freeNs + 2 * delayMs * MS));
                }
                if (nowNs >= 10_000 * MS) {
                    longestNs = Math.max(longestNs, freeNs - nowNs);
                    sent += bytes;
                }
            }
            assertFalse(window.isDead(nowNs));
        }
        return new Outcome(longestNs / MS, sent / 20);
    }

    @Test
    public void aSlowLinkIsKeptBusyWithLittleQueued() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 100; i++) {
            long link = random.nextLong(10_000, 1_000_000);
            long offered = link * random.nextLong(2, 20);
            long delayMs = random.nextLong(0, 100);
            Outcome outcome = run(offered, link, delayMs);
            String place = offered + " over " + link + " with " + delayMs + " ms: " + outcome;
            assertTrue(place, outcome.longestQueueMs < 1000);
            assertTrue(place, outcome.bytesPerSecond > link * 0.7);
        }
    }

    @Test
    public void aFastLinkTakesAllHoweverFarAway() {
        for (long delayMs : List.of(0L, 20L, 300L)) {
            assertEquals(500_000, (double) run(500_000, 10_000_000, delayMs).bytesPerSecond, 5000);
        }
    }

    @Test
    public void aViewerThatStopsAnsweringGetsNoMoreAndIsGivenUp() {
        PingWindow window = new PingWindow(0, 500 * MS);
        window.onPong(window.ping(0), MS);
        window.ping(500 * MS);
        assertTrue(window.room(600 * MS) > 0);
        assertEquals(0, window.room(900 * MS));
        // An answer to a ping that was never sent counts for nothing.
        window.onPong(3, 900 * MS);
        assertEquals(0, window.heardSinceNs());
        assertFalse(window.isDead(29_000 * MS));
        assertTrue(window.isDead(31_000 * MS));
    }
}
