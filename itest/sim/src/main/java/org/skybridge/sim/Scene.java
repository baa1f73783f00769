package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.Store;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Network;
import org.skybridge.dds.HighNumbers;
import org.skybridge.sim.machine.Intercept;
import org.skybridge.sim.machine.Machine;
import org.skybridge.sim.machine.VirtualGateway;
import org.skybridge.sim.machine.Wiring;
import org.skybridge.sim.machine.World;
import org.skybridge.xrce.stream.Counters;

/** One seed's gateway, peers and flows, and the gateway file that joins them. */
final class Scene {
    static final long LONGEST_DELAY_NS = 30 * MS;

    private static final String SPARE = "udp-listen://127.0.0.1:8890";
    private static final String SWARM = "udp-listen://127.0.0.1:8889";
    private static final String FLEET = "tcp://127.0.0.1:7447";
    private static final String UP = "udp://127.0.0.1:8888";

    final World world;
    final Ledger ledger;
    final Wiring wiring;
    final VirtualGateway gateway;
    final List<Party> parties = new ArrayList<>();

    /** Where the links of the devices that can move are now. */
    final Map<Firmware, LinkUri> addresses = new LinkedHashMap<>();

    final XrceDevice vehicle;
    final Intruder intruder;

    /** Whether clocks and sequence numbers start just short of wrapping. */
    final boolean wraps;

    final int firstSequence;

    /** Whether routes have the default depth and age. If not, they have room and time for everything. */
    final boolean bounded;

    /** Whether reliable samples may need fragments. */
    final boolean large;

    /** Whether the vehicle and the intruder have ArduPilot's topic names, and not PX4's. */
    private final boolean ardupilot;

    private final List<String> fixedLinks = new ArrayList<>();

    Scene(long seed, VirtualGateway.Parts parts) {
        world = new World(seed);
        ledger = new Ledger(world);
        ledger.machine = new Machine(world, ledger);
        wiring = ledger.machine.wiring;
        wraps = world.chance(0.5);
        firstSequence = wraps ? world.oneOf(List.of(0x8000, 0x10000)) - (int) world.between(1, 80) : 0;
        bounded = world.chance(0.5);
        large = world.chance(0.5);
        ardupilot = world.chance(0.5);
        gateway = new VirtualGateway(
                ledger.machine, parts.andProtocols(this::numbered), wraps ? world.between(MS, 4 * SECOND) : 0);

        boolean remote = world.chance(0.4);
        RosPeer ros = add(new RosPeer(this, "ros", remote));
        fixedLinks.add("ros: { protocol: dds, range: localhost"
                + (remote ? ", peers: " + Wiring.OTHER_HOST.getHostAddress() : "") + " }");
        LinkUri address = newAddress();
        vehicle = add(new XrceDevice(this, "vehicle", "fc", address, 1, ""));
        addresses.put(vehicle, address);
        flow(vehicle, ros, output("odometry"), false, 480);
        flow(vehicle, ros, output("status"), true, large ? 3000 : 480);
        flow(ros, vehicle, ardupilot ? "/ap/cmd_vel" : "/fmu/in/command", true, large ? 1800 : 480);
        flow(ros, vehicle, ardupilot ? "/ap/joy" : "/fmu/in/setpoint", false, 480);
        intruder = new Intruder(this, LinkUri.parse(SPARE), vehicle);
        fixedLinks.add("spare: { protocol: xrce-agent, at: \"" + SPARE + "\" }");
        addOthers(ros);
    }

    private String output(String name) {
        return (ardupilot ? "/ap/state/" : "/fmu/out/") + name;
    }

