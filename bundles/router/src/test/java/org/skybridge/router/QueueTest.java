package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.router.Rig.DURABLE;
import static org.skybridge.router.Rig.MS;
import static org.skybridge.router.Rig.VOLATILE;
import static org.skybridge.router.Rig.rule;
import static org.skybridge.router.Rig.topic;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.Finding;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.Rule;

/** When samples go, and which are dropped. */
public class QueueTest extends OnRig {
    private final Rig.FakeNetwork ros = rig.network("ros");
    private final Device device = fc.openDevice("a", 1);

    @Before
    public void start() {
        rig.applyDefault("fc", "ros");
    }

    private void resume() {
        fc.resume();
        rig.turn();
    }

    @Test
    public void aQueueThatClosesWhileTheRegistryIsAwayIsCounted() {
        try (Rig own = new Rig()) {
            Device vehicle = own.link("fc").openDevice("1", 1);
            Rig.FakeNetwork network = own.network("ros");
            own.apply(Rig.rule("ros", "fc", "/a"));
            own.read(vehicle, Rig.topic("/a", Rig.VOLATILE)).room = 0;
            own.publish(network.inlet("/a"), 1, 2);
            own.stopRegistry();
            vehicle.close();
            own.startRegistry();
            assertEquals(2, own.health.drops("route_closed").value());
        }
    }

    @Test
    public void aReaderThatIsOpenedAgainStillGetsNothingFromBeforeItsSubscription() {
        try (Rig own = new Rig()) {
            Exchange link = own.link("fc");
            Rig.FakeNetwork network = own.network("ros");
            own.apply(Rig.rule("ros", "fc", "/a"));
            Device earlier = link.openDevice("1", 1);
            long subscribedNs = own.loop.nowNs();
            own.read(earlier, Rig.topic("/a", Rig.VOLATILE));
            earlier.close();
            own.pass(10 * Rig.MS);
            Device resumed = link.openDevice("1", 1);
            resumed.continues(earlier);
            Rig.Recorder reader = new Rig.Recorder();
            resumed.reopenReader(Rig.topic("/a", Rig.VOLATILE), "", reader);
            own.turn();
            network.inlet("/a").publish(own.sample(1, 4, subscribedNs - 1));
            network.inlet("/a").publish(own.sample(2, 4, subscribedNs + 1));
            assertEquals(List.of(2), reader.got);
        }
    }

