package org.skybridge.itest.differential;

import static org.skybridge.itest.differential.Command.Expectation.FRESH;
import static org.skybridge.itest.differential.Command.Expectation.NEVER;
import static org.skybridge.itest.differential.Command.Expectation.RETAINED;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.skybridge.itest.WithRealDevice;
import org.skybridge.itest.differential.Command.Topic;
import org.skybridge.itest.differential.Run.Host;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsVendor;

/** The scripts. Each draws its choices from the seed alone, so it writes the same commands against either gateway. */
enum Scenario {
    /** Every pairing of reliability, durability and depth that ROS 2 matches, with history from before the subscription. */
    QOS {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.NEAR);
            List<Topic> topics = new ArrayList<>();
            for (DdsVendor vendor : DdsVendor.values()) {
                DdsPeer node = run.node(vendor);
                Policy durable = RELIABLE.transientLocal();
                for (List<Policy> writerAndReader : List.of(
                        List.of(RELIABLE, Policy.RELIABLE),
                        List.of(RELIABLE, Policy.RELIABLE.keepLast(1)),
                        List.of(RELIABLE, BEST_EFFORT),
                        List.of(BEST_EFFORT, BEST_EFFORT),
                        List.of(durable, RELIABLE),
                        List.of(durable, BEST_EFFORT),
                        List.of(durable, durable))) {
                    Topic topic = topic(vendor, "qos" + topics.size(), writerAndReader.get(1));
                    topics.add(topic);
                    Run.Writer writer = run.advertise(node, topic, writerAndReader.get(0), size(random));
                    for (int left = 1 + random.nextInt(3); left > 0; left--) {
                        run.write(writer, topic.policy().durable() ? RETAINED : NEVER);
                    }
                }
                // A node does as it is told in order, so it has written all that when it names this endpoint.
                node.reader("/written", Command.TYPE, RELIABLE).guid();
            }
            run.drain();
            topics.forEach(run::subscribe);
            run.settle();
            run.stream(1500 * LENGTH, 10);
            run.settle();
        }
    },

    /** A radio loses a quarter of the datagrams each way. */
    LOSS {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.NEAR);
            usualTopics(run, random);
            run.losses.lose(25);
            run.stream(5000 * LENGTH, 50);
            run.settle();
        }
    },

    /** A radio fades, once at a quiet moment, and once while the device holds commands behind a lost one. */
    FADE {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.NEAR);
            usualTopics(run, random);
            for (int round = 0; round < 2 * LENGTH; round++) {
                boolean behindGap = round % 2 == 0;
                run.outage(() -> {
                    if (behindGap) {
                        run.losses.blockNextReliable();
                        run.stream(100, RATE);
                    }
                    run.losses.fade();
                    run.stream(1200 + random.nextInt(600), RATE);
                    run.losses.heal();
                });
                run.stream(700, RATE);
                run.settle();
            }
        }
    },

    /** The gateway's process stops, for less and for more than max_age. */
    STALL {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.NEAR);
            stalls(run, random);
        }
    },

    STALL_FAR {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.FAR);
            stalls(run, random);
        }
    },

    /** Unrelated nodes start together, and later leave or crash. */
    CHURN {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.NEAR);
            usualTopics(run, random);
            for (int round = 0; round < LENGTH; round++) {
                List<DdsPeer> nodes = new ArrayList<>();
                for (int number = 0; number < 20; number++) {
                    DdsPeer node = run.bystander(random.nextInt(4) == 0 ? DdsVendor.CYCLONE : DdsVendor.FAST_DDS);
                    nodes.add(node);
                    for (int i = 0; i < 15; i++) {
                        node.writer("/node" + number + "/topic" + i, Command.TYPE, RELIABLE);
                        node.reader("/node" + number + "/topic" + i, Command.TYPE, RELIABLE);
                    }
                }
                run.stream(5000, RATE);
                for (DdsPeer node : nodes) {
                    if (random.nextInt(4) == 0) {
                        node.process().destroyForcibly();
                    } else {
                        node.leave();
                    }
                }
                run.stream(2000, RATE);
            }
            run.settle();
        }
    },

    /** Other programs want every processor twice over. */
    HOGS {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.NEAR);
            usualTopics(run, random);
            for (int i = 0; i < 2 * Runtime.getRuntime().availableProcessors(); i++) {
                run.hog();
            }
            run.stream(3000 * LENGTH, RATE);
            run.settle();
        }
    },

    /** New nodes each write one command as soon as they have matched. */
    FIRST_SAMPLES {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.NEAR);
            firstSamples(run, random);
        }
    },

    FIRST_SAMPLES_FAR {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveUdp(Host.FAR);
            firstSamples(run, random);
        }
    },

    /** Container bridges and a VPN have come up after the LAN, and the nodes are on another host. */
    INTERFACES {
        @Override
        void play(Run run, Random random) throws Exception {
            for (int left = 3 + random.nextInt(3); left > 0; left--) {
                run.addInterface(left);
            }
            run.serveUdp(Host.FAR);
            usualTopics(run, random);
            run.stream(1000 * LENGTH, RATE);
            run.settle();
        }
    },

    /** A list of waypoints goes to a keep-all reader on a slow, healthy line, which takes over twice max_age for it. */
    BURST {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveSerial(115_200);
            List<Run.Writer> writers = new ArrayList<>();
            for (DdsVendor vendor : DdsVendor.values()) {
                Topic topic = run.subscribe(topic(vendor, "waypoints", Policy.RELIABLE));
                writers.add(run.advertise(run.node(vendor), topic, Policy.RELIABLE, 200));
            }
            run.settle();
            for (int round = 0; round < 2 * LENGTH; round++) {
                for (int left = 60 + random.nextInt(20); left > 0; left--) {
                    run.write(writers.get(round % 2), FRESH);
                }
                run.settle();
            }
        }
    },

    /** The USB adapter of a self-powered board that only subscribes goes, and comes back. */
    REPLUG {
        @Override
        void play(Run run, Random random) throws Exception {
            run.serveSerial(921_600);
            usualTopics(run, random);
            for (int round = 0; round < LENGTH; round++) {
                run.outage(() -> {
                    run.unplug();
                    run.stream(800 + random.nextInt(400), RATE);
                    run.plugIn();
                    run.settle();
                });
                run.stream(500, RATE);
                run.settle();
            }
        }
    };

    /** How many times longer than in CI a script is. */
    private static final int LENGTH = WithRealDevice.LONG ? 5 : 1;

    private static final int RATE = 20;

    /** ROS 2's default and sensor-data profiles. */
    private static final Policy RELIABLE = Policy.RELIABLE.keepLast(10);

    private static final Policy BEST_EFFORT = Policy.BEST_EFFORT.keepLast(5);

    abstract void play(Run run, Random random) throws Exception;

    /** Has a node of each vendor write to a reliable and to a best-effort reader, and waits until all four flow. */
    private static void usualTopics(Run run, Random random) {
        for (DdsVendor vendor : DdsVendor.values()) {
            DdsPeer node = run.node(vendor);
            run.advertise(node, run.subscribe(topic(vendor, "reliable", RELIABLE)), RELIABLE, size(random));
            run.advertise(node, run.subscribe(topic(vendor, "best_effort", BEST_EFFORT)), RELIABLE, size(random));
        }
        run.settle();
    }

    private static void stalls(Run run, Random random) throws Exception {
        usualTopics(run, random);
        for (int round = 0; round < 2 * LENGTH; round++) {
            int ms = round % 2 == 0 ? 100 : 1200 + random.nextInt(600);
            run.stall(() -> run.stream(ms, RATE));
            run.stream(500, RATE);
        }
        run.settle();
    }

    private static void firstSamples(Run run, Random random) {
        List<Topic> topics = List.of(
                run.subscribe(new Topic("/once/reliable", RELIABLE)),
                run.subscribe(new Topic("/once/best_effort", BEST_EFFORT)));
        // The probe's arrival shows that the gateway has handled both subscriptions.
        run.advertise(run.node(DdsVendor.FAST_DDS), run.subscribe(new Topic("/probe", RELIABLE)), RELIABLE, 16);
        run.settle();
        for (int round = 0; round < 6 * LENGTH; round++) {
            for (DdsVendor vendor : DdsVendor.values()) {
                try (DdsPeer node = run.node(vendor)) {
                    run.writeOnce(
                            node,
                            topics.get(random.nextInt(topics.size())),
                            round % 2 == 0 ? RELIABLE : RELIABLE.transientLocal());
                    run.drain();
                }
            }
        }
        run.settle();
    }

    private static Topic topic(DdsVendor vendor, String name, Policy reader) {
        return new Topic("/" + vendor.name().toLowerCase(Locale.ROOT) + "/" + name, reader);
    }

    private static int size(Random random) {
        return 16 + 4 * random.nextInt(20);
    }
}
