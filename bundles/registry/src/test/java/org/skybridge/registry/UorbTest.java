package org.skybridge.registry;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicInfo;

/** The operations of uORB, and the cases of its own unit test. */
public class UorbTest extends Bench {
    @Test
    public void refusesAndCountsTheWrongSize() {
        Publisher publisher = registry.advertise(ID, fixed(1));
        assertFalse(publisher.publish(sized(7, 0)));
        assertFalse(publisher.publish(sized(9, 0)));
        assertEquals(2, registry.topic(ID).refused());
        assertEquals(0, registry.topic(ID).generation());
    }

    @Test
    public void aLaterSubscriberReadsTheSingleValueOnce() {
        Publisher publisher = registry.advertise(ID, fixed(1));
        publish(publisher, 0, 1);
        Subscription reader = registry.subscribe(ID, "r");
        assertEquals(List.of(0L), drain(reader));
        assertFalse(reader.updated());
        publish(publisher, 2, 3);
        assertTrue(reader.updated());
        assertEquals(List.of(2L), drain(reader));
    }

    @Test
    public void aLateSubscriberGetsOnlyTheNewestWhateverTheDepth() {
        publish(registry.advertise(ID, fixed(Q)), 0, 5);
        Subscription reader = registry.subscribe(ID, "r");
        assertEquals(List.of(4L), drain(reader));
        assertEquals(0, reader.missed());
    }

    @Test
    public void aSubscriberFromBeforeTheAdvertisementMissesNothing() {
        Subscription reader = registry.subscribe(ID, "r");
        assertFalse(reader.updated());
        assertNull(registry.topic(ID).spec());
        Publisher publisher = registry.advertise(ID, fixed(Q));
        assertFalse(reader.copy(into));
        assertFalse(reader.update(into));
        publish(publisher, 0, 3);
        assertEquals(range(0, 3), drain(reader));
    }

    @Test
    public void depthOneGivesTheNewestAndCountsTheRest() {
        Subscription reader = registry.subscribe(ID, "r");
        publish(registry.advertise(ID, fixed(1)), 0, 5);
        assertEquals(5, reader.generation() - reader.cursor());
        assertEquals(List.of(4L), drain(reader));
        assertEquals(4, reader.missed());
        assertEquals(reader.generation(), reader.cursor());
        reader.close();
        assertEquals(4, registry.topic(ID).missed());
    }

    @Test
    public void queuesOverrunsAndRepeatsTheNewest() {
        checkQueue();
    }

    @Test
    public void queuesAcrossTheEndOf32Bits() {
        for (long start : new long[] {(1L << 31) - Q / 2, (1L << 32) - Q / 2}) {
            TopicInfo info = new TopicInfo(ID, fixed(Q), false, start, 0, 0, 0, 0, List.of());
            Bookmark place = new Bookmark("r", new AtomicLong(start), 1);
            handover.leave(
                    "org.skybridge.registry", List.of(new SavedNode(info, Q, start, null, List.of(place)).toPlain()));
            registry = new TopicRegistry(buffers, clockNs::get);
            registry.collect(handover);
            checkQueue();
            assertEquals(start + 2 * Q + 2, registry.topic(ID).generation());
        }
    }

    private void checkQueue() {
        Subscription reader = registry.subscribe(ID, "r");
        Publisher publisher = registry.advertise(ID, fixed(Q));
        publish(publisher, 0, Q - 2);
        assertEquals(range(0, Q - 2), drain(reader));
        publish(publisher, 0, Q + 3);
        assertEquals(range(3, Q + 3), drain(reader));
        assertEquals(3, reader.missed());
        for (int i = 0; i < Q; i++) {
            assertTrue(reader.copy(into));
            assertEquals(Q + 2, value(into));
            assertFalse(reader.updated());
        }
        publish(publisher, 943, 944);
        assertEquals(List.of(943L), drain(reader));
    }

    @Test
    public void roundsTheDepthUpToAPowerOfTwo() {
        Subscription reader = registry.subscribe(ID, "r");
        publish(registry.advertise(ID, fixed(5)), 0, 20);
        assertEquals(range(12, 20), drain(reader));
    }

    @Test
    public void publishersShareAnInstanceAndOneCloseUnadvertisesIt() {
        Publisher one = registry.advertise(ID, fixed(Q));
        Publisher two = registry.advertise(ID, fixed(Q));
        Subscription reader = registry.subscribe(ID, "r");
        publish(one, 0, 1);
        publish(two, 1, 2);
        one.close();
        assertFalse(reader.updated());
        assertFalse(reader.copy(into));
        assertFalse(two.publish(sample(9)));
        registry.advertise(ID, fixed(Q));
        one.close();
        assertFalse(one.publish(sample(9)));
        publish(two, 2, 3);
        assertEquals(range(0, 3), drain(reader));
    }

    @Test
    public void instancesAreNumberedInOrderAndStayApart() {
        assertEquals(0, registry.instances(ID));
        for (int i = 0; i < Registry.MAX_INSTANCES; i++) {
            Publisher publisher = registry.advertiseMulti(ID, fixed(1));
            assertEquals(ID.withInstance(i), publisher.id());
            assertEquals(i + 1, registry.instances(ID));
            publish(publisher, i, i + 1);
        }
        assertThrows(RefusedException.class, () -> registry.advertiseMulti(ID, fixed(1)));
        assertThrows(RefusedException.class, () -> registry.subscribe(ID.withInstance(10), "r"));
        for (int i = 0; i < 2 * Registry.MAX_INSTANCES; i++) {
            try (Subscription reader = registry.subscribe(ID.withInstance(i % 10), "r")) {
                assertEquals(List.of(i % 10L), drain(reader));
            }
        }
    }

