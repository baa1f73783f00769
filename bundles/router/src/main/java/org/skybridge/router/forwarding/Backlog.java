package org.skybridge.router.forwarding;

import java.util.ArrayDeque;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/** The routes that wait for room on one link. They get it in turns, one sample each. */
public final class Backlog {
    private static final int SAMPLES_PER_RUN = 1024;

    private final ArrayDeque<SampleRoute> routes = new ArrayDeque<>();
    private final ArrayDeque<SampleRoute> inTurn = new ArrayDeque<>();
    private final Task task;

    public Backlog(Loop loop, String link) {
        task = loop.task(link + " backlog", this::serve);
    }

    void add(SampleRoute route) {
        route.waiting = true;
        routes.add(route);
    }

    void remove(SampleRoute route) {
        if (route.waiting) {
            route.waiting = false;
            routes.remove(route);
            inTurn.remove(route);
        }
    }

    public void resume() {
        if (!routes.isEmpty()) {
            task.soon();
        }
    }

    /** A route that is refused sits out the rest of the run, and is ahead of the others in the next. */
    private void serve() {
        while (!routes.isEmpty()) {
            inTurn.addFirst(routes.removeLast());
        }
        try {
            for (int budget = inTurn.size() + SAMPLES_PER_RUN; budget > 0 && !inTurn.isEmpty(); budget--) {
                SampleRoute route = inTurn.remove();
                route.waiting = false;
                if (route.forwardOne()) {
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
