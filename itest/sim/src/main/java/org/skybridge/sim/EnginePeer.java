package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.FakeLink;

/** A peer that is one of the product's own engines, with its flows in the place of a router. */
abstract class EnginePeer extends Party {
    private static final long TICK_NS = 20 * MS;

    /** Both are null while it is halted. */
    FakeLink context;

    Engine engine;

    private final Map<Flow, Outlet> outlets = new HashMap<>();
    private long clockNs;

    EnginePeer(Scene scene, String name, String link) {
        super(scene, name, link);
        world.every(TICK_NS, () -> turn(() -> {}));
    }

    abstract Protocol protocol();

    Map<String, String> options() {
        return Map.of();
    }

    /** Null for an agent. */
    Network network() {
        return context.exchange.network;
    }

    /** Gives the new context its sockets. */
    abstract void connect();

    /** Sends what the turn has made. */
    abstract void flush();

    abstract void disconnect();

    @Override
    final void boot() {
        context = new FakeLink();
        clockNs = world.nowNs();
        context.advance(clockNs);
        connect();
        engine = protocol()
                .prepare(new LinkSpec(name, "", List.of(), null, "", options()), Map.of())
                .apply(context);
        Network network = network();
        if (network != null) {
            written()
                    .forEach(flow -> outlets.put(
                            flow, network.openOutlet(flow.toTopic(Qos.DEFAULT.depth()), Mark.NONE, () -> {})));
            read().forEach(flow -> network.subscribe(flow.toTopic(Qos.DEFAULT.depth()), inlet(flow.topic)));
        }
        turn(() -> {});
    }

    @Override
    final void halt(boolean politely) {
        if (politely) {
            turn(() -> engine.close());
        }
        disconnect();
        context = null;
        engine = null;
        scene.ledger.interrupt(this);
    }

    @Override
    final boolean publish(Flow flow, byte[] body) {
        Sink sink = engine == null ? null : sinkOf(flow);
        AtomicBoolean taken = new AtomicBoolean();
        if (sink != null) {
            turn(() -> taken.set(sink.offer(
                    new Sample()
                            .wrap(ByteBuffer.wrap(body), 0, body.length)
                            .stamp(Sample.Encoding.CDR_LE, 1, 0, context.nowNs()),
                    Long.MAX_VALUE)));
        }
        return taken.get();
    }

    /** Null while nobody reads. */
    Sink sinkOf(Flow flow) {
        return outlets.get(flow).wanted() ? outlets.get(flow) : null;
    }

    final void turn(Runnable work) {
        if (engine != null) {
            context.advance(world.nowNs() - clockNs);
            clockNs = world.nowNs();
            work.run();
            context.endTurn();
            flush();
        }
    }

    private Inlet inlet(String topic) {
        return new Inlet() {
            @Override
            public void publish(Sample sample) {
                scene.ledger.onDelivered(EnginePeer.this, topic, sample.toBytes());
            }

            @Override
            public void close() {}
        };
    }
}
