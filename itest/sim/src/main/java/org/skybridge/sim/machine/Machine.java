package org.skybridge.sim.machine;

import static org.skybridge.sim.machine.World.MS;

import java.net.InetAddress;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.Selector;
import java.time.Instant;
import java.util.List;
import org.skybridge.link.host.Host;
import org.skybridge.link.host.KernelQueue;
import org.skybridge.scheduler.Platform;
import org.skybridge.testkit.FakeLink;

/** The gateway's host: its clocks, its selector and its sockets. It can stop the gateway for a while, as SIGSTOP does. */
public final class Machine implements Platform, Host {
    /** The wall clock at the world's start. Peers on a {@link FakeLink} read the same. */
    private static final long EPOCH_NS = FakeLink.EPOCH_NS + new FakeLink().nowNs();

    public final World world;
    public final Wiring wiring;

    private final VirtualSelector selector;
    private long monotonicOffsetNs;
    private long wallOffsetNs;
    private long stallNs;
    private int readingsToStall;
    private long frozenNs = -1;

    public Machine(World world, Tap tap) {
        this.world = world;
        selector = new VirtualSelector(world, this::stallIfDue);
        wiring = new Wiring(world, selector, tap);
    }

    /** Stops the gateway in its next sleep, or with a count above 0 at that reading of the clock. */
    public void stall(long nanos, int readings) {
        stallNs = nanos;
        readingsToStall = readings;
    }

    public boolean isStalling() {
        return stallNs > 0;
    }

    /** When the turn in progress was stopped half-way, or -1. */
    public long frozenNs() {
        return frozenNs;
    }

    public void stepWallClock(long nanos) {
        wallOffsetNs += nanos;
    }

    /** Moves the monotonic clock alone. */
    void shift(long nanos) {
        monotonicOffsetNs += nanos;
    }

    void onTurnEnded() {
        frozenNs = -1;
    }

    private void stallIfDue() {
        if (stallNs > 0 && readingsToStall == 0) {
            world.pass(stallNs);
            stallNs = 0;
        }
    }

    @Override
    public long monotonicNs() {
        if (readingsToStall > 0 && --readingsToStall == 0) {
            frozenNs = world.nowNs();
            stallIfDue();
        }
        return world.nowNs() + monotonicOffsetNs;
    }

    @Override
    public Instant wallClock() {
        return Instant.ofEpochSecond(0, EPOCH_NS + wallOffsetNs + world.nowNs());
    }

    @Override
    public Selector openSelector() {
        return selector;
    }

    @Override
    public void park(long nanos) {
        world.pass(Math.max(1000, Math.min(nanos, MS)));
    }

    @Override
    public void execute(Runnable work) {
        world.after(world.between(Line.QUICKEST_NS, 5 * MS), () -> {
            work.run();
            selector.wakeup();
        });
    }

    @Override
    public KernelQueue kernelQueue(SelectableChannel channel, int terminal) {
        return channel instanceof VirtualStream stream ? stream : null;
    }

    @Override
    public DatagramChannel openDatagramChannel() {
        return new VirtualDatagramChannel(wiring);
    }

    @Override
    public List<InetAddress> addresses() {
        return List.of(Wiring.LOOPBACK, Wiring.GATEWAY);
    }

    @Override
    public void close() {}
}
