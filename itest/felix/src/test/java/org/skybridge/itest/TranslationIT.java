package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.testkit.Bytes.hex;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.Test;
import org.skybridge.api.call.Service;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsService;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/** The distribution between a device and real DDS nodes of two releases, whose layouts have one name and one size. */
public class TranslationIT extends WithRealDevice {
    private static final String TYPE = "my_msgs::msg::dds_::Go_";

    private final int port = Loopback.freeUdpPort();

    private void write(String file, String text) throws IOException {
        Path path = folder().resolve(file);
        Files.createDirectories(path.getParent());
        Gateway.save(path, text);
    }

    private String hashOf(String release) {
        String listed =
                Launched.skybridge(folder(), Map.of(), "types", release).await().out();
        return listed.substring(listed.indexOf("RIHS01_")).strip();
    }

    private static void await(Supplier<List<byte[]>> samples, String... expected) {
        Supplier<List<String>> got = () -> List.copyOf(samples.get()).stream()
                .map(HexFormat.of()::formatHex)
                .toList();
        Await.until(
                () -> List.of(expected) + ", but got " + got.get(),
                () -> got.get().equals(List.of(expected)));
    }

    @Test
    public void aVehicleOnZenohIsToldByTheHashInItsKeys() throws IOException {
        write("old/my_msgs/msg/Go.msg", "uint16 up\nuint16 left\n");
        write("new/my_msgs/msg/Go.msg", "uint16 left\nuint16 up\n");
        int zenohPort = Loopback.freeTcpPort();
        rig.own(Gateway.run(folder(), """
                links:
                  fc:  { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: %d, types: [old, new] }
                  ros: { protocol: dds, range: localhost, domain: %2$d }
                types: old
                max_age: 20s
                """.formatted(zenohPort, domain)));
        String end = "/" + TYPE + "/" + hashOf("new");
        ZenohDevice vehicle = rig.own(new ZenohDevice(zenohPort, 1));
        vehicle.subscribe(domain + "/fmu/in/go" + end);
        vehicle.publisher(domain + "/fmu/out/go" + end);
        vehicle.sync();
        DdsPeer node = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        DdsPeer.Endpoint reader = node.reader("rt/fmu/out/go", TYPE, Policy.BEST_EFFORT);
        DdsPeer.Endpoint writer = node.writer("rt/fmu/in/go", TYPE, Policy.RELIABLE);

        Await.until("a sample at the node", () -> {
            try {
                vehicle.put(domain + "/fmu/out/go" + end, "\0\1\0\0\1\0\2\0");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return !reader.samples().isEmpty();
        });
        assertEquals("02000100", HexFormat.of().formatHex(reader.samples().get(0)));
        writer.awaitMatches(1).write(hex("03 00 04 00"));
        String batch = "";
        for (int i = 0; i < 100 && !batch.matches(".*00010000(03000400|04000300)"); i++) {
            batch = HexFormat.of().formatHex(vehicle.read());
        }
        assertTrue(batch, batch.endsWith("04000300"));
    }

    @Test
    public void aNodeOfAnotherLayoutOnTheVehiclesOwnZenohLinkDoesNotReachIt() throws IOException {
        write("old/my_msgs/msg/Go.msg", "uint16 up\nuint16 left\n");
        write("new/my_msgs/msg/Go.msg", "uint16 left\nuint16 up\n");
        int zenohPort = Loopback.freeTcpPort();
        Gateway gateway = rig.own(Gateway.run(folder(), """
        links:
          fc:  { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: %d, max_age: 20s }
          ros: { protocol: dds, range: localhost, domain: %2$d }
        types: [old, new]
        """.formatted(zenohPort, domain)));
        String key = domain + "/fmu/in/go/" + TYPE + "/";
        String own = hashOf("new");
        ZenohDevice vehicle = rig.own(new ZenohDevice(zenohPort, 1));
        vehicle.subscribe(key + own);
        vehicle.sync();
        ZenohDevice node = rig.own(new ZenohDevice(zenohPort, 2));
        for (String hash : List.of(hashOf("old"), "TypeHashNotSupported", own)) {
            node.publisher(key + hash);
            node.put(key + hash, hash.equals(own) ? "\0\1\0\0fits" : "\0\1\0\0miss");
        }
        StringBuilder got = new StringBuilder();
        for (int i = 0; i < 100 && got.indexOf("fits") < 0; i++) {
            got.append(new String(vehicle.read(), StandardCharsets.ISO_8859_1));
        }
        assertTrue(got.toString(), got.indexOf("fits") >= 0 && got.indexOf("miss") < 0);
        gateway.launched().awaitOutput("old/my_msgs/msg/Go.msg and the vehicle there has");
        assertTrue(gateway.startShell("sky:doctor").await().out().contains("[layout_mismatch]"));
    }

    @Test
    public void samplesAreConvertedOverAnXrceClientLink() throws IOException {
        write("old/my_msgs/msg/Go.msg", "uint16 up\nuint16 left\n");
        write("new/my_msgs/msg/Go.msg", "uint16 left\nuint16 up\n");
        int agentPort = Loopback.freeUdpPort();
        Gateway agent = rig.own(
                Gateway.run(Files.createDirectory(folder().resolve("agent")), """
        links:
          fc:  { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', domain: %d }
          ros: { protocol: dds, range: localhost, domain: %2$d }
        max_age: 20s
        """.formatted(agentPort, domain)));
        rig.own(Gateway.run(folder(), """
        links:
          fc: { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', domain: %d, types: new }
          up: { protocol: xrce-client, at: 'udp://127.0.0.1:%d', domain: %2$d }
        routes:
          - { from: [fc, up], to: [fc, up], topic: '/**' }
        types: [old, new]
        max_age: 20s
        """.formatted(port, domain, agentPort)));
        XrceDevice device = rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1);
        List<byte[]> commands = device.reader("rt/go", TYPE, true);
        Predicate<byte[]> reports = device.writer("rt/went", TYPE, true);
        DdsPeer node = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        DdsPeer.Endpoint reader = node.reader("rt/went", TYPE, Policy.RELIABLE).awaitMatches(1);
        DdsPeer.Endpoint writer = node.writer("rt/go", TYPE, Policy.RELIABLE).awaitMatches(1);

        awaitReadersKnownTo(agent, 1);
        // An agent tells no hashes, so only the first layout crosses, and once.
        assertTrue(reports.test(hex("01 00 02 00")));
        assertTrue(reports.test(hex("03 00 04 00")));
        await(reader::samples, "02000100", "04000300");
        writer.write(hex("05 00 06 00"));
        writer.write(hex("07 00 08 00"));
        await(() -> commands, "06000500", "08000700");
    }

