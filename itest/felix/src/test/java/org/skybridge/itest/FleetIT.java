package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.Test;
import org.skybridge.api.call.Service;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/** Vehicles with one firmware and PX4's default key on one link, told apart by their addresses. */
public class FleetIT extends WithRealDevice {
    private static final int VEHICLES = LONG ? 100 : 12;
    private static final int DENIED = 0x83;
    private static final int BYTES = 8;
    private static final String NODE = "px4_micro_xrce_dds";
    private static final String COMMAND = "px4_msgs/srv/VehicleCommand";

    private final int port = Loopback.freeUdpPort();

    private record Vehicle(
            int number, Predicate<byte[]> status, List<byte[]> commands, Endpoint reader, Endpoint writer) {}

    private XrceDevice deviceAt(int subnet, int host) throws IOException {
        InetAddress address = InetAddress.getByAddress(new byte[] {127, 0, (byte) subnet, (byte) host});
        return rig.own(XrceDevice.onUdp(rig.threads, address, port));
    }

    private static String namespace(int number) {
        return number == 1 ? "/uav_127_0_1_1/leader" : "/uav_127_0_1_" + number;
    }

    @Test
    public void topicsServicesAndNodesStayEachVehiclesOwn() throws IOException {
        int zenohPort = Loopback.freeTcpPort();
        Gateway gateway = rig.own(Gateway.run(folder(), """
                links:
                  radio:
                    protocol: xrce-agent
                    at: udp-listen://127.0.0.1:%d
                    domain: %d
                    namespace: /uav_{address}
                    devices: [127.0.1.1 as /leader, 127.0.1.0/24 key 1]
                  ros:   { protocol: dds, range: localhost, domain: %2$d }
                  zenoh: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: 0 }
                routes:
                  - { from: radio, to: ros, topic: '/**' }
                  - { from: [ros, zenoh], to: radio, topic: '/**' }
                """.formatted(port, domain, zenohPort)));
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain, "enclave=/;"));
        List<Vehicle> fleet = new ArrayList<>();
        for (int number = 1; number <= VEHICLES; number++) {
            XrceDevice device = deviceAt(1, number).connect(1, "/" + NODE);
            byte[] own = DdsPeer.numbered(number, BYTES);
            device.serve(new Service(0, "/fmu/vehicle_command", COMMAND), request -> own);
            fleet.add(new Vehicle(
                    number,
                    device.writer("/fmu/out/status", Flow.TYPE, true),
                    device.reader("/fmu/in/command", Flow.TYPE, true),
                    ros.reader(namespace(number) + "/fmu/out/status", Flow.TYPE, Policy.RELIABLE),
                    ros.writer(namespace(number) + "/fmu/in/command", Flow.TYPE, Policy.RELIABLE)));
        }
        assertEquals(DENIED, deviceAt(2, 1).greet(1));
        assertEquals(DENIED, deviceAt(1, 200).greet(2));

        rig.threads.every(
                "the fleet",
                50,
                () -> fleet.forEach(vehicle -> {
                    boolean unused = vehicle.status().test(DdsPeer.numbered(vehicle.number(), BYTES));
                    vehicle.writer().write(DdsPeer.numbered(vehicle.number(), BYTES));
                }));
        RmwZenohNode node = rig.own(new RmwZenohNode(rig.threads, zenohPort));
        for (Vehicle vehicle : fleet) {
            String name = namespace(vehicle.number());
            Service service = new Service(0, name + "/fmu/vehicle_command", COMMAND);
            byte[] reply = Callers.call(
                    rig.threads, name, Callers.on(rig.threads, node, service), new byte[BYTES], expiredAt(gateway));
            assertEquals(vehicle.number(), DdsPeer.numberOf(reply));
            vehicle.reader().awaitSamples(5);
            rig.threads.await("commands for " + name, () -> vehicle.commands().size() >= 5);
        }
        for (Vehicle vehicle : fleet) {
            assertEquals(Set.of(vehicle.number()), numbers(vehicle.reader().samples()));
            assertEquals(Set.of(vehicle.number()), numbers(vehicle.commands()));
        }

        List<String> namespaces =
                IntStream.rangeClosed(1, VEHICLES).mapToObj(FleetIT::namespace).toList();
        assertEquals(namespaces.stream().map(name -> name + "/" + NODE).sorted().toList(), node.graph("NN"));
        byte[] graph = ros.reader(
                        "ros_discovery_info",
                        "rmw_dds_common/msg/ParticipantEntitiesInfo",
                        Policy.RELIABLE.transientLocal())
                .awaitSamples(1)
                .get(0);
        // This reader has no type hash, as Humble's, whose gids have 24 bytes.
        assertEquals(VEHICLES, Bytes.littleEndian(graph).getInt(24));
        namespaces.forEach(
                name -> assertTrue(name, new String(graph, StandardCharsets.ISO_8859_1).contains(name + "\0")));
        assertTrue(gateway.shell("sky:doctor").contains("not among the link's devices"));
    }

    private static Set<Integer> numbers(List<byte[]> samples) {
        return Set.copyOf(List.copyOf(samples).stream().map(DdsPeer::numberOf).toList());
    }

    @Test
    public void devicesAreGivenASimulatorsTime() throws IOException {
        rig.own(Gateway.run(folder(), """
                links:
                  sim: { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', domain: %d, clock: /clock, namespace: '/uav{key}' }
                  ros: { protocol: dds, range: localhost, domain: %2$d }
                """.formatted(port, domain)));
        XrceDevice device = deviceAt(0, 1).connect(1);
        Endpoint clock = rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain))
                .writer("/clock", "rosgraph_msgs/msg/Clock", Policy.BEST_EFFORT);
        AtomicInteger seconds = new AtomicInteger(1234);
        rig.threads.every("the simulator", 20, () -> clock.write(Bytes.le(seconds.get(), 8)));

        assertEquals(1234, device.agentSeconds());
        // The simulation is reset.
        seconds.set(5);
        rig.threads.await("the earlier time", () -> device.agentSeconds() == 5);
    }
}
