package org.skybridge.demo;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.Threads;

/**
 * Runs the vehicle on its own thread, as an application on {@code local}. While there is no registry the vehicle's time
 * stands still, and it catches up afterwards. The loop never takes this object's lock.
 */
final class VehicleRunner implements Handle {
    private static final VehicleTopic[] FEEDS = VehicleTopic.values();
    /** The longest pause that the vehicle catches up on. A suspend of the host may be longer. */
    private static final long LONGEST_ARREARS_NS = 400_000_000;

    private final Vehicle vehicle = new Vehicle(TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()));
    private final Sample command = new Sample();
    private final Thread thread = Threads.daemon("skybridge-demo", this::fly);
    private final List<Publisher> publishers = new ArrayList<>();
    private @Nullable Subscription commands;
    private long obeyed;
    private volatile boolean closed;

    void start() {
        thread.start();
    }

    synchronized void attach(Registry registry) {
        for (VehicleTopic feed : FEEDS) {
            publishers.add(registry.advertise(TopicId.fromLocal(feed.topic), feed.spec()));
        }
        commands = registry.subscribe(TopicId.toLocal(Vehicle.COMMAND_TOPIC), "demo-vehicle");
    }

    synchronized void detach() {
        publishers.forEach(Publisher::close);
        publishers.clear();
        if (commands != null) {
            commands.close();
            commands = null;
        }
    }

    synchronized long obeyed() {
        return obeyed;
    }

    synchronized String describe() {
        return vehicle.describe();
    }

    private void fly() {
        long dueNs = System.nanoTime();
        while (!closed) {
            long nowNs = System.nanoTime();
            if (dueNs > nowNs) {
                LockSupport.parkNanos(dueNs - nowNs);
            } else if (tick()) {
                dueNs = Math.max(dueNs + Vehicle.TICK_NS, nowNs - LONGEST_ARREARS_NS);
            } else {
                LockSupport.parkNanos(Vehicle.TICK_NS);
            }
        }
    }

    private synchronized boolean tick() {
        if (commands == null) {
            return false;
        }
        while (commands.update(command)) {
            obeyed += vehicle.obey(command) ? 1 : 0;
        }
        vehicle.advance();
        for (int i = 0; i < FEEDS.length; i++) {
            if (vehicle.isDue(FEEDS[i])) {
                publishers.get(i).publish(vehicle.report(FEEDS[i]));
            }
        }
        return true;
    }

    @Override
    public void close() {
        closed = true;
    }
}
