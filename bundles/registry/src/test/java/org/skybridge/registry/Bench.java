package org.skybridge.registry;

import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.FakeBuffers;
import org.skybridge.testkit.FakeHandover;

/** A registry on a clock that the test moves, with samples that carry one number. */
class Bench {
    static final TopicId ID = TopicId.fromLocal("/a");
    static final int Q = 16;
    static final Duration LONG = Duration.ofSeconds(60);

    final FakeBuffers buffers = new FakeBuffers();
    final AtomicLong clockNs = new AtomicLong(1_000_000_000);
    final Sample into = new Sample();
    TopicRegistry registry = new TopicRegistry(buffers, clockNs::get);

    final FakeHandover handover = new FakeHandover();

    static TopicSpec fixed(int depth) {
        return new TopicSpec("p/msg/T", 8, new Qos(true, false, depth));
    }

    static TopicSpec variable(int depth) {
        return new TopicSpec("p/msg/T", TopicSpec.VARIABLE, new Qos(true, false, depth));
    }

    static Sample sample(long value) {
        return sized(8, value);
    }

    static Sample sized(int length, long value) {
        ByteBuffer bytes = ByteBuffer.allocate(Math.max(8, length)).order(ByteOrder.LITTLE_ENDIAN);
        return new Sample().wrap(bytes.putLong(0, value), 0, length);
    }

    static long value(Sample sample) {
        return sample.buffer().getLong(sample.offset());
    }

    static void publish(Publisher publisher, long from, long to) {
        for (long value = from; value < to; value++) {
            assertTrue(publisher.publish(sample(value)));
        }
    }

    static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    static List<Long> drain(Subscription subscription) {
        List<Long> values = new ArrayList<>();
        Sample sample = new Sample();
        while (subscription.update(sample)) {
            values.add(value(sample));
        }
        return values;
    }

    static <T> FutureTask<T> inThread(Callable<T> work) {
        var task = new FutureTask<>(work);
        start(task);
        return task;
    }

    /** Returns once the poll is asleep. */
    static FutureTask<Boolean> polling(Subscription subscription) {
        var task = new FutureTask<>(() -> subscription.poll(Duration.ofSeconds(Long.MAX_VALUE)));
        Thread thread = start(task);
        Await.until("the poll to block", () -> thread.getState() == Thread.State.TIMED_WAITING);
        return task;
    }

    static Thread start(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    void replaceRegistry() {
        registry.leave(handover);
        registry = new TopicRegistry(buffers, clockNs::get);
        registry.collect(handover);
    }
}