    @Test
    public void aSubscriberClaimsNoInstanceAndReleasedOnesAreClaimedAgain() {
        Subscription reader = registry.subscribe(ID.withInstance(2), "r");
        for (int round = 0; round < 2; round++) {
            List<Publisher> publishers = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                publishers.add(registry.advertiseMulti(ID, fixed(1)));
                assertEquals(i, publishers.get(i).id().instance());
                publish(publishers.get(i), i, i + 1);
            }
            assertEquals(List.of(2L), drain(reader));
            publishers.forEach(Publisher::close);
            assertEquals(0, registry.instances(ID));
        }
    }

    @Test
    public void instancesWrittenByAnotherThreadRiseStrictly() throws Exception {
        List<Subscription> readers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            readers.add(registry.subscribe(ID.withInstance(i), "r"));
        }
        var writer = inThread(() -> {
            List<Publisher> publishers = new ArrayList<>();
            readers.forEach(unused -> publishers.add(registry.advertiseMulti(ID, fixed(1))));
            for (long value = 0; value < 3000; value++) {
                publish(publishers.get((int) value % 3), value, value + 1);
            }
            return true;
        });
        for (int i = 0; i < 3; i++) {
            for (long last = -1; last < 2997; last = value(into)) {
                assertTrue(readers.get(i).poll(LONG) && readers.get(i).update(into));
                assertTrue(value(into) > last);
                assertEquals(i, value(into) % 3);
            }
        }
        assertTrue(writer.get());
    }

    @Test
    public void anIntervalHoldsTheAverageRate() {
        Publisher publisher = registry.advertise(ID, fixed(1));
        Subscription reader = registry.subscribe(ID, "r");
        reader.interval(10);
        int copies = 0;
        for (int nowNs = 0; nowNs < 3000; nowNs += 3) {
            publish(publisher, 0, 1);
            copies += drain(reader).size();
            clockNs.addAndGet(3);
        }
        assertEquals(300, copies);
    }

    @Test
    public void anIntervalSavesUpAtMostOneCopyAndDoesNotGateCopy() {
        Subscription reader = registry.subscribe(ID, "r");
        reader.interval(10);
        publish(registry.advertise(ID, fixed(Q)), 0, 6);
        clockNs.addAndGet(1000);
        assertEquals(range(0, 2), drain(reader));
        assertFalse(reader.updated());
        assertTrue(reader.copy(into));
        assertEquals(2, value(into));
        reader.interval(0);
        assertEquals(range(3, 6), drain(reader));
    }

    @Test
    public void aCallbackRunsOnceOnThePublishersThreadWithTheSampleReadable() {
        Subscription reader = registry.subscribe(ID, "r");
        List<Object> seen = new ArrayList<>();
        Runnable callback = () -> seen.addAll(List.of(Thread.currentThread(), drain(reader)));
        reader.onPublishInline(callback);
        reader.onPublishInline(callback);
        Publisher publisher = registry.advertise(ID, fixed(1));
        publish(publisher, 7, 8);
        reader.onPublishInline(null);
        publish(publisher, 8, 9);
        assertEquals(List.of(Thread.currentThread(), List.of(7L)), seen);
    }

    @Test
    public void aWorkItemWaitsForItsCountAndItsInterval() {
        Subscription reader = registry.subscribe(ID, "r");
        AtomicInteger runs = new AtomicInteger();
        reader.interval(10);
        reader.onPublishInline(3, runs::incrementAndGet);
        Publisher publisher = registry.advertise(ID, fixed(Q));
        publish(publisher, 0, 2);
        assertEquals(0, runs.get());
        publish(publisher, 2, 3);
        assertEquals(1, runs.get());
        assertTrue(reader.update(into));
        publish(publisher, 3, 6);
        assertEquals(1, runs.get());
        clockNs.addAndGet(10);
        publish(publisher, 6, 7);
        assertEquals(2, runs.get());
    }

    @Test
    public void aPollingReaderGetsEveryBurstInOrder() throws Exception {
        Subscription reader = registry.subscribe(ID, "r");
        Publisher publisher = registry.advertise(ID, fixed(Q));
        int burst = Q / 2 + 7;
        BlockingQueue<Long> received = new ArrayBlockingQueue<>(Q);
        var poller = inThread(() -> {
            while (reader.poll(LONG)) {
                received.addAll(drain(reader));
            }
            return reader.missed();
        });
        for (long from = 0; from < 200 * Q; from += burst) {
            publish(publisher, from, from + burst);
            for (long value = from; value < from + burst; value++) {
                assertEquals((Long) value, received.poll(60, TimeUnit.SECONDS));
            }
        }
        reader.close();
        assertEquals(0, (long) poller.get());
    }

    @Test
    public void aPollEndsOnTimeoutCloseOrInterrupt() throws Exception {
        Subscription reader = registry.subscribe(ID, "r");
        assertFalse(reader.poll(Duration.ofMillis(1)));
        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, () -> reader.poll(LONG));
        var poll = polling(reader);
        reader.close();
        assertFalse(poll.get(60, TimeUnit.SECONDS));
    }

    @Test
    public void aPollWakesWhenItsIntervalEndsOrThePublisherReturns() throws Exception {
        Subscription reader = registry.subscribe(ID, "r");
        Publisher publisher = registry.advertise(ID, fixed(Q));
        publish(publisher, 0, 2);
        reader.interval(1_000_000);
        assertTrue(reader.update(into));
        var poll = polling(reader);
        clockNs.addAndGet(1_000_000);
        assertTrue(poll.get(60, TimeUnit.SECONDS));
        publisher.close();
        poll = polling(reader);
        registry.advertise(ID, fixed(Q));
        assertTrue(poll.get(60, TimeUnit.SECONDS));
    }
}
