package org.skybridge.registry;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Allocation;

public class MemoryTest extends Bench {
    private static final int MB = 1 << 20;

    @Test
    public void oneLargeSampleOnADeepTopicCostsItsSizeAndOnlyWhileItIsHeld() {
        Publisher publisher = registry.advertise(ID, variable(Qos.MAX_DEPTH));
        assertTrue(publisher.publish(sized(MB, 0)));
        assertTrue(buffers.used.get() < MB + 1024);
        publish(publisher, 0, 3 * Qos.MAX_DEPTH);
        assertTrue(buffers.used.get() < MB / 4);
    }

    @Test
    public void aDeepRingGrowsForWhatIsUnreadOrDurableAndNotForWhatWasRead() {
        Publisher publisher = registry.advertise(ID, variable(Qos.MAX_DEPTH));
        Subscription reader = registry.subscribe(ID, "r");
        for (int i = 0; i < 5000; i++) {
            publisher.publish(sized(500, i));
            assertTrue(reader.update(into));
        }
        assertTrue(buffers.used.get() < 2 * Ring.HISTORY_BYTES);
        publish(publisher, 0, Qos.MAX_DEPTH);
        assertEquals(range(0, Qos.MAX_DEPTH), drain(reader));

        TopicId kept = TopicId.fromLocal("/kept");
        publish(registry.advertise(kept, new TopicSpec("T", 8, new Qos(true, true, 2048))), 0, 5000);
        Subscription late = registry.subscribe(kept, "r");
        late.seek(0);
        assertEquals(range(5000 - 2048, 5000), drain(late));
    }

    @Test
    public void carriesTheLargestSampleAndBoundsOneTopic() {
        Publisher publisher = registry.advertise(ID, variable(Q));
        Subscription reader = registry.subscribe(ID, "r");
        assertFalse(publisher.publish(sized(Sample.MAX_BYTES + 1, 0)));
        for (int i = 0; i < 6; i++) {
            assertTrue(publisher.publish(sized(Sample.MAX_BYTES, i)));
        }
        assertTrue(buffers.used.get() < Ring.MAX_DATA_BYTES + 1024);
        assertEquals(range(2, 6), drain(reader));
        assertEquals(2, reader.missed());
    }

    @Test
    public void aSpentBudgetShortensTheRingAndRefusesOnlyWhatCannotFitAlone() {
        buffers.limit = 400;
        Publisher publisher = registry.advertise(ID, variable(Q));
        Subscription reader = registry.subscribe(ID, "r");
        publish(publisher, 0, Q);
        assertFalse(publisher.publish(sized(1000, 0)));
        assertEquals(1, registry.topic(ID).refused());
        assertEquals(range(Q - 4, Q), drain(reader));
        assertEquals(Q - 4, reader.missed());
    }

    @Test
    public void aSampleAllocatesNothing() {
        Publisher publisher = registry.advertise(ID, variable(Q));
        Subscription reader = registry.subscribe(ID, "r");
        reader.onPublishInline(() -> assertTrue(reader.update(into)));
        registry.subscribe(ID, "stuck").onPublishInline(2, () -> {});
        Sample small = sized(10, 0);
        Sample large = sized(20_000, 0);
        assertEquals(0, Allocation.bytesPerRun(5000, () -> {
            publisher.publish(small);
            publisher.publish(large);
        }));
    }

    @Test
    public void anyMixOfSizesReadsAndBudgetsAccountsForEverySample() {
        for (int round = 0; round < 100; round++) {
            long seed = System.nanoTime();
            Random random = new Random(seed);
            boolean tight = random.nextBoolean();
            buffers.limit = tight ? 1000 + random.nextInt(100_000) : Long.MAX_VALUE;
            int depth = 1 << random.nextInt(9);
            Publisher publisher = registry.advertise(ID, variable(depth));
            Subscription reader = registry.subscribe(ID, "r");
            List<byte[]> sent = new ArrayList<>();
            int received = 0;
            for (int step = 0; step < 60; step++) {
                for (int i = random.nextInt(2 * depth + 1); i > 0; i--) {
                    byte[] bytes = new byte[random.nextInt(1 << (random.nextInt(50) == 0 ? 15 : 6))];
                    Arrays.fill(bytes, (byte) random.nextInt());
                    if (publisher.publish(new Sample().wrap(ByteBuffer.wrap(bytes), 0, bytes.length))) {
                        sent.add(bytes);
                    }
                }
                for (int i = random.nextInt(2 * depth + 1); i > 0 && reader.updated(); i--) {
                    long oldest = Math.max(reader.cursor(), sent.size() - depth);
                    assertTrue("seed " + seed, reader.update(into));
                    assertTrue("seed " + seed, tight || reader.cursor() == oldest + 1);
                    assertArrayEquals("seed " + seed, sent.get((int) reader.cursor() - 1), into.toBytes());
                    assertEquals("seed " + seed, reader.cursor(), ++received + reader.missed());
                }
            }
            reader.close();
            registry.remove(ID);
            assertEquals("seed " + seed, 0, buffers.used.get());
        }
    }
}