    @Test
    public void callsAreConvertedBothWaysBetweenADeviceAndDds() throws IOException {
        write("old/my_msgs/srv/Ask.srv", "uint16 up\nuint16 left\n---\nuint8 done\nuint8 code\nuint16 rest\n");
        write("new/my_msgs/srv/Ask.srv", "uint16 left\nuint16 up\n---\nuint16 rest\nuint8 done\nuint8 code\n");
        rig.own(Gateway.run(folder(), """
        links:
          fc:  { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', domain: %d, types: new }
          ros: { protocol: dds, range: localhost, domain: %2$d }
        types: old
        max_age: 20s
        """.formatted(port, domain)));
        List<byte[]> requests = new CopyOnWriteArrayList<>();
        UnaryOperator<byte[]> server = request -> {
            requests.add(request);
            return hex("0a 0b 0c 0d");
        };
        XrceDevice device = rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1, "board");
        List<String> replies = new ArrayList<>();
        for (DdsVendor vendor : List.of(DdsVendor.FAST_DDS, DdsVendor.CYCLONE)) {
            DdsPeer node = rig.own(DdsPeer.start(vendor, domain));
            Service ofDevice = new Service(0, "/board/" + vendor.name(), "my_msgs/srv/Ask");
            Service ofNode = new Service(0, "/node/" + vendor.name(), "my_msgs/srv/Ask");
            var unused = new DdsService.Server(node, ofNode, server);
            device.serve(ofDevice, server);
            // The node sees a server for each layout, of which only its own takes its calls.
            DdsService.Client client = new DdsService.Client(node, ofDevice).listen();
            rig.threads.await("both servers", () -> client.servers() == 2);
            Callers.Caller fromNode = request -> {
                long number = client.call(request);
                return () -> client.replies.get(number);
            };
            for (Callers.Caller caller : List.of(fromNode, Callers.on(device, ofNode))) {
                replies.add(HexFormat.of()
                        .formatHex(Callers.await(rig.threads, vendor.name(), caller.apply(hex("01 00 02 00")))));
            }
        }
        await(() -> requests, "02000100", "02000100", "02000100", "02000100");
        assertEquals(Collections.nCopies(4, "0c0d0a0b"), replies);
    }

    @Test
    public void eachNodeHasItsOwnLayoutWhileRulesAndBundlesChange() throws IOException {
        write("old/my_msgs/msg/Go.msg", "uint16 up\nuint16 left\n");
        write("new/my_msgs/msg/Go.msg", "uint16 left\nuint16 climb\n");
        write("rules.yaml", "my_msgs/Go:\n  - { field: climb, rename: up }\n");
        Gateway gateway = rig.own(Gateway.run(folder(), """
                links:
                  fc:  { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', domain: %d, types: new }
                  ros: { protocol: dds, range: localhost, domain: %2$d }
                types: [old, new]
                translate: rules.yaml
                max_age: 20s
                """.formatted(port, domain)));
        XrceDevice device = rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1);
        List<byte[]> commands = device.reader("rt/go", TYPE, true);
        Predicate<byte[]> reports = device.writer("rt/went", TYPE, true);

        DdsPeer humble = rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain));
        DdsPeer jazzy = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        Policy newer = Policy.RELIABLE.typeHash(hashOf("new"));
        DdsPeer.Endpoint oldReader = humble.reader("rt/went", TYPE, Policy.RELIABLE);
        DdsPeer.Endpoint newReader = jazzy.reader("rt/went", TYPE, newer);
        DdsPeer.Endpoint oldWriter = humble.writer("rt/go", TYPE, Policy.RELIABLE);
        DdsPeer.Endpoint newWriter = jazzy.writer("rt/go", TYPE, newer);
        DdsPeer.Endpoint stranger = jazzy.writer("rt/go", TYPE, Policy.RELIABLE.typeHash("RIHS01_" + "1".repeat(64)));
        // It was made last, and findings follow the matches by a moment.
        gateway.launched().awaitOutput("than any that is known here");
        List.of(oldReader, newReader, oldWriter, newWriter, stranger).forEach(endpoint -> endpoint.awaitMatches(2));
        awaitReadersKnownTo(gateway, 2);

        assertTrue(reports.test(hex("01 00 02 00")));
        await(oldReader::samples, "02000100");
        await(newReader::samples, "01000200");
        stranger.write(hex("09 00 09 00"));
        oldWriter.write(hex("03 00 04 00"));
        await(() -> commands, "04000300");
        newWriter.write(hex("05 00 06 00"));
        await(() -> commands, "04000300", "05000600");

        write("rules.yaml", "my_msgs/Go:\n  - { field: climb, rename: upp }\n");
        gateway.launched().awaitOutput("rules.yaml:2: in my_msgs/msg/Go, unknown name 'upp'; did you mean 'up'?");
        oldWriter.write(hex("07 00 08 00"));
        await(() -> commands, "04000300", "05000600", "08000700");

        write("rules.yaml", "my_msgs/Go:\n  - { field: climb, rename: up, scale: 2 }\n");
        Await.until("the corrected rules", () -> gateway.log().matches("(?s).*'upp'.*Applied.*"));
        List<String> expected = new ArrayList<>(List.of("04000300", "05000600", "08000700"));
        for (String bundle : List.of("translate", "types", "router")) {
            Launched update = rig.own(gateway.startShell("update", "org.skybridge." + bundle));
            while (update.process().isAlive()) {
                oldWriter.write(hex("01 00 00 00"));
                expected.add("00000200");
                await(() -> commands, expected.toArray(String[]::new));
            }
            assertEquals(update.err(), 0, update.await().status());
        }
        assertTrue(reports.test(hex("01 00 02 00")));
        await(oldReader::samples, "02000100", "01000100");
        await(newReader::samples, "01000200", "01000200");
    }
}
