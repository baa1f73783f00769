package org.skybridge.xrce.agent;

import java.util.List;
import java.util.Map;
import org.skybridge.api.link.Engine;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Sink;
import org.skybridge.testkit.FakeExchange.FakeDevice;
import org.skybridge.testkit.FakeLink;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.FakeStore;
import org.skybridge.testkit.XrceWire;

/** An agent on a virtual clock. */
public final class AgentRig {
    public static final long MS = 1_000_000;
    public static final long SECOND = 1000 * MS;

    public final FakeLink link = new FakeLink();
    public final Engine engine;

    public AgentRig() {
        this(Map.of(), Map.of());
    }

    AgentRig(Map<String, String> options, Map<String, String> environment) {
        this(options, environment, new FakeStore(), 0);
    }

    AgentRig(Map<String, String> options, Map<String, String> environment, FakeStore store, long startNs) {
        link.store = store;
        link.advance(Math.max(0, startNs - link.nowNs()));
        LinkSpec spec = new LinkSpec("test", "xrce-agent", List.of(), null, "", options);
        engine = new AgentProtocol().prepare(spec, environment).apply(link);
        link.endTurn();
    }

    ScriptedDevice device(String address) {
        return new ScriptedDevice(this, new FakePeer(address));
    }

    /** A device with key 1, a participant, a topic, writer 0x15 and reader 0x16. */
    ScriptedDevice readyDevice(String address) {
        return device(address).hello(1).declare();
    }

    public FakeDevice last() {
        return link.exchange.devices.get(link.exchange.devices.size() - 1);
    }

    public Sink sink() {
        return last().readers.get(0).sink();
    }

    public boolean offer(byte[] sample) {
        return sink().offer(XrceWire.sample(sample), link.nowNs() + 500 * MS);
    }
}
