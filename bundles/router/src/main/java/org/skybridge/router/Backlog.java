package org.skybridge.router;

import java.util.ArrayDeque;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/** The routes that wait for room on one link. They get it in turns, one sample each. */
final class Backlog {
    private static final int SAMPLES_PER_RUN = 1024;

    private final ArrayDeque<Route> routes = new ArrayDeque<>();
    private final ArrayDeque<Route> served = new ArrayDeque<>();
    private final Task task;

    Backlog(Loop loop, String link) {
        task = loop.task(link + " backlog", this::serve);
    }

    void add(Route route) {
        route.waiting = true;
        routes.add(route);
    }

    void remove(Route route) {
        if (route.waiting) {
            route.waiting = false;
            routes.remove(route);
            served.remove(route);
        }
    }

    void resume() {
        if (!routes.isEmpty()) {
            task.soon();
        }
    }

    private void serve() {
        for (int budget = SAMPLES_PER_RUN; budget > 0; ) {
            // A route that is refused joins the queue again at once, and so stays ahead of those that had a turn.
            for (int left = routes.size(); left > 0 && !routes.isEmpty(); left--) {
                Route route = routes.remove();
                route.waiting = false;
                if (route.forwardOne()) {
                    route.waiting = true;
                    served.add(route);
                }
            }
            if (served.isEmpty()) {
                return;
            }
            for (; !served.isEmpty(); budget--) {
                routes.add(served.remove());
            }
        }
        task.soon();
    }

    void close() {
        task.close();
    }
}
