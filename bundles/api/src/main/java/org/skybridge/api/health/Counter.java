package org.skybridge.api.health;

/** Counts on the loop, with no look-up. */
public final class Counter {
    private long value;

    public void increment() {
        value++;
    }

    public void add(long amount) {
        value += amount;
    }

    public long value() {
        return value;
    }
}
