package org.skybridge.itest;

import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;

/** Flows between a device and a DDS peer. Samples are checked as they come and not kept, so they can run for hours. */
final class Traffic {
    private final Background threads;
    private final XrceDevice device;
    private final DdsPeer ros;
    private final List<Lane> lanes = new ArrayList<>();
    private final List<byte[]> cutUp;
    private final List<byte[]> cutDown;

    Traffic(Background threads, XrceDevice device, DdsPeer ros) {
        this(threads, device, ros, List.of(), List.of());
    }

    /** The lists hold the samples that went down with a wire. Each flow of a direction needs a size of its own. */
    Traffic(Background threads, XrceDevice device, DdsPeer ros, List<byte[]> cutUp, List<byte[]> cutDown) {
        this.threads = threads;
        this.device = device;
        this.ros = ros;
        this.cutUp = cutUp;
        this.cutDown = cutDown;
    }

    Traffic up(String topic, boolean reliable, int perSecond, int bytes) {
        Endpoint reader = ros.reader(topic, Flow.TYPE, DdsPeer.Policy.RELIABLE);
        Predicate<byte[]> writer = device.writer(topic, Flow.TYPE, reliable);
        reader.awaitMatches(1);
        lanes.add(new Lane(topic, writer, reader.inbox(), cutUp, perSecond, bytes));
        return this;
    }

    Traffic down(String topic, boolean reliable, int perSecond, int bytes) {
        Endpoint writer = ros.writer(topic, Flow.TYPE, WithRos.policy(reliable));
        List<byte[]> inbox = device.reader(topic, Flow.TYPE, reliable);
        lanes.add(new Lane(topic, Flow.into(writer.awaitMatches(1)), inbox, cutDown, perSecond, bytes));
        return this;
    }

    /** Counting begins once a trial sample has crossed on each topic, since either side can match first. */
    Traffic start() {
        for (Lane lane : lanes) {
            threads.await("a trial sample on " + lane.topic, () -> {
                return lane.sender.test(Flow.sample(-1, lane.bytes)) && !lane.inbox.isEmpty();
            });
        }
        lanes.forEach(lane -> lane.flow.start(threads, lane.perSecond));
        return this;
    }

    /** Waits until each flow has delivered a sample so many milliseconds past its latest. */
    void awaitProgress(String after, int ms) {
        List<Integer> goals = lanes.stream()
                .map(lane -> lane.writeOff() + lane.perSecond * ms / 1000)
                .toList();
        for (int i = 0; i < lanes.size(); i++) {
            Lane lane = lanes.get(i);
            int goal = goals.get(i);
            threads.await(lane.topic + " after " + after, () -> lane.reached() >= goal);
        }
    }

    long sent() {
        return lanes.stream().mapToLong(lane -> lane.flow.sent()).sum();
    }

    /** Stops the flows, and requires that each sample has arrived, was cut, or is counted as expired. */
    void finish(ExpiredSamples expired) {
        expired.assertAccountFor(lanes.get(0).topic + " and the flows beside it", stop(expired));
    }

    /** Stops the flows, and returns how many samples neither arrived nor were cut. */
    long stop(ExpiredSamples expired) {
        lanes.forEach(lane -> lane.flow.stop());
        threads.await(
                "the last samples",
                () -> expired.accountFor(lanes.stream()
                        .mapToLong(lane -> lane.flow.sent() - lane.reached())
                        .sum()));
        return sent() - lanes.stream().mapToLong(Lane::accountedFor).sum();
    }

    private static final class Lane {
        final String topic;
        final Predicate<byte[]> sender;
        final List<byte[]> inbox;
        final int perSecond;
        final int bytes;
        final Flow flow;

        private final List<byte[]> cut;
        private volatile int writtenOff;
        private int arrived;
        private int last = -1;

        Lane(String topic, Predicate<byte[]> sender, List<byte[]> inbox, List<byte[]> cut, int perSecond, int bytes) {
            this.topic = topic;
            this.sender = sender;
            this.inbox = inbox;
            this.cut = cut;
            this.perSecond = perSecond;
            this.bytes = bytes;
            flow = new Flow(sender, () -> Math.max(reached(), writtenOff), bytes);
        }

        /** One more than the number of the latest arrival. */
        synchronized int reached() {
            while (!inbox.isEmpty()) {
                int number = Flow.numbers(List.of(inbox.remove(0)), bytes).get(0);
                if (number >= 0) {
                    assertTrue(topic + ": sample " + number + " after " + last, number > last);
                    last = number;
                    arrived++;
                }
            }
            return last + 1;
        }

        /** Keeps the flow going even if all that is under way has been dropped. */
        int writeOff() {
            writtenOff = flow.sent();
            return writtenOff;
        }

        synchronized long accountedFor() {
            return arrived
                    + cut.stream().filter(sample -> sample.length == bytes).count();
        }
    }
}
