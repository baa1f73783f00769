package org.skybridge.shell.commands;

import static org.junit.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.testkit.FakeBuffers;
import org.skybridge.testkit.FakeHandover;

public class TopicWatchTest {
    private static final TopicId ID = TopicId.fromLocal("/a");

    private final Services services = new Services();
    private final FakeBuffers buffers = new FakeBuffers();
    private final EchoQueue queue = new EchoQueue();
    private TopicRegistry registry;

    @Before
    public void startRegistry() {
        registry = new TopicRegistry(buffers, () -> 1);
        services.registry = registry;
    }

    private Publisher publish(int bytes, int... numbers) {
        Publisher publisher = registry.advertise(ID, new TopicSpec("T", TopicSpec.VARIABLE, Qos.DEFAULT));
        for (int number : numbers) {
            publisher.publish(new Sample().wrap(ByteBuffer.allocate(bytes).putInt(0, number), 0, bytes));
        }
        return publisher;
    }

    private void publishAndGo(int bytes, int... numbers) {
        publish(bytes, numbers).close();
        registry.remove(ID);
    }

    private List<Integer> drain(TopicWatch watch) {
        watch.keepFollowing();
        List<Integer> got = new ArrayList<>();
        for (EchoQueue.Entry next = queue.poll(); next != null; next = queue.poll()) {
            got.add(ByteBuffer.wrap(next.sample().toBytes()).getInt());
        }
        return got;
    }

    @Test
    public void showsPublishersThatCameAndWentBetweenTwoReads() {
        try (TopicWatch watch = new TopicWatch(services, "test", "/a", queue)) {
            publishAndGo(4, 1, 2);
            publishAndGo(4, 3);
            publish(4, 4);
            assertEquals(List.of(1, 2, 3, 4), drain(watch));
        }
        assertEquals(List.of(), registry.topic(ID).readers());
    }

    @Test
    public void keepsLittleForAReaderThatIsStuck() {
        try (TopicWatch watch = new TopicWatch(services, "test", "/a", queue)) {
            for (int number = 1; number <= 5; number++) {
                publishAndGo(200_000, number);
            }
            assertEquals(List.of(1, 2), drain(watch));
            publishAndGo(4, 6);
            assertEquals(3, queue.poll().missed());
        }
    }

    @Test
    public void showsEachNewSampleOnceThroughAnUpdateOfTheRegistry() {
        Publisher before = publish(4, 1);
        try (TopicWatch watch = new TopicWatch(services, "test", "/a", queue)) {
            publish(4, 2);
            FakeHandover handover = new FakeHandover();
            registry.beginHandover();
            before.close();
            registry.leave(handover);
            startRegistry();
            registry.collect(handover);
            publish(4, 3);
            assertEquals(List.of(2, 3), drain(watch));
        }
    }
}
