package org.skybridge.dds;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.skybridge.api.health.Health;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.FakeExchange.FakeInlet;
import org.skybridge.testkit.FakeLink;

/** A dds link under test, with the router's side of it at hand. */
final class Gateway implements LinkContext {
    static final String TYPE = "std_msgs/msg/String";
    static final Qos RELIABLE = new Qos(true, false, 10);
    static final Qos BEST_EFFORT = new Qos(false, false, 10);

    final FakeLink link = new FakeLink();
    /** What the wall clock reads when the link's clock reads 0. */
    long epochNs = FakeLink.EPOCH_NS;

    Engine engine;
    int demandChanges;

    Gateway start(Protocol protocol, Map<String, String> options, Map<String, String> environment) {
        engine = protocol.prepare(new LinkSpec("ros", "dds", List.of(), null, "", options), environment)
                .apply(this);
        return this;
    }

    Topic topic(String name, Qos qos) {
        return new Topic(link.exchange.domain, name, TYPE, qos);
    }

    Outlet outlet(String name, Qos qos) {
        return outlet(topic(name, qos));
    }

    Outlet outlet(Topic topic) {
        return link.exchange.network.openOutlet(topic, Mark.NONE, () -> demandChanges++);
    }

    FakeInlet subscribe(String name, Qos qos) {
        return subscribe(topic(name, qos));
    }

    FakeInlet subscribe(Topic topic) {
        FakeInlet inlet = new FakeInlet(topic);
        link.exchange.network.subscribe(topic, inlet);
        return inlet;
    }

    void write(Outlet outlet, int number, int bytes) {
        assertTrue(outlet.offer(sample(DdsPeer.numbered(number, bytes)), Long.MAX_VALUE));
    }

    static Sample sample(byte[] body) {
        return new Sample().wrap(ByteBuffer.wrap(body), 0, body.length);
    }

    static List<byte[]> bodies(FakeInlet inlet) {
        return inlet.samples.stream().map(Sample::toBytes).toList();
    }

    static List<Integer> numbers(FakeInlet inlet) {
        return bodies(inlet).stream().map(DdsPeer::numberOf).toList();
    }

    /** The bodies are exactly the numbered ones from {@code first} on. */
    static void assertNumbered(List<byte[]> bodies, int first, int count, int bytes) {
        for (int i = 0; i < Math.min(count, bodies.size()); i++) {
            assertEquals(first + i, DdsPeer.numberOf(bodies.get(i)));
            assertTrue("body " + i, Arrays.equals(DdsPeer.numbered(first + i, bytes), bodies.get(i)));
        }
        assertEquals(count, bodies.size());
    }

    long dropped(String reason) {
        return link.health.drops(reason).value();
    }

    @Override
    public String name() {
        return link.name();
    }

    @Override
    public long nowNs() {
        return link.nowNs();
    }

    @Override
    public long wallNs(long monotonicNs) {
        return epochNs + monotonicNs;
    }

    @Override
    public Task task(String name, Runnable work) {
        return link.task(name, work);
    }

    @Override
    public Buffers buffers() {
        return link.buffers;
    }

    @Override
    public Exchange exchange() {
        return link.exchange;
    }

    @Override
    public Health health() {
        return link.health;
    }

    @Override
    public Datagrams datagrams() {
        return link.datagrams;
    }

    @Override
    public Store store() {
        return link.store;
    }
}