    @Test
    public void aBurstLargerThanTheRingLosesNothing() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        rig.publish(ros.inlet("/in"), IntStream.range(0, 1000).toArray());
        assertEquals(IntStream.range(0, 1000).boxed().toList(), in.got);
    }

    @Test
    public void commandsQueueInOrderUpToTheDepthThatTheRouteGives() {
        rig.apply(rule("ros", "fc", "/in", "/in", new Rule.Limits(0, 500 * MS, 3, null, null)));
        Rig.Recorder in = rig.read(device, topic("/in", new Qos(false, false, 3)));
        in.room = 0;
        rig.publish(ros.inlet("/in"), 1, 2, 3, 4, 5);
        in.room = 9;
        rig.publish(ros.inlet("/in"), 6);
        resume();
        assertEquals(List.of(4, 5, 6), in.got);
        assertEquals(Map.of("queue_full", 3L), rig.health.dropped());
    }

    /** Returns how many of 100 samples arrive, when the sink has room only after the last. */
    private int burst(Rig.Recorder in) {
        in.got.clear();
        in.room = 0;
        rig.publish(ros.inlet("/in"), IntStream.range(0, 100).toArray());
        in.room = 100;
        resume();
        assertEquals(IntStream.range(100 - in.got.size(), 100).boxed().toList(), in.got);
        return in.got.size();
    }

    @Test
    public void aFreshBurstPassesTheReadersDepthEvenBehindSamplesThatCameOld() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        assertEquals(100, burst(in));
        rig.pass(1000 * MS);
        ros.inlet("/in").publish(rig.sample(1, 4, rig.loop.nowNs() - 600 * MS));
        assertEquals(100, burst(in));
    }

    @Test
    public void aRouteThatCannotKeepUpGetsNoDeeperQueueUntilItHasCaughtUp() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        in.room = 0;
        rig.publish(ros.inlet("/in"), 1, 2);
        rig.pass(300 * MS);
        in.room = 1;
        resume();
        rig.pass(210 * MS);
        assertEquals(2, burst(in));
        assertEquals(100, burst(in));
    }

    /** Publishes 60 samples at once, and lets the sink take one every 100 ms. */
    private Rig.Recorder trickle(Qos qos, int takes) {
        Rig.Recorder in = rig.read(device, topic("/in", qos));
        in.room = 0;
        rig.publish(ros.inlet("/in"), IntStream.range(0, 60).toArray());
        for (int i = 0; i < takes; i++) {
            rig.pass(100 * MS);
            in.room = 1;
            resume();
        }
        return in;
    }

    @Test
    public void aReliableReaderGetsAWholeBurstOverASlowHealthyLink() {
        assertEquals(IntStream.range(0, 60).boxed().toList(), trickle(new Qos(true, false, 60), 60).got);
        assertEquals(Map.of(), rig.health.dropped());
    }

    @Test
    public void allOfABestEffortReadersWaitingCounts() {
        assertEquals(List.of(0, 1, 2, 3, 4), trickle(new Qos(false, false, 60), 60).got);
        assertEquals(Map.of("too_old", 55L), rig.health.dropped());
    }

    @Test
    public void aReliableReadersDepthBoundsTheQueueThatMayOutlastMaxAge() {
        List<Integer> got = trickle(new Qos(true, false, 10), 60).got;
        assertEquals(List.of(0, 1, 2, 3, 4), got.subList(0, 5));
        assertTrue(got.toString(), got.size() <= 15 && got.stream().skip(5).allMatch(number -> number >= 50));
    }

    @Test
    public void aReliableQueueExpiresWhenItsLinkStopsAndAnOldSampleGainsNothingFromIt() {
        Rig.Recorder in = trickle(new Qos(true, false, 100), 20);
        ros.inlet("/in").publish(rig.sample(98, 4, rig.loop.nowNs() - 600 * MS));
        rig.pass(400 * MS);
        rig.publish(ros.inlet("/in"), 99);
        rig.pass(200 * MS);
        in.room = 99;
        resume();
        assertEquals(List.of(19, 99), in.got.subList(19, in.got.size()));
        assertEquals(Map.of("too_old", 41L), rig.health.dropped());
    }

    @Test
    public void dropsOnTheWayToADeviceAreNamedThoughItsLinkNeverHasRoomAgain() {
        rig.read(device, topic("/in", VOLATILE)).room = 0;
        rig.publish(ros.inlet("/in"), 1, 2);
        rig.pass(2000 * MS);
        rig.publish(ros.inlet("/in"), 3);
        rig.pass(2000 * MS);

        Finding finding = Rig.one(rig.health.findings);
        assertEquals("dropped_for_device", finding.code());
        assertTrue(
                finding.problem(),
                finding.problem()
                        .startsWith(
                                "samples of /in did not reach fc/a because they waited longer than max_age: 3 so far"));
        assertTrue(finding.advice().contains("--max-age"));
        rig.pass(60_000 * MS);
        assertEquals(List.of(), rig.health.findings);
    }

    @Test
    public void dropsThatLinksReportAreNamedOnlyIfADeviceWasToGetTheSamples() {
        rig.read(device, topic("/in", VOLATILE));
        device.openWriter(topic("/out", VOLATILE), "").dropped(DropReason.LOST_UPSTREAM, 1);
        ros.inlet("/in").dropped(DropReason.LOST_UPSTREAM, 2);
        device.dropsOf("/in").dropped(DropReason.LINE_STOPPED, 4);

        assertEquals(Map.of("lost_upstream", 3L, "line_stopped", 4L), rig.health.dropped());
        assertEquals(
                List.of("fc/a /in lost_upstream", "fc/a /in line_stopped"),
                rig.health.findings.stream().map(Finding::subject).toList());
    }

    @Test
    public void aSampleOnWhichTheSinkThrowsIsCountedAndTheNextOneArrives() {
        Rig.Recorder in = new Rig.Recorder() {
            @Override
            public boolean offer(Sample sample, long expiresNs) {
                if (sample.sequence() == 1) {
                    throw new IllegalStateException("planted");
                }
                return super.offer(sample, expiresNs);
            }
        };
        Handle unused = device.openReader(topic("/in", VOLATILE), "", in);
        rig.publish(ros.inlet("/in"), 1, 2);

        assertEquals(List.of(2), in.got);
        assertEquals(Map.of("sink_fault", 1L), rig.health.dropped());
        assertEquals(List.of("dropped_for_device"), rig.health.codes());
    }

    @Test
    public void samplesFromBeforeARestartAreOnlyHistory() {
        Rig.Recorder plain = rig.read(fc.openDevice("b", 2), topic("/home", VOLATILE));
        Inlet writer = device.openWriter(topic("/home", DURABLE), "", List.of(rig.sample(1, 4, 0)));
        rig.turn();
        rig.publish(writer, 2);

        assertEquals(List.of(1, 2), ros.outlet("/home").got);
        assertEquals(List.of(1), ros.outlet("/home").history);
        assertEquals(List.of(2), plain.got);
    }

    @Test
    public void waitingTopicsTakeFairTurns() {
        Rig.Recorder line = new Rig.Recorder();
        line.room = 0;
        for (int t = 1; t <= 3; t++) {
            Handle unused = device.openReader(topic("/in" + t, new Qos(false, false, 8)), "", line);
            rig.publish(
                    ros.inlet("/in" + t),
                    IntStream.range(10 * t, 10 * t + (t == 1 ? 5 : 2)).toArray());
        }
        for (int room : new int[] {1, 1, 2, 1, 9}) {
            line.room = room;
            resume();
        }
        assertEquals(List.of(10, 20, 30, 11, 21, 31, 12, 13, 14), line.got);
    }

    @Test
    public void waitingTopicsShareALineByBytes() {
        Rig.Recorder line = new Rig.Recorder();
        line.room = 0;
        for (String name : List.of("/large", "/small")) {
            Handle unused = device.openReader(topic(name, new Qos(false, false, 8)), "", line);
        }
        for (int i = 0; i < 5; i++) {
            ros.inlet("/large").publish(rig.sample(10 + i, 64, rig.loop.nowNs()));
            rig.publish(ros.inlet("/small"), 20 + i);
        }
        for (int turn = 0; turn < 7; turn++) {
            line.room = 1;
            resume();
        }
        assertEquals(List.of(10, 20, 21, 22, 23, 11, 24), line.got);
    }

    @Test
    public void aDeviceThatWasAwayGetsAllThatIsStillFresh() {
        Rig.Recorder line = rig.read(device, topic("/in", VOLATILE));
        line.room = 0;
        for (int i = 0; i < 10; i++) {
            rig.publish(ros.inlet("/in"), i);
            rig.pass(110 * Rig.MS, device);
        }
        line.room = 10;
        resume();
        assertEquals(List.of(6, 7, 8, 9), line.got);
    }

    @Test
    public void aStuckDeviceDelaysOnlyItself() {
        Rig.Recorder stuck = rig.read(device, topic("/in", VOLATILE));
        Rig.Recorder healthy = rig.read(fc.openDevice("b", 2), topic("/in", VOLATILE));
        stuck.room = 0;
        rig.publish(ros.inlet("/in"), 1, 2, 3, 4);
        assertEquals(List.of(1, 2, 3, 4), healthy.got);
    }

    @Test
    public void aSampleThatWaitedPastItsAgeIsDroppedAndCounted() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        rig.pass(1000 * MS);
        ros.inlet("/in").publish(rig.sample(1, 4, rig.loop.nowNs() - 501 * MS));
        in.room = 0;
        rig.publish(ros.inlet("/in"), 2);
        rig.pass(300 * MS);
        rig.publish(ros.inlet("/in"), 3);
        rig.pass(300 * MS);
        in.room = 9;
        resume();
        assertEquals(List.of(3), in.got);
        assertEquals(rig.loop.nowNs() + 200 * MS, in.expiresNs);
        assertEquals(Map.of("too_old", 2L), rig.health.dropped());
    }

    @Test
    public void aStallInTheMiddleOfATurnAgesItsSamples() {
        Rig.Recorder in = rig.read(device, topic("/in", VOLATILE));
        rig.clockNs.addAndGet(2000 * MS);
        rig.publish(ros.inlet("/in"), 1);
        assertEquals(List.of(), in.got);
    }

    @Test
    public void aVolatileSampleExpiresEvenForAReaderThatAsksForHistory() {
        Rig.Recorder in = rig.read(device, topic("/in", DURABLE));
        Inlet writer = fc.openDevice("b", 2).openWriter(topic("/in", VOLATILE), "");
        in.room = 0;
        rig.publish(writer, 1);
        rig.pass(600 * MS);
        in.room = 1;
        resume();
        assertEquals(Map.of("too_old", 1L), rig.health.dropped());
    }

    @Test
    public void anApplicationsLastSampleLeavesThoughItClosesAtOnce() {
        Rig.Recorder in = rig.read(device, topic("/land", VOLATILE));
        in.room = 0;
        try (Publisher app = rig.registry.advertise(TopicId.fromLocal("/land"), new TopicSpec(Rig.TYPE, 4, VOLATILE))) {
            assertTrue(app.publish(rig.sample(1, 4, 0)));
        }
        in.room = 1;
        resume();
        assertEquals(List.of(1), in.got);
    }

    @Test
    public void aPeerThatReportsThousandsOfTopicsHoldsNoTurnUp() {
        Rig.FakeNetwork fleet = rig.network("fleet");
        fleet.onOpen = () -> rig.clockNs.addAndGet(MS);
        rig.apply(rule("ros", "fleet", "/**"));
        IntStream.range(0, 2000).forEach(i -> ros.exchange.offer(topic("/t" + i, VOLATILE), Mark.NONE));
        rig.turn();
        assertEquals(1, fleet.outlets.size());
        rig.pass(20_000 * MS);
        assertEquals(2000, fleet.outlets.size());
    }

    @Test
    public void publishersThatComeAndGoLeaveARouteBetweenNetworksStanding() {
        Rig.FakeNetwork fleet = rig.network("fleet");
        rig.apply(rule("ros", "fleet", "/**"));
        Handle first = ros.exchange.offer(topic("/t", DURABLE), Mark.NONE);
        rig.turn();
        Handle unused = ros.exchange.offer(topic("/t", new Qos(true, true, 5)), Mark.NONE);
        rig.turn();
        first.close();
        rig.turn();
        assertEquals(List.of(), fleet.outlet("/t").calls);
        assertEquals(1, ros.subscribed);
    }

    @Test
    public void aDeviceGetsNothingFromBeforeItsSubscriptionUnlessItAsks() {
        Inlet latched = fc.openDevice("b", 2).openWriter(topic("/in", DURABLE), "");
        rig.publish(latched, 1, 2);
        long earlierNs = rig.loop.nowNs();
        rig.pass(10 * MS);
        Rig.Recorder plain = rig.read(device, topic("/in", VOLATILE));
        Rig.Recorder asking = rig.read(device, topic("/in", DURABLE));
        assertEquals(List.of(2), asking.got);
        latched.publish(rig.sample(3, 4, earlierNs));
        assertEquals(List.of(), plain.got);
        assertEquals(Map.of("before_subscription", 1L), rig.health.dropped());
    }

    @Test
    public void aRateLimitHoldsTheRateAndTheLastValueAlwaysArrives() {
        rig.apply(rule("fc", "ros", "/t", "/t", new Rule.Limits(1000 * MS, 500 * MS, 0, null, null)));
        Inlet writer = device.openWriter(topic("/t", VOLATILE), "");
        for (int i = 0; i < 302; i++) {
            rig.publish(writer, i);
            rig.pass(10 * MS);
        }
        rig.pass(2000 * MS);
        assertEquals(List.of(0, 99, 199, 299, 301), ros.outlet("/t").got);
        assertEquals(Map.of("rate_limit", 297L), rig.health.dropped());
    }

    @Test
    public void reloadsAndRegistryUpdatesLoseAndRepeatNothing() {
        for (long seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            String name = "/in" + seed;
            Rig.Recorder in = rig.read(device, topic(name, new Qos(true, seed % 2 == 0, 512)));
            Inlet inlet = ros.inlet(name);
            int sent = 0;
            for (int step = 0; step < 300; step++) {
                switch (random.nextInt(8)) {
                    case 0 -> rig.apply(rule("ros", "fc", "/**"), rule("fc", "ros", "/other" + step));
                    case 1 -> {
                        rig.stopRegistry();
                        resume();
                        rig.startRegistry();
                    }
                    case 2 -> {
                        in.room = random.nextInt(5);
                        resume();
                    }
                    default -> rig.publish(inlet, sent++);
                }
            }
            in.room = Integer.MAX_VALUE;
            resume();
            assertEquals("seed " + seed, IntStream.range(0, sent).boxed().toList(), in.got);
        }
        assertEquals(30, ros.subscribed);
    }

    @Test
    public void retainedSamplesSurviveARegistryUpdateAndSamplesWithoutARegistryAreCounted() {
        Inlet latched = fc.openDevice("b", 2).openWriter(topic("/home", DURABLE), "");
        rig.publish(latched, 1);
        rig.stopRegistry();
        assertEquals("the registry", rig.router.waitingFor());
        rig.publish(latched, 2);
        rig.startRegistry();
        assertEquals(List.of(1), rig.read(device, topic("/home", DURABLE)).got);
        assertEquals(List.of(1), ros.outlet("/home").got);
        assertEquals(Map.of("no_registry", 1L), rig.health.dropped());
    }
}
