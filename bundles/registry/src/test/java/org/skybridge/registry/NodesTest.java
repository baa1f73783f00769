package org.skybridge.registry;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Await;

public class NodesTest extends Bench {
    @Test
    public void theStampTravelsAndNoTimeMeansNow() {
        Publisher publisher = registry.advertise(ID, variable(4));
        Subscription reader = registry.subscribe(ID, "r");
        publisher.publish(sample(1).stamp(Sample.Encoding.CDR_BE, 7, 8, 9));
        publisher.publish(sized(0, 0).stamp(Sample.Encoding.OPAQUE, -1, -2, 0));
        assertTrue(reader.update(into));
        assertEquals(List.of(Sample.Encoding.CDR_BE, 7L, 8L, 9L, 8), stamp());
        assertTrue(reader.update(into));
        assertEquals(List.of(Sample.Encoding.OPAQUE, -1L, -2L, clockNs.get(), 0), stamp());
        assertEquals(new TopicInfo(ID, variable(4), true, 2, 8, clockNs.get(), 0, 0, List.of("r")), registry.topic(ID));
    }

    private List<Object> stamp() {
        return List.of(into.encoding(), into.origin(), into.sequence(), into.receivedNs(), into.length());
    }

    @Test
    public void aCallbackOrListenerThatThrowsHarmsNobody() {
        registry.listen(id -> {
            throw new IllegalStateException("listener");
        });
        registry.subscribe(ID, "bad").onPublishInline(() -> {
            throw new NoClassDefFoundError("callback");
        });
        Subscription good = registry.subscribe(ID, "good");
        List<Long> seen = new ArrayList<>();
        good.onPublishInline(() -> seen.addAll(drain(good)));
        publish(registry.advertise(ID, fixed(1)), 0, 3);
        assertEquals(range(0, 3), seen);
    }

    @Test
    public void aCallbackThatBlocksHoldsUpNobodyAndEndsWithItsSubscription() throws Exception {
        Subscription slow = registry.subscribe(ID, "slow");
        Semaphore permits = new Semaphore(0);
        BlockingQueue<Thread> calls = new LinkedBlockingQueue<>();
        slow.onPublish(() -> {
            calls.add(Thread.currentThread());
            permits.acquireUninterruptibly();
        });
        Subscription good = registry.subscribe(ID, "good");
        publish(registry.advertise(ID, fixed(4)), 0, 3);
        assertEquals(range(0, 3), drain(good));

        permits.release(3);
        Await.until("a call for each sample", () -> calls.size() == 3);
        Thread thread = calls.take();
        slow.close();
        Await.until("the thread to end", () -> !thread.isAlive());
        assertEquals(List.of(thread, thread), List.copyOf(calls));
    }

    @Test
    public void listenersHearOfEachChangeWithNoLockHeld() {
        List<Boolean> locked = new ArrayList<>();
        Handle listening = registry.listen(id -> locked.add(Thread.holdsLock(registry)));
        Publisher publisher = registry.advertiseMulti(ID, fixed(1));
        Subscription reader = registry.subscribe(ID, "r");
        reader.close();
        reader.close();
        publisher.close();
        registry.remove(ID);
        listening.close();
        registry.advertise(ID, fixed(1));
        assertEquals(Collections.nCopies(5, false), locked);
    }

    @Test
    public void anotherTypeIsRefusedWhileAdvertisedAndStartsAfreshAfterwards() {
        Publisher first = registry.advertise(ID, fixed(4));
        Publisher sharer = registry.advertise(ID, fixed(4));
        publish(first, 0, 2);
        assertThrows(RefusedException.class, () -> registry.advertise(ID, variable(4)));
        first.close();
        Publisher next = registry.advertise(ID, variable(4));
        assertFalse(registry.subscribe(ID, "r").copy(into));
        assertFalse(sharer.publish(sample(0)));
        sharer.close();
        publish(next, 0, 1);
    }

    @Test
    public void aRemovedNodeForgetsItsSamplesAndGoesWithItsLastReader() {
        Publisher publisher = registry.advertise(ID, fixed(4));
        Subscription reader = registry.subscribe(ID, "r");
        publish(publisher, 0, 2);
        registry.remove(ID);
        assertEquals(0, buffers.used.get());
        Publisher next = registry.advertise(ID, fixed(4));
        assertFalse(publisher.publish(sample(0)));
        assertFalse(reader.updated());
        publish(next, 5, 6);
        assertEquals(List.of(5L), drain(reader));
        assertEquals(2, reader.missed());
        registry.remove(ID);
        reader.close();
        assertEquals(List.of(), registry.topics());
    }

    @Test
    public void seekStaysWithinTheRingAndReserveDeepensIt() {
        Publisher publisher = registry.advertise(ID, fixed(1));
        Subscription reader = registry.subscribe(ID, "r");
        reader.reserve(4);
        publish(publisher, 0, 10);
        reader.seek(0);
        assertEquals(range(6, 10), drain(reader));
        reader.seek(99);
        assertEquals(10, reader.cursor());
        assertEquals(0, reader.missed());
        reader.close();
        Subscription next = registry.subscribe(ID, "r");
        next.seek(0);
        assertEquals(range(9, 10), drain(next));
    }

    @Test
    public void aFullTableGivesUpAnIdleNodeOrRefuses() {
        Publisher last = null;
        for (int i = 0; i < TopicRegistry.MAX_NODES; i++) {
            last = registry.advertise(TopicId.fromLocal("/t" + i), fixed(Qos.MAX_DEPTH));
        }
        assertEquals(0, buffers.used.get());
        assertThrows(RefusedException.class, () -> registry.advertise(ID, fixed(1)));
        last.close();
        registry.advertise(ID, fixed(1));
        assertNull(registry.topic(last.id()));
    }
}
