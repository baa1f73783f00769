package org.skybridge.testkit;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.health.Health;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Exchange;

/** An engine's world on a virtual clock, with no sockets. */
public final class FakeLink implements LinkContext {
    /** How long the process has been stopped within the running piece of work. */
    public long stalledNs;

    /** The wall clock when the monotonic one reads 0. */
    public static final long EPOCH_NS = 1_700_000_000_000_000_000L;

    public final FakeBuffers buffers = new FakeBuffers();
    public final FakeHealth health = new FakeHealth();
    public final FakeExchange exchange = new FakeExchange(health);
    public Datagrams datagrams;
    public FakeStore store = new FakeStore();
    public List<InetSocketAddress> listenAddresses = List.of();
    /** While set, background tasks get no turn, as on a loop that has much else to do. */
    public boolean backgroundWaits;

    /** How far the wall clock has been set since the start. */
    public long wallStepNs;

    private final List<FakeTask> tasks = new ArrayList<>();
    private long nowNs = 3_600_000_000_000L;

    /** Hands the engine one frame, and ends the turn. */
    public void deliver(Engine engine, Peer peer, byte[] frame) {
        engine.onFrame(peer, ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN), nowNs);
        endTurn();
    }

    /** Runs the tasks that asked to run soon. */
    public void endTurn() {
        for (boolean ran = true; ran; ) {
            ran = false;
            for (int i = 0; i < tasks.size(); i++) {
                FakeTask task = tasks.get(i);
                if (task.soon || (task.background && !backgroundWaits)) {
                    task.soon = false;
                    task.background &= backgroundWaits;
                    task.work.run();
                    ran = true;
                }
            }
        }
    }

    /** Moves the clock on, running each task at its deadline. */
    public void advance(long nanos) {
        long endNs = nowNs + nanos;
        endTurn();
        for (FakeTask next = dueBy(endNs); next != null; next = dueBy(endNs)) {
            nowNs = Math.max(nowNs, next.deadlineNs);
            next.cancel();
            next.work.run();
            endTurn();
        }
        nowNs = endNs;
    }

    private FakeTask dueBy(long endNs) {
        FakeTask first = null;
        for (int i = 0; i < tasks.size(); i++) {
            FakeTask task = tasks.get(i);
            if (task.deadlineNs <= endNs && (first == null || task.deadlineNs < first.deadlineNs)) {
                first = task;
            }
        }
        return first;
    }

    @Override
    public String name() {
        return "test";
    }

    @Override
    public long clockNs() {
        return nowNs + stalledNs;
    }

    @Override
    public long nowNs() {
        return nowNs;
    }

    @Override
    public long wallNs(long monotonicNs) {
        return EPOCH_NS + wallStepNs + monotonicNs;
    }

    @Override
    public Task task(String name, Runnable work) {
        FakeTask task = new FakeTask(work);
        tasks.add(task);
        return task;
    }

    @Override
    public Buffers buffers() {
        return buffers;
    }

    @Override
    public Exchange exchange() {
        return exchange;
    }

    @Override
    public Health health() {
        return health;
    }

    @Override
    public Datagrams datagrams() {
        return datagrams;
    }

    @Override
    public List<InetSocketAddress> listenAddresses() {
        return listenAddresses;
    }

    @Override
    public Store store() {
        return store;
    }

    private final class FakeTask implements Task {
        private final Runnable work;
        private long deadlineNs = Long.MAX_VALUE;
        private boolean soon;
        private boolean background;

        FakeTask(Runnable work) {
            this.work = work;
        }

        @Override
        public void at(long deadlineNs) {
            this.deadlineNs = deadlineNs;
        }

        @Override
        public void by(long deadlineNs) {
            at(Math.min(deadlineNs, this.deadlineNs));
        }

        @Override
        public void cancel() {
            deadlineNs = Long.MAX_VALUE;
        }

        @Override
        public void soon() {
            soon = true;
        }

        @Override
        public void inBackground() {
            background = true;
        }

        @Override
        public void wake() {
            soon();
        }

        @Override
        public void close() {
            tasks.remove(this);
        }
    }
}
