package org.skybridge.registry;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.Test;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;

/** Publishers and readers on threads of their own. Every byte of a sample follows from its stamp. */
public class StressTest extends Bench {
    private static final int SAMPLES = 150_000;

    @Test
    public void readsAreNeverTornAtAnyDepth() throws Exception {
        for (int depth : new int[] {1, 2, Q}) {
            race(TopicId.fromLocal("/d" + depth), depth, () -> {});
        }
    }

    @Test
    public void readsAreNeverTornWhileTheRingGrowsAndShrinks() throws Exception {
        AtomicReference<Subscription> deepener = new AtomicReference<>(registry.subscribe(ID, "deep"));
        race(ID, 2, () -> {
            deepener.getAndSet(registry.subscribe(ID, "deep")).close();
            deepener.get().reserve(256);
        });
    }

    /** Both threads spend nearly all their time copying, so the reader is overtaken in mid-copy even on one core. */
    @Test
    public void aReadThatIsOvertakenIsMadeAgain() throws Exception {
        int length = 128 << 10;
        Publisher publisher = registry.advertise(ID, variable(1));
        Subscription reader = registry.subscribe(ID, "r");
        Sample[] samples = new Sample[251];
        ByteBuffer bytes = ByteBuffer.allocate(length + samples.length);
        for (int at = 0; at < bytes.capacity(); at++) {
            bytes.put(at, (byte) at);
        }
        Arrays.setAll(samples, i -> new Sample().wrap(bytes, i, length).stamp(Sample.Encoding.OPAQUE, i, 0, 1));
        Future<Boolean> writer = inThread(() -> {
            for (int i = 0; i < 100_000; i++) {
                assertTrue(publisher.publish(samples[i % samples.length]));
            }
            return true;
        });
        assertTrue(reader.poll(LONG));
        do {
            assertTrue(reader.copy(into));
            for (int at = 0; at < length; at += 4099) {
                assertEquals((byte) (into.origin() + at), into.buffer().get(at));
            }
        } while (!writer.isDone());
        assertTrue(writer.get());
    }

    private void race(TopicId id, int depth, Runnable disturb) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        List<Future<Long>> readers = new ArrayList<>();
        List<Future<?>> writers = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            Subscription reader = registry.subscribe(id, "r");
            readers.add(inThread(() -> read(reader, done) + reader.missed()));
        }
        for (int i = 0; i < 2; i++) {
            int origin = i;
            Publisher publisher = registry.advertise(id, variable(depth));
            writers.add(inThread(() -> write(publisher, origin, origin == 0 ? disturb : () -> {})));
        }
        for (Future<?> writer : writers) {
            writer.get(120, TimeUnit.SECONDS);
        }
        done.set(true);
        for (Future<Long> reader : readers) {
            assertEquals(2L * SAMPLES, (long) reader.get(120, TimeUnit.SECONDS));
        }
    }

    private static int length(long sequence) {
        return 8 * (int) (sequence % 997 == 0 ? 5000 : sequence % 61);
    }

    private static boolean write(Publisher publisher, int origin, Runnable disturb) {
        ByteBuffer bytes = ByteBuffer.allocate(length(0)).order(ByteOrder.LITTLE_ENDIAN);
        Sample sample = new Sample();
        for (long sequence = 1; sequence <= SAMPLES; sequence++) {
            for (int at = 0; at < length(sequence); at += 8) {
                bytes.putLong(at, 2 * sequence + origin);
            }
            sample.wrap(bytes, 0, length(sequence)).stamp(Sample.Encoding.CDR_LE, origin, sequence, -sequence);
            assertTrue(publisher.publish(sample));
            if (sequence % 100 == 0) {
                disturb.run();
            }
        }
        return true;
    }

    private static long read(Subscription reader, AtomicBoolean done) throws InterruptedException {
        Sample sample = new Sample();
        long[] last = new long[2];
        long count = 0;
        while (!done.get() || reader.updated()) {
            if (reader.poll(Duration.ofMillis(10)) && reader.update(sample)) {
                long sequence = sample.sequence();
                assertTrue(sequence > last[(int) sample.origin()]);
                last[(int) sample.origin()] = sequence;
                assertEquals(-sequence, sample.receivedNs());
                assertEquals(length(sequence), sample.length());
                for (int at = 0; at < sample.length(); at += 8) {
                    assertEquals(2 * sequence + sample.origin(), sample.buffer().getLong(at));
                }
                count++;
            }
        }
        return count;
    }

    @Test
    public void aReaderThatRacesUpdatesGetsEachSampleOnce() throws Exception {
        int total = 4000;
        publish(registry.advertise(ID, new TopicSpec("T", 8, new Qos(true, true, total))), 0, total);
        Subscription reader = registry.subscribe(ID, "r");
        reader.seek(0);
        List<Long> received = new ArrayList<>();
        while (received.size() < total) {
            var update = inThread(() -> {
                replaceRegistry();
                return registry.advertise(ID, new TopicSpec("T", 8, new Qos(true, true, total)));
            });
            for (int i = 0; i < 50 && reader.update(into); i++) {
                received.add(value(into));
                LockSupport.parkNanos(1);
            }
            update.get(60, TimeUnit.SECONDS);
            reader = registry.subscribe(ID, "r");
            if (reader.update(into)) {
                received.add(value(into));
            }
        }
        assertEquals(range(0, total), received);
    }
}
