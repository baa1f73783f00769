package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.util.List;
import java.util.stream.IntStream;

/** A ROS 2 node that starts, writes one sample as soon as it has matched, and then leaves or crashes. */
final class Visitor extends RosPeer {
    private static final int READERS = 15;
    private static final long LONGEST_STAY_NS = 8 * SECOND;

    private final Flow flow;
    private final Runnable onGone;
    private final long leavesNs;
    private boolean matched;
    private Flow.Entry sample;

    /** It writes beside the flow's own source. Its line reorders, so its sample may overtake its announcements. */
    Visitor(Scene scene, int number, Flow flow, Runnable onGone) {
        super(scene, "visitor" + number, !flow.source.sharesClock());
        this.flow = flow;
        this.onGone = onGone;
        life = -number;
        line.reordering = 0.5;
        leavesNs = world.nowNs() + LONGEST_STAY_NS;
        boot();
        leaveWhenDone();
    }

    @Override
    List<Flow> written() {
        return List.of(flow);
    }

    @Override
    List<Flow> read() {
        return IntStream.range(0, READERS)
                .mapToObj(i -> new Flow(this, this, "/" + name + "/topic" + i, true, 0))
                .toList();
    }

    @Override
    void flush() {
        if (!matched && sinkOf(flow) != null) {
            matched = true;
            world.after(0, () -> sample = scene.ledger.publish(flow, this, Ledger.LEAST_BYTES));
        }
    }

    private void leaveWhenDone() {
        if (world.nowNs() < leavesNs && (sample == null || (sample.owed && !sample.delivered))) {
            world.after(100 * MS, this::leaveWhenDone);
            return;
        }
        boolean politely = world.chance(0.7);
        scene.note(this + (politely ? " leaves" : " crashes"));
        halt(politely);
        onGone.run();
    }
}