    private void addOthers(RosPeer ros) {
        if (world.chance(0.4)) {
            fixedLinks.add(QuietBoard.LINK + ": { protocol: xrce-agent, at: \"" + QuietBoard.ADDRESS + "\" }");
            QuietBoard board = add(new QuietBoard(this));
            flow(ros, board, "/waypoints", true, 200).keepsAll = true;
            flow(ros, board, "/servo", world.chance(0.5), 60);
        }
        if (world.chance(0.3)) {
            fixedLinks.add("swarm: { protocol: xrce-agent, at: \"" + SWARM + "\", namespace: \"/uav{key}\" }");
            for (int key = 1; key <= 2; key++) {
                String name = "uav" + key;
                XrceDevice uav = add(new XrceDevice(this, name, "swarm", LinkUri.parse(SWARM), key, "/" + name));
                flow(uav, ros, "/" + name + "/fmu/out/status", world.chance(0.5), 200);
                flow(ros, uav, "/" + name + "/fmu/in/command", world.chance(0.5), 200);
            }
        }
        if (world.chance(0.4)) {
            LinkUri address = newAddress();
            PicoDevice pico = add(new PicoDevice(this, address));
            addresses.put(pico, address);
            flow(pico, vehicle, "/range", world.chance(0.5), 200);
            flow(ros, pico, "/lights", world.chance(0.5), large ? 900 : 200);
        }
        if (world.chance(0.25)) {
            fixedLinks.add("fleet: { protocol: zenoh-client, at: \"" + FLEET + "\" }");
            ServerPeer router = add(new ServerPeer(this, "fleet", LinkUri.parse(FLEET), false));
            flow(vehicle, router, output("position"), true, 480);
            flow(router, vehicle, ardupilot ? "/ap/cmd_gps_pose" : "/fmu/in/mission", true, 480);
        }
        if (world.chance(0.25)) {
            fixedLinks.add("up: { protocol: xrce-client, at: \"" + UP + "\", key: 7, mtu: 508 }");
            ServerPeer agent = add(new ServerPeer(this, "up", LinkUri.parse(UP), true));
            flow(vehicle, agent, output("battery"), world.chance(0.7), 480);
            flow(agent, vehicle, ardupilot ? "/ap/tf" : "/fmu/in/mode", world.chance(0.7), 480);
        }
    }

    void note(String line) {
        gateway.journal.note(line);
    }

    LinkUri newAddress() {
        String form = world.oneOf(
                List.of("serial:/dev/tty%d?pace=921600", "udp-listen://127.0.0.1:%d", "tcp-listen://127.0.0.1:%d"));
        return LinkUri.parse(form.replace("%d", Integer.toString(wiring.freePort())));
    }

    /** The gateway file, without the routes of these flows. */
    String file(Set<Flow> unrouted) {
        StringBuilder text = new StringBuilder("links:\n");
        fixedLinks.forEach(link -> text.append("  ").append(link).append('\n'));
        addresses.forEach((device, at) -> text.append("  " + device.link + ": { protocol: "
                + (device == vehicle ? "xrce-agent" : "zenoh-router") + ", at: \"" + at + "\" }\n"));
        text.append("routes:\n  - { from: [fc, ros], to: fc, topic: " + output("*") + " }\n");
        for (Flow flow : ledger.flows) {
            if (!unrouted.contains(flow)) {
                text.append("  - { from: " + flow.source.link + ", to: "
                        + (flow.sink == vehicle ? "[fc, spare]" : flow.sink.link) + ", topic: " + flow.topic);
                text.append(bounded ? "" : ", max_age: 60s, depth: 512");
                // A route between two networks learns neither from a device.
                boolean typed = !(flow.source instanceof XrceDevice) && !(flow.sink instanceof XrceDevice);
                text.append(
                        typed
                                ? ", type: " + Flow.TYPE + ", qos: { reliability: "
                                        + (flow.reliable ? "reliable" : "best_effort") + " } }\n"
                                : " }\n");
            }
        }
        return text.toString();
    }

    private <P extends Party> P add(P party) {
        parties.add(party);
        return party;
    }

    private Flow flow(Party source, Party sink, String topic, boolean reliable, int maxBytes) {
        Flow flow = new Flow(source, sink, topic, reliable, maxBytes);
        ledger.flows.add(flow);
        return flow;
    }

    /** A DDS engine's network, with numbers that are about to wrap if this seed's are. */
    Network numbered(Network dds) {
        return wraps ? HighNumbers.after((int) world.between(1, 80), dds) : dds;
    }

    private Protocol numbered(Protocol protocol) {
        return switch (wraps ? protocol.info().name() : "") {
            case "xrce-agent" ->
                Intercept.context(
                        protocol,
                        link -> Intercept.result(
                                LinkContext.class,
                                link,
                                "store",
                                Intercept.method(
                                        Store.class,
                                        link.store(),
                                        "open",
                                        (arguments, real) ->
                                                Counters.startAt((Store.Slot) real.get(), firstSequence))));
            case "dds" ->
                Intercept.context(
                        protocol,
                        link -> Intercept.result(
                                LinkContext.class,
                                link,
                                "exchange",
                                Intercept.method(Exchange.class, link.exchange(), "serve", (arguments, real) -> {
                                    arguments[0] = numbered((Network) arguments[0]);
                                    return real.get();
                                })));
            default -> protocol;
        };
    }
}
