package org.skybridge.registry;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Subscription;

/** One registry hands over to the next. */
public class UpdateTest extends Bench {
    @Test
    public void readersCarryOnWhereTheyWere() {
        Publisher publisher = registry.advertise(ID, fixed(1));
        Subscription unbound = registry.subscribe(ID, "unbound");
        Subscription open = registry.subscribe(ID, "open");
        unbound.reserve(Q);
        publish(publisher, 0, 3);
        assertEquals(range(0, 3), drain(open));
        assertTrue(unbound.update(into));
        registry.beginHandover();
        unbound.close();
        publisher.close();
        replaceRegistry();
        replaceRegistry();

        assertFalse(registry.topic(ID).advertised());
        Subscription reopened = registry.subscribe(ID, "open");
        assertFalse(reopened.copy(into));
        Publisher returned = registry.advertise(ID, fixed(1));
        assertFalse(reopened.updated());
        publish(returned, 3, 6);
        assertEquals(range(3, 6), drain(reopened));
        assertEquals(range(1, 6), drain(registry.subscribe(ID, "unbound")));
        assertEquals(range(5, 6), drain(registry.subscribe(ID, "unbound")));
    }

    @Test
    public void aReaderOfATopicNotYetAdvertisedMissesNothing() {
        registry.subscribe(ID, "r");
        replaceRegistry();
        publish(registry.advertise(ID, fixed(Q)), 0, 3);
        assertEquals(range(0, 3), drain(registry.subscribe(ID, "r")));
    }

    @Test
    public void aReaderThatLeftEarlierOrReturnsLateStartsAtTheNewest() {
        Subscription left = registry.subscribe(ID, "left");
        registry.subscribe(ID, "late");
        publish(registry.advertise(ID, fixed(Q)), 0, 3);
        left.close();
        replaceRegistry();
        registry.advertise(ID, fixed(Q));
        assertEquals(List.of(2L), drain(registry.subscribe(ID, "left")));
        clockNs.addAndGet(TopicRegistry.BOOKMARK_LIFE_NS + 1);
        assertEquals(List.of(2L), drain(registry.subscribe(ID, "late")));
    }

    @Test
    public void theOldRegistryGoesDeadAndItsPollersWake() throws Exception {
        TopicRegistry old = registry;
        Publisher publisher = old.advertise(ID, fixed(Q));
        Subscription reader = old.subscribe(ID, "r");
        publish(publisher, 0, 1);
        var poll = polling(old.subscribe(ID.withInstance(1), "r"));
        long usedBytes = buffers.used.get();
        replaceRegistry();
        assertFalse(poll.get(60, TimeUnit.SECONDS));
        assertFalse(publisher.publish(sample(1)));
        assertFalse(reader.copy(into));
        assertThrows(RefusedException.class, () -> old.advertise(ID, fixed(Q)));
        registry.advertise(ID, fixed(Q));
        reader.close();
        publisher.close();
        old.remove(ID);
        assertEquals(usedBytes, buffers.used.get());
        assertEquals(List.of(0L), drain(registry.subscribe(ID, "r")));
        registry.remove(ID);
        assertEquals(0, buffers.used.get());
    }

    @Test
    public void whatIsLeftHoldsNoClassOfThisBundle() {
        registry.subscribe(ID, "r").onPublishInline(() -> {});
        publish(registry.advertise(ID, fixed(Q)), 0, 3);
        registry.leave(handover);
        assertEquals(1, handover.left.size());
        assertPlain(handover.left);
    }

    private static void assertPlain(Object state) {
        assertTrue(state.toString(), state.getClass().getName().matches("(java|org.skybridge.api)\\..*"));
        if (state instanceof Map<?, ?> map) {
            map.values().forEach(UpdateTest::assertPlain);
        } else if (state instanceof List<?> list) {
            list.forEach(UpdateTest::assertPlain);
        }
    }
}
