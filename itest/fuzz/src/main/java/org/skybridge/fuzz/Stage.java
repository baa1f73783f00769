package org.skybridge.fuzz;

import static org.skybridge.fuzz.Target.require;
import static org.skybridge.sim.machine.World.MS;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.bridge.Plans;
import org.skybridge.frame.LengthPrefixFraming;
import org.skybridge.internal.core.Plan;
import org.skybridge.sim.machine.Intercept;
import org.skybridge.sim.machine.Line;
import org.skybridge.sim.machine.Machine;
import org.skybridge.sim.machine.Plug;
import org.skybridge.sim.machine.Tap;
import org.skybridge.sim.machine.VirtualGateway;
import org.skybridge.sim.machine.Wiring;
import org.skybridge.sim.machine.World;
import org.skybridge.xrce.agent.AgentProtocol;

/**
 * A gateway on virtual sockets, with the links that one input names. What one protocol declares crosses to the others, and an
 * application publishes on each topic that is read. Nothing may throw, and all buffers must come back.
 */
final class Stage implements Plug.Owner {
    static final String AGENT_AT = "127.0.0.1:8888";

    private static final InetSocketAddress DDS_AT = new InetSocketAddress(Wiring.LOOPBACK, 7410);
    private static final Map<Script.Link, LinkUri> ADDRESSES = Map.of(
            Script.Link.AGENT, LinkUri.parse("udp-listen://" + AGENT_AT),
            Script.Link.ROUTER, LinkUri.parse("udp-listen://127.0.0.1:7447"),
            Script.Link.ROUTER_BY_TCP, LinkUri.parse("tcp-listen://127.0.0.1:7448"),
            Script.Link.XRCE_CLIENT, LinkUri.parse("udp://127.0.0.1:8889"),
            Script.Link.ZENOH_CLIENT, LinkUri.parse("udp://127.0.0.1:7449"));
    private static final String FILE = """
            links:
              fc:    { protocol: xrce-agent, at: "%s" }
              mcus:  { protocol: zenoh-router, at: "%s" }
              nodes: { protocol: zenoh-router, at: "%s" }
              up:    { protocol: xrce-client, at: "%s", key: 1 }
              fleet: { protocol: zenoh-client, at: "%s" }
              ros:   { protocol: dds, range: localhost }
            routes:
              - { from: fc, to: [fc, mcus, ros], topic: "**" }
              - { from: [mcus, nodes, fleet, ros], to: [fc, local], topic: "**" }
              - { from: [mcus, nodes], to: ros, topic: "**" }
              - { from: local, to: [fc, mcus, nodes, up, fleet, ros], topic: "**" }
              - { from: up, to: local, topic: /chatter }
            """.formatted(Stream.of(
                    Script.Link.AGENT,
                    Script.Link.ROUTER,
                    Script.Link.ROUTER_BY_TCP,
                    Script.Link.XRCE_CLIENT,
                    Script.Link.ZENOH_CLIENT)
            .map(ADDRESSES::get)
            .toArray());
    private static final Plan PLAN = Plans.compile(newGateway(VirtualGateway.Parts.AS_BUILT).links, FILE);

    private static final int MAX_TOPICS = 6;

    /** Those that the captures' networks read, and then those that devices ask for. */
    private final Map<String, String> typesByTopic = new LinkedHashMap<>();

    final VirtualGateway gateway = newGateway(VirtualGateway.Parts.AS_BUILT.andProtocols(this::watched));

    private final Wiring wiring = gateway.machine.wiring;
    private final Line line = new Line(gateway.machine.world);
    private final Map<Integer, Consumer<byte[]>> senders = new HashMap<>();

    private static VirtualGateway newGateway(VirtualGateway.Parts parts) {
        return new VirtualGateway(new Machine(new World(0), Tap.NONE), parts, 0);
    }

    /** The UDP port of a device on the agent's link. */
    static int portOf(int sender) {
        return 9000 + sender;
    }

    void play(List<Script.Step> steps) {
        Set<String> used = steps.stream().map(step -> step.link().inFile).collect(Collectors.toSet());
        gateway.links.apply(new Plan(
                PLAN.links().stream().filter(link -> used.contains(link.name())).toList(), PLAN.rules(), 0));
        Registry registry = gateway.registry();
        Subscription reader = registry.subscribe(TopicId.toLocal("/chatter"), "fuzzer");
        Map<String, Publisher> writers = new LinkedHashMap<>();
        typesByTopic.put("/chatter", "std_msgs/msg/String");
        typesByTopic.put("demo/in", "std_msgs/msg/String");
        int count = 0;
        for (Script.Step step : steps) {
            boolean served = step.link() != Script.Link.XRCE_CLIENT && step.link() != Script.Link.ZENOH_CLIENT;
            int sender = served ? step.sender() : 0;
            senders.computeIfAbsent(4 * step.link().number + sender, unused -> sender(step.link(), sender))
                    .accept(step.frame());
            gateway.run(3 * Line.QUICKEST_NS + step.pauseNs());
            if (count++ % 3 == 0) {
                int length = count % 12 == 1 ? 1500 : 8;
                List.copyOf(typesByTopic.keySet())
                        .forEach(topic -> writers.computeIfAbsent(topic, this::advertise)
                                .publish(new Sample().wrap(ByteBuffer.allocate(length), 0, length)));
            }
        }
        gateway.run(60 * MS);
        gateway.links.sessions();
        reader.close();
        writers.values().forEach(Publisher::close);
        long leaked = gateway.close();
        require(gateway.errors().isEmpty(), String.join("\n", gateway.errors()));
        require(leaked == 0, leaked + " bytes of buffers are not given back");
    }

    private Publisher advertise(String topic) {
        return gateway.registry()
                .advertise(
                        TopicId.fromLocal(topic),
                        new TopicSpec(typesByTopic.get(topic), TopicSpec.VARIABLE, new Qos(true, true, 2)));
    }

    private Protocol watched(Protocol protocol) {
        Intercept.Around noting = (arguments, real) -> {
            if (typesByTopic.size() < MAX_TOPICS && arguments[0] instanceof Topic topic) {
                typesByTopic.putIfAbsent(topic.name(), topic.type());
            }
            return real.get();
        };
        Intercept.Around opening =
                (arguments, real) -> Intercept.method(Device.class, (Device) real.get(), "openReader", noting);
        return protocol instanceof AgentProtocol
                ? Intercept.context(
                        protocol,
                        link -> Intercept.result(
                                LinkContext.class,
                                link,
                                "exchange",
                                Intercept.method(Exchange.class, link.exchange(), "openDevice", opening)))
                : protocol;
    }

    private Consumer<byte[]> sender(Script.Link link, int sender) {
        if (link == Script.Link.AGENT || link == Script.Link.DDS) {
            InetSocketAddress to = link == Script.Link.DDS
                    ? DDS_AT
                    : new InetSocketAddress(
                            Wiring.LOOPBACK, ADDRESSES.get(link).hostAndPort().getPort());
            Wiring.FarSocket socket = wiring.bind(
                    new InetSocketAddress(Wiring.LOOPBACK, portOf(4 * link.number + sender)),
                    line,
                    (bytes, from) -> {});
            return frame -> socket.send(frame, to);
        }
        Plug plug = new Plug(wiring, ADDRESSES.get(link), new LengthPrefixFraming(), line);
        plug.open(this, true);
        // A server learns where its client is from the client's first frame.
        gateway.run(3 * Line.QUICKEST_NS);
        return plug::send;
    }

    @Override
    public void onFrame(ByteBuffer frame) {}

    @Override
    public void onReset() {}
}
