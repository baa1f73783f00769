package org.skybridge.bench;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.RingBuffer;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.scheduler.BufferBudget;

/**
 * 64-byte samples from one publisher to a reader on another thread, each copied in and out. The registry's publishers
 * never wait, so both kinds are held to the ring's size in the same way, and every sample is delivered.
 */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class RegistryBenchmark {
    private static final int BYTES = 64;
    private static final int DEPTH = 4096;
    private static final int BURST = DEPTH / 4;

    @Param({"registry", "disruptor"})
    public String ring;

    private final byte[] payload = new byte[BYTES];
    private final AtomicLong delivered = new AtomicLong();
    private volatile boolean running = true;
    private Runnable publish;
    private long published;

    @Setup
    public void start() {
        LongSupplier read = ring.equals("registry") ? registry() : disruptor();
        new Thread(() -> {
                    while (running) {
                        delivered.setRelease(read.getAsLong());
                        Thread.onSpinWait();
                    }
                })
                .start();
    }

    /** Returns a step that reads what is there, and gives the number read so far. */
    private LongSupplier registry() {
        Registry registry = new TopicRegistry(new BufferBudget(64 << 20), System::nanoTime);
        TopicId id = TopicId.fromLocal("/bench");
        Publisher publisher = registry.advertise(id, new TopicSpec("bench", BYTES, new Qos(false, false, DEPTH)));
        Subscription subscription = registry.subscribe(id, "bench");
        Sample in = new Sample().wrap(ByteBuffer.wrap(payload), 0, BYTES).stamp(Sample.Encoding.CDR_LE, 0, 0, 1);
        Sample out = new Sample();
        publish = () -> publisher.publish(in);
        return () -> {
            for (int left = BURST; left > 0 && subscription.update(out); left--) {}
            if (subscription.missed() > 0) {
                throw new IllegalStateException("the reader was overrun");
            }
            return subscription.cursor();
        };
    }

    /** For many producers, since any thread may publish to the registry. */
    private LongSupplier disruptor() {
        RingBuffer<byte[]> buffer =
                RingBuffer.createMultiProducer(() -> new byte[BYTES], DEPTH, new BusySpinWaitStrategy());
        EventPoller<byte[]> poller = buffer.newPoller();
        buffer.addGatingSequences(poller.getSequence());
        byte[] out = new byte[BYTES];
        EventPoller.Handler<byte[]> copy = (slot, sequence, last) -> {
            System.arraycopy(slot, 0, out, 0, BYTES);
            return true;
        };
        publish = () -> {
            long sequence = buffer.next();
            System.arraycopy(payload, 0, buffer.get(sequence), 0, BYTES);
            buffer.publish(sequence);
        };
        return () -> {
            try {
                poller.poll(copy);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            return poller.getSequence().get() + 1;
        };
    }

    @Benchmark
    @OperationsPerInvocation(BURST)
    public void deliver() {
        while (published - delivered.getAcquire() > DEPTH - BURST) {
            Thread.onSpinWait();
        }
        for (int i = 0; i < BURST; i++) {
            publish.run();
        }
        published += BURST;
    }

    @TearDown
    public void stop() {
        running = false;
    }
}
