package org.skybridge.itest.differential;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;

/** One sample that a script has had a node write, and what became of it. Its number is the same in every run of a seed. */
final class Command {
    /** A device's reader. */
    record Topic(String name, DdsPeer.Policy policy) {}

    /** The device could act on a command at this time, as the given arrival of the run, in this reader. */
    record Arrival(long atNs, int order, Topic topic) {}

    enum Expectation {
        /** It must arrive while it is fresh. */
        FRESH,
        /** It must arrive whatever its age, because the device asked for durability. */
        RETAINED,
        /** It must not arrive, because it was written before a volatile reader subscribed. */
        NEVER
    }

    static final String TYPE = "demo/msg/Blob";

    final int number;
    final Topic topic;
    final Expectation expectation;
    final List<Arrival> arrivals = new CopyOnWriteArrayList<>();
    volatile long writtenNs;
    /** The gateway sent it on the best-effort stream, and the line lost it. */
    volatile boolean lostByLine;

    Command(int number, Topic topic, Expectation expectation, long writtenNs) {
        this.number = number;
        this.topic = topic;
        this.expectation = expectation;
        this.writtenNs = writtenNs;
    }

    /** In xdev's layout. The time is 0, so xdev reports its own clock as a sample's age. */
    static byte[] body(int number, int bytes) {
        byte[] body = DdsPeer.numbered(number, bytes);
        Bytes.littleEndian(body).putInt(4, bytes - 8).putLong(8, 0);
        return body;
    }

    boolean arrived() {
        return !arrivals.isEmpty();
    }

    long ageNs() {
        return arrivals.get(0).atNs() - writtenNs;
    }

    @Override
    public String toString() {
        return topic.name() + " #" + number + (arrived() ? " at " + ageNs() / 1_000_000 + " ms" : "");
    }
}
