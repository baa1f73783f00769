package org.skybridge.sim;

import java.nio.ByteBuffer;
import java.util.List;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.route.Sink;
import org.skybridge.frame.LengthPrefixFraming;
import org.skybridge.sim.machine.Plug;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakePeer;
import org.skybridge.xrce.agent.AgentProtocol;
import org.skybridge.zenoh.ZenohRouterProtocol;

/** What one of the gateway's client links dials: a Zenoh router, or an XRCE agent. */
final class ServerPeer extends EnginePeer implements Plug.Owner {
    private final boolean agent;
    private FakePeer gateway;
    private FakeExchange.FakeDevice session;

    ServerPeer(Scene scene, String link, LinkUri address, boolean agent) {
        super(scene, agent ? "agent" : "router", link);
        this.agent = agent;
        plug = new Plug(scene.wiring, address, new LengthPrefixFraming(), line);
    }

    @Override
    Protocol protocol() {
        return agent ? new AgentProtocol() : new ZenohRouterProtocol(world.random);
    }

    @Override
    boolean repairs() {
        return agent;
    }

    @Override
    void connect() {
        newConnection();
        plug.open(this, false);
    }

    @Override
    void disconnect() {
        plug.close();
    }

    @Override
    Sink sinkOf(Flow flow) {
        if (!agent) {
            return super.sinkOf(flow);
        }
        return session == null
                ? null
                : session.readers.stream()
                        .filter(reader -> reader.topic().name().equals(flow.topic))
                        .map(FakeExchange.Reader::sink)
                        .findFirst()
                        .orElse(null);
    }

    @Override
    void flush() {
        while (!gateway.sent.isEmpty()) {
            plug.send(gateway.sent.remove());
        }
        if (agent) {
            followSession();
        }
    }

    private void followSession() {
        List<FakeExchange.FakeDevice> devices = context.exchange.devices;
        FakeExchange.FakeDevice newest = devices.isEmpty() ? null : devices.get(devices.size() - 1);
        if (newest != session) {
            session = newest;
            scene.ledger.interrupt(this);
        }
        for (FakeExchange.FakeInlet writer : session == null ? List.<FakeExchange.FakeInlet>of() : session.writers) {
            writer.samples.forEach(sample -> scene.ledger.onDelivered(this, writer.topic.name(), sample.toBytes()));
            writer.samples.clear();
        }
    }

    @Override
    public void onFrame(ByteBuffer frame) {
        turn(() -> engine.onFrame(gateway, frame, context.nowNs()));
    }

    @Override
    public void onReset() {
        turn(() -> engine.onPeerLost(gateway));
        newConnection();
        scene.ledger.interrupt(this);
    }

    private void newConnection() {
        gateway = new FakePeer("gateway");
        gateway.medium = plug.medium();
    }
}
