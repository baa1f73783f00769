package org.skybridge.router.topics;

import java.util.LinkedHashSet;
import java.util.Set;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/** The endpoints on one network that have no route, each by the task that closes it. */
public final class IdleEndpoints {
    /** How long they stay: longer than a vehicle takes to reboot, so that ROS 2 sees no rediscovery. */
    public static final long LINGER_NS = 15_000_000_000L;

    /** Enough for 120 vehicles that reboot together. A device that keeps inventing topics must not fill the network. */
    public static final int MAX_ENDPOINTS = 8192;

    private final Loop loop;
    private final Set<Task> closers = new LinkedHashSet<>();

    IdleEndpoints(Loop loop) {
        this.loop = loop;
    }

    void begin(Task closer) {
        closer.by(loop.nowNs() + IdleEndpoints.LINGER_NS);
        if (closers.add(closer) && closers.size() > MAX_ENDPOINTS) {
            Task oldest = closers.iterator().next();
            closers.remove(oldest);
            oldest.at(loop.nowNs());
        }
    }

    void end(Task closer) {
        closer.cancel();
        closers.remove(closer);
    }
}
