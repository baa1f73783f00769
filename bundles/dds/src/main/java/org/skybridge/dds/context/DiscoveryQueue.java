package org.skybridge.dds.context;

import java.util.ArrayDeque;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;

/**
 * A participant's discovery work, cut into short steps that run in order as background work of the loop. However many
 * nodes start or stop at once, a sample then waits for one step at most.
 */
public final class DiscoveryQueue implements Handle {
    private static final int MAX_BYTES = 4 << 20;
    private static final int STEP_BYTES = 128;

    private record Step(int bytes, Runnable work) {}

    private final Task task;
    private final ArrayDeque<Step> steps = new ArrayDeque<>();
    private long bytes;
    private boolean running;

    public DiscoveryQueue(LinkContext link) {
        task = link.task("dds discovery", this::runStep);
    }

    public void add(Runnable work) {
        add(0, work);
    }

    /** For a step that holds on to so many bytes. */
    public void add(int heldBytes, Runnable work) {
        steps.add(new Step(STEP_BYTES + heldBytes, work));
        bytes += STEP_BYTES + heldBytes;
        task.inBackground();
    }

    /** Called before each datagram. Past its bound, the queue is worked off at once, so that no step is lost. */
    public void makeRoom() {
        while (bytes > MAX_BYTES && !running) {
            runStep();
        }
    }

    private void runStep() {
        Step step = steps.poll();
        if (step == null) {
            return;
        }
        bytes -= step.bytes();
        if (!steps.isEmpty()) {
            task.inBackground();
        }
        running = true;
        try {
            step.work().run();
        } finally {
            running = false;
        }
    }

    public void runAll() {
        while (!steps.isEmpty()) {
            runStep();
        }
    }

    /** Runs the steps that are left, since some give memory and offers back. */
    @Override
    public void close() {
        runAll();
        task.close();
    }
}
