package org.skybridge.sim.machine;

import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** A virtual clock, what is due on it, and the one source of chance. */
public final class World {
    public static final long MS = 1_000_000;
    public static final long SECOND = 1000 * MS;

    private record Event(long atNs, long number, Runnable work) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atNs != other.atNs ? Long.compare(atNs, other.atNs) : Long.compare(number, other.number);
        }
    }

    public final Random random;

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long nowNs;
    private long scheduled;

    public World(long seed) {
        // Random's first draws are alike for neighbouring seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    public long nowNs() {
        return nowNs;
    }

    public void after(long delayNs, Runnable work) {
        events.add(new Event(nowNs + delayNs, scheduled++, work));
    }

    public void every(long periodNs, Runnable work) {
        after(periodNs, () -> {
            every(periodNs, work);
            work.run();
        });
    }

    public boolean chance(double probability) {
        return probability > 0 && random.nextDouble() < probability;
    }

    /** Both ends are included. */
    public long between(long least, long most) {
        return random.nextLong(least, most + 1);
    }

    public <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Runs what falls due in this time, or until the condition holds. */
    void pass(long nanos, BooleanSupplier done) {
        long endNs = nowNs + nanos;
        while (!done.getAsBoolean()) {
            if (events.isEmpty() || events.element().atNs() > endNs) {
                nowNs = endNs;
                return;
            }
            Event next = events.remove();
            nowNs = next.atNs();
            next.work().run();
        }
    }

    void pass(long nanos) {
        pass(nanos, () -> false);
    }
}
