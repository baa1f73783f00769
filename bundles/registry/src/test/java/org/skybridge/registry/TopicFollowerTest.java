package org.skybridge.registry;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.FakeBuffers;
import org.skybridge.testkit.FakeHandover;

/** The contract of {@link TopicFollower}, on the real registry. */
public class TopicFollowerTest {
    private final FakeBuffers buffers = new FakeBuffers();
    private final List<String> heard = new ArrayList<>();
    private final TopicFollower follower = new TopicFollower(
            "test",
            TopicFollower.matching(List.of(TopicPattern.parse("/out/*"))),
            (id, spec) -> (sample, missed) -> heard.add(id.name() + " " + spec.type() + " "
                    + ByteBuffer.wrap(sample.toBytes()).getInt() + (missed == 0 ? "" : " after " + missed)));
    private TopicRegistry registry = new TopicRegistry(buffers, () -> 1);

    private Publisher advertise(String name, String type, Qos qos) {
        return registry.advertise(TopicId.fromLocal(name), new TopicSpec(type, TopicSpec.VARIABLE, qos));
    }

    private static Publisher publish(Publisher publisher, int... numbers) {
        for (int number : numbers) {
            assertTrue(
                    publisher.publish(new Sample().wrap(ByteBuffer.allocate(4).putInt(0, number), 0, 4)));
        }
        return publisher;
    }

    private void replaceRegistry() {
        FakeHandover handover = new FakeHandover();
        registry.leave(handover);
        registry = new TopicRegistry(buffers, () -> 1);
        registry.collect(handover);
    }

    @Test
    public void startsWithTheNextSampleOrWithWhatIsRetained() {
        Publisher live = publish(advertise("/out/live", "T", Qos.DEFAULT), 1);
        publish(advertise("/out/gone", "T", Qos.DEFAULT), 1).close();
        publish(advertise("/out/home", "T", new Qos(true, true, 2)), 1, 2, 3);
        follower.attach(registry);
        publish(live, 2);
        publish(advertise("/out/gone", "T", Qos.DEFAULT), 2);
        publish(advertise("/other", "T", Qos.DEFAULT), 1);
        assertEquals(List.of("/out/home T 2", "/out/home T 3", "/out/live T 2", "/out/gone T 2"), heard);
    }

    @Test
    public void aSampleArrivesIfTheFollowerWasListedAsAReaderWhenItWasPublished() {
        Publisher live = publish(advertise("/out/live", "T", Qos.DEFAULT), 1);
        Queue<Integer> unsent = new ArrayDeque<>(List.of(2));
        registry.listen(id -> {
            if (!registry.topic(id).readers().isEmpty() && !unsent.isEmpty()) {
                publish(live, unsent.remove());
            }
        });
        follower.attach(registry);
        assertEquals(List.of("/out/live T 2"), heard);
    }

    @Test
    public void aNewTypeGetsANewReceiverAndClosingEndsAll() {
        follower.attach(registry);
        publish(advertise("/out/a", "Old", Qos.DEFAULT), 1).close();
        Publisher again = publish(advertise("/out/a", "New", Qos.DEFAULT), 2);
        follower.close();
        follower.attach(registry);
        publish(again, 3);
        assertEquals(List.of("/out/a Old 1", "/out/a New 2"), heard);
        assertEquals(List.of(), registry.topic(again.id()).readers());
    }

    @Test
    public void aRequestIsAReaderOnLocalThatOutlastsAnUpdateAndRepeatsNothing() {
        TopicId delivered = TopicId.toLocal("/out/a");
        follower.attach(registry);
        follower.request("/out/a");
        replaceRegistry();
        follower.attach(registry);
        assertEquals(List.of("test"), registry.topic(delivered).readers());
        publish(registry.advertise(delivered, new TopicSpec("T", 4, Qos.DEFAULT)), 1);
        assertEquals(List.of(), heard);
        follower.close();
        assertEquals(List.of(), registry.topic(delivered).readers());
    }

    @Test
    public void eachSampleComesOnceWhenRegistriesAreAttachedLate() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            registry = new TopicRegistry(new FakeBuffers(), () -> 1);
            List<Integer> sent = new ArrayList<>();
            List<Integer> got = new ArrayList<>();
            TopicFollower all = new TopicFollower(
                    "all",
                    id -> true,
                    (id, spec) -> (sample, missed) ->
                            got.add(ByteBuffer.wrap(sample.toBytes()).getInt()));
            all.attach(registry);
            for (int step = 0; step < 10; step++) {
                replaceRegistry();
                int attachAt = random.nextInt(5);
                for (int i = 0; i < 5; i++) {
                    if (i == attachAt) {
                        all.attach(registry);
                    }
                    sent.add(sent.size());
                    Publisher publisher =
                            publish(advertise("/t" + random.nextInt(8), "T", Qos.DEFAULT), sent.size() - 1);
                    if (i >= attachAt && random.nextBoolean()) {
                        publisher.close();
                    }
                }
            }
            Collections.sort(got);
            assertEquals("seed " + seed, sent, got);
        }
    }
}
