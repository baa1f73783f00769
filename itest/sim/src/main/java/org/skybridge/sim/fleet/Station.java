package org.skybridge.sim.fleet;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.sim.machine.Machine;
import org.skybridge.sim.machine.Tap;
import org.skybridge.sim.machine.VirtualGateway;
import org.skybridge.sim.machine.World;
import org.skybridge.zenoh.ForeignRouter;

/** A gateway on a host of its own, with its own clocks, and one device whose topics the simulation writes and reads. */
final class Station implements Protocol {
    final VirtualGateway gateway;

    /** The simulation's time, at which the host goes on if it is suspended. */
    long suspendedUntilNs;

    private final World world;

    /** How fast its clocks run, in millionths beyond the true rate. */
    private final long driftPpm;

    private long dueNs;
    private LinkContext link;
    private Device device;

    Station(Random random, String yaml) {
        world = new World(random.nextLong());
        driftPpm = random.nextLong(-100, 101);
        Machine machine = new Machine(world, Tap.NONE);
        machine.stepWallClock(random.nextLong(-86_400, 86_400) * SECOND);
        gateway = new VirtualGateway(machine, VirtualGateway.Parts.AS_BUILT, 0);
        gateway.links.add(this);
        gateway.links.add(new ForeignRouter(world.random));
        gateway.run(random.nextLong(10, 100_000) * MS);
        gateway.apply(yaml);
        gateway.runUntil(SECOND, () -> device != null);
        dueNs = world.nowNs();
    }

    /** Lets so much true time pass. */
    void run(long nanos) {
        dueNs += nanos + nanos * driftPpm / 1_000_000;
        gateway.run(dueNs - world.nowNs());
    }

    Consumer<byte[]> writer(String name, Qos qos) {
        Inlet inlet = device.openWriter(new Topic(0, name, "demo/msg/Blob", qos), "");
        return body -> gateway.post(() -> inlet.publish(new Sample()
                .wrap(ByteBuffer.wrap(body), 0, body.length)
                .stamp(Sample.Encoding.CDR_LE, 1, 0, link.nowNs())));
    }

    void reader(String name, Consumer<byte[]> listener) {
        device.openReader(new Topic(0, name, "demo/msg/Blob", new Qos(false, false, 10)), "", (sample, expiresNs) -> {
            listener.accept(sample.toBytes());
            return true;
        });
    }

    @Override
    public ProtocolInfo info() {
        return new ProtocolInfo(
                "device", Set.of(ProtocolInfo.Trait.SERVES_DEVICES, ProtocolInfo.Trait.OWN_SOCKETS), Set.of(), "");
    }

    @Override
    public Function<LinkContext, Engine> prepare(LinkSpec spec, Map<String, String> environment) {
        return context -> {
            link = context;
            device = context.exchange().openDevice("board", 1);
            device.probeWith(() -> device.heard(link.nowNs()));
            return new Engine() {
                @Override
                public List<SessionInfo> sessions() {
                    return List.of();
                }

                @Override
                public void close() {}
            };
        };
    }
}
