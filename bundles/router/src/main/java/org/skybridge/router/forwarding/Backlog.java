package org.skybridge.router.forwarding;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/**
 * The routes that wait for room on one link. They share it by bytes, as in start-time fair queueing, so a topic that
 * needs less than its share is not held up by a burst of large samples.
 */
public final class Backlog {
    private static final int SAMPLES_PER_RUN = 1024;

    /** Roughly what a protocol adds to each sample. */
    private static final int HEADER_BYTES = 16;

    private static final Comparator<SampleRoute> LEAST_SERVED = (a, b) ->
            a.servedBytes != b.servedBytes ? Long.compare(a.servedBytes, b.servedBytes) : Long.compare(a.turn, b.turn);

    private final List<SampleRoute> refused = new ArrayList<>();
    private final PriorityQueue<SampleRoute> inTurn = new PriorityQueue<>(LEAST_SERVED);
    private final Task task;

    /** What the route that was served last had had before. A route saves no share up while it does not wait. */
    private long levelBytes;

    private long turns;

    public Backlog(Loop loop, String link) {
        task = loop.task(link + " backlog", this::serve);
    }

    void add(SampleRoute route) {
        route.waiting = true;
        route.servedBytes = Math.max(route.servedBytes, levelBytes);
        if (route.turn == 0) {
            route.turn = ++turns;
        }
        refused.add(route);
    }

    void remove(SampleRoute route) {
        if (route.waiting) {
            route.waiting = false;
            refused.remove(route);
            inTurn.remove(route);
        }
    }

    public void resume() {
        if (!refused.isEmpty()) {
            task.soon();
        }
    }

    /** A route that is refused sits out the rest of the run, and keeps its place for the next. */
    private void serve() {
        while (!refused.isEmpty()) {
            inTurn.add(refused.remove(refused.size() - 1));
        }
        try {
            for (int budget = inTurn.size() + SAMPLES_PER_RUN; budget > 0 && !inTurn.isEmpty(); budget--) {
                SampleRoute route = inTurn.remove();
                route.waiting = false;
                if (route.forwardOne()) {
                    levelBytes = Math.max(levelBytes, route.servedBytes);
                    route.servedBytes += route.offeredBytes + HEADER_BYTES;
                    route.turn = ++turns;
                    route.waiting = true;
                    inTurn.add(route);
                }
            }
        } finally {
            if (!inTurn.isEmpty()) {
                task.soon();
            }
        }
    }

    public void close() {
        task.close();
    }
}
