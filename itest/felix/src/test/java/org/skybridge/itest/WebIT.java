package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.call.Service;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/** Foxglove's protocol on the distribution, with the JDK's WebSocket client. */
public class WebIT {
    private static final String INT32 = "std_msgs/msg/Int32";
    private static final String TOKEN = "0123456789abcdef";
    private static final int DATA = 1;
    private static final int REPLY = 3;

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private final Rig rig = new Rig();
    private final int devicePort = Loopback.freeUdpPort();
    private final int port = Loopback.freeTcpPort();
    private Gateway gateway;

    @After
    public void close() throws Exception {
        List<String> errors = gateway == null ? List.of() : gateway.errors();
        rig.close();
        assertEquals(List.of(), errors);
    }

    private Path folder() {
        return scratch.getRoot().toPath();
    }

    private String file(String rest) {
        return "links:\n  fc: {protocol: xrce-agent, at: 'udp-listen://127.0.0.1:" + devicePort + "'}\n"
                + rest.replace("PORT", "" + port);
    }

    private void start(String rest) throws IOException {
        gateway = rig.own(Gateway.run(folder(), file(rest)));
    }

    private XrceDevice device() throws IOException {
        return rig.own(XrceDevice.onUdp(rig.threads, devicePort)).awaitAgent().connect(1);
    }

    private JsonSocket viewer(String query, String protocol) {
        JsonSocket viewer = rig.own(new JsonSocket("ws://127.0.0.1:" + port + query, protocol));
        assertEquals(protocol, viewer.socket.getSubprotocol());
        return viewer;
    }

    private static void send(JsonSocket viewer, String json) {
        viewer.send(json.replace('\'', '"'));
    }

    /** The channel or service of that name, once it is advertised. */
    private Map<?, ?> advertised(JsonSocket viewer, String list, String name) {
        Supplier<List<Map<?, ?>>> found = () -> viewer.texts.stream()
                .flatMap(text -> ((List<?>) text.getOrDefault(list, List.of())).stream())
                .<Map<?, ?>>map(item -> (Map<?, ?>) item)
                .filter(item -> item.containsValue(name))
                .toList();
        rig.threads.await(name, () -> !found.get().isEmpty());
        return found.get().get(0);
    }

    private void subscribe(JsonSocket viewer, String topic) {
        Object id = advertised(viewer, "channels", topic).get("id");
        send(viewer, "{'op':'subscribe','subscriptions':[{'id':0,'channelId':" + id + "}]}");
    }

    private static List<Integer> numbers(JsonSocket viewer) {
        return viewer.binaries(DATA).stream().map(message -> message.getInt(17)).toList();
    }

    private static void awaitStatus(JsonSocket viewer, String part) {
        viewer.take(text -> String.valueOf(text.get("message")).contains(part));
    }

    private String request(String path, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream()
                    .write(("GET " + path + " HTTP/1.1\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                            .getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private String upgrade(String path, String header) throws IOException {
        return request(
                path,
                "Host: localhost:" + port,
                "Connection: Upgrade",
                "Upgrade: websocket",
                "Sec-WebSocket-Version: 13",
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
                header);
    }

    @Test
    public void viewersOfBothNamesStayThroughRebootsAndUpdates() throws IOException {
        start("web: PORT");
        List<JsonSocket> viewers = List.of(viewer("", "foxglove.websocket.v1"), viewer("", "foxglove.sdk.v1"));
        AtomicReference<Predicate<byte[]>> writer = new AtomicReference<>(device().writer("/count", INT32, true));
        AtomicInteger next = new AtomicInteger();
        Runnable flows = () -> {
            int number = next.getAndIncrement();
            assertTrue(writer.get().test(Bytes.le(number, 4)));
            viewers.forEach(viewer ->
                    rig.threads.await("sample " + number, () -> numbers(viewer).contains(number)));
        };
        viewers.forEach(viewer -> subscribe(viewer, "/count"));
        flows.run();
        writer.set(device().writer("/count", INT32, true));
        flows.run();
        for (String bundle : List.of("registry", "types", "router")) {
            gateway.shell("update", "org.skybridge." + bundle);
            flows.run();
        }
        for (JsonSocket viewer : viewers) {
            assertEquals(List.of(0, 1, 2, 3, 4), numbers(viewer));
            assertEquals(
                    List.of("serverInfo", "advertise"),
                    viewer.texts.stream().map(text -> text.get("op")).toList());
            assertEquals(List.of("time"), viewer.texts.element().get("capabilities"));
            assertEquals(
                    (double) System.currentTimeMillis(),
                    viewer.binaries(DATA).get(0).getLong(5) / 1e6,
                    600_000);
        }

        gateway.shell("update", "org.skybridge.web");
        rig.threads.await("the new bundle", () -> gateway.log().split("the live page is at", -1).length == 3);
        assertTrue(request("/", "Host: localhost").startsWith("HTTP/1.1 200"));
    }

    @Test
    public void aRosTopicComesOnRequestAndAViewerThatStopsDelaysNobody() throws IOException {
        int domain = rig.own(DdsDomain.free()).id;
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        start("  ros: {protocol: dds, range: localhost, domain: " + domain + "}\nweb: PORT");
        DdsPeer.Endpoint writer = ros.writer("/text", "std_msgs/msg/String", DdsPeer.Policy.RELIABLE);
        JsonSocket stuck = viewer("", "foxglove.sdk.v1");
        JsonSocket healthy = viewer("", "foxglove.sdk.v1");
        subscribe(stuck, "/text");
        subscribe(healthy, "/text");
        writer.awaitMatches(1);
        writer.write(DdsPeer.numbered(0, 100));
        rig.threads.await("the first sample", () -> !numbers(stuck).isEmpty());
        stuck.setReading(false);
        for (int i = 1; i <= 40; i++) {
            int number = i;
            writer.write(DdsPeer.numbered(number, 50_000));
            rig.threads.await("sample " + number, () -> numbers(healthy).contains(number));
        }
        stuck.setReading(true);
        rig.threads.await("the newest sample", () -> numbers(stuck).contains(40));
        awaitStatus(stuck, "too_slow");
        assertTrue("" + numbers(stuck), numbers(stuck).size() < 25);
    }

    @Test
    public void aRosTopicThatADeviceReadsWithAnotherQosComesOnce() throws IOException {
        int domain = rig.own(DdsDomain.free()).id;
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        start("  ros: {protocol: dds, range: localhost, domain: " + domain + "}\nweb: PORT");
        DdsPeer.Endpoint writer = ros.writer("/text", "std_msgs/msg/String", DdsPeer.Policy.RELIABLE);
        XrceDevice device = device();
        device.reader("/text", "std_msgs/msg/String", false);
        rig.threads.every("ping", 200, device::ping);
        JsonSocket viewer = viewer("", "foxglove.sdk.v1");
        subscribe(viewer, "/text");
        writer.awaitMatches(2);
        for (int i = 0; i < 10; i++) {
            int number = i;
            writer.write(DdsPeer.numbered(number, 100));
            rig.threads.await("sample " + number, () -> numbers(viewer).contains(number));
        }
        assertEquals(IntStream.range(0, 10).boxed().toList(), numbers(viewer));
    }

    @Test
    public void writingNeedsTheTokenTheNameAndARoute() throws IOException {
        Files.writeString(folder().resolve("token"), TOKEN + "\n");
        Files.writeString(
                Files.createDirectories(folder().resolve("p/srv")).resolve("Twice.srv"), "int32 a\n---\nint32 b\n");
        String settings = """
                types: [p]
                routes:
                  - {from: local, to: fc, topic: '/**', deny: /cmd/denied}
                web: {listen: PORT, writable: ['/cmd/*', /twice], token_file: token}
                """;
        start(settings);
        XrceDevice device = device();
        List<byte[]> commands = device.reader("/cmd/go", INT32, true);
        List<byte[]> denied = device.reader("/cmd/denied", INT32, true);
        List<byte[]> unlisted = device.reader("/motors", INT32, true);
        device.serve(new Service(0, "/twice", "p/srv/Twice"), request -> Bytes.le(2L * request[0], 4));
        device.serve(new Service(0, "/arm", "p/srv/Twice"), request -> request);
        rig.threads.every("ping", 200, device::ping);
        String advertise = "{'op':'advertise','channels':["
                + "{'id':1,'topic':'/cmd/go','encoding':'cdr','schemaName':'std_msgs/msg/Int32'},"
                + "{'id':2,'topic':'/cmd/denied','encoding':'cdr','schemaName':'std_msgs/msg/Int32'},"
                + "{'id':3,'topic':'/motors','encoding':'cdr','schemaName':'std_msgs/msg/Int32'}]}";

        JsonSocket reader = viewer("", "foxglove.sdk.v1");
        send(reader, advertise);
        reader.send(Bytes.hex("01 01000000 00010000 09000000"));
        awaitStatus(reader, "read-only");

        JsonSocket writer = viewer("/?token=" + TOKEN, "foxglove.sdk.v1");
        assertEquals(INT32, advertised(writer, "channels", "/cmd/go").get("schemaName"));
        send(writer, advertise);
        awaitStatus(writer, "cannot publish /motors");
        Object service = advertised(writer, "services", "/twice").get("id");
        assertFalse(writer.texts.toString().contains("/arm"));

        // Pings go unanswered for longer than max_age, so the gateway cannot tell that this command is fresh.
        writer.setReading(false);
        rig.threads.await("the viewer to stop", writer::hasStopped);
        long stoppedNs = System.nanoTime();
        rig.threads.await("max_age to pass", () -> System.nanoTime() - stoppedNs > 1_000_000_000);
        writer.send(Bytes.hex("01 01000000 00010000 08000000"));
        rig.threads.await("the drop", () -> gateway.log().contains("waited longer than max_age"));
        writer.setReading(true);

        // As a user would, it repeats what a stalled host makes too old.
        rig.threads.every("commands", 100, () -> {
            if (commands.isEmpty() || writer.binaries(REPLY).isEmpty()) {
                IntStream.of(3, 2, 1).forEach(id -> writer.send(Bytes.hex("01 %02x000000 00010000 07000000", id)));
                writer.send(Bytes.hex("02 %02x000000 05000000 03000000 636472 00010000 15000000", service));
            }
        });
        rig.threads.await(
                "a command and a reply",
                () -> !commands.isEmpty() && !writer.binaries(REPLY).isEmpty());
        assertArrayEquals(Bytes.le(7, 4), commands.get(0));
        assertArrayEquals(
                Bytes.hex("03 %02x000000 05000000 03000000 636472 00010000 2a000000", service),
                writer.binaries(REPLY).get(0).array());
        assertEquals(0, denied.size() + unlisted.size());

        Gateway.save(folder().resolve("token"), TOKEN + "new");
        rig.threads.await(
                "the old token's viewer to go",
                () -> writer.ended && gateway.log().split("the live page is at", -1).length == 3);
        assertTrue(upgrade("/?token=" + TOKEN, "Sec-WebSocket-Protocol: foxglove.sdk.v1")
                .startsWith("HTTP/1.1 403"));
        assertFalse(gateway.log().contains(TOKEN));
    }

    @Test
    public void refusalsAndATakenPortAreExplained() throws IOException {
        try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            start("web: {listen: " + taken.getLocalPort() + ", links: [fcc, local]}");
            assertTrue(gateway.shell("sky:doctor")
                    .contains("[web_unavailable] web: TCP port " + port + " on 127.0.0.1 is already in use"));
        }
        rig.threads.await("the port", () -> gateway.log().contains("the live page is at http://127.0.0.1:" + port));
        String page = request("/", "Host: 127.0.0.1:" + port);
        assertTrue(page, page.startsWith("HTTP/1.1 200") && page.contains("default-src 'self'"));
        assertTrue(request("/../OSGI-INF/", "Host: localhost").startsWith("HTTP/1.1 404"));
        assertTrue(request("/", "Host: example.org:" + port).startsWith("HTTP/1.1 403"));
        assertTrue(upgrade("/", "Sec-WebSocket-Protocol: chat").contains("foxglove.sdk.v1"));
        assertTrue(upgrade("/", "Origin: https://example.org").startsWith("HTTP/1.1 403"));
        String findings = gateway.shell("sky:doctor");
        assertTrue(
                findings,
                findings.contains("'https://example.org' may not connect") && !findings.contains("web_unavailable"));
        assertTrue(
                findings, findings.contains("unknown link 'fcc'; did you mean 'fc'?") && !findings.contains("'local'"));

        Gateway.save(gateway.file(), file(""));
        gateway.shell("sky:reload");
        assertThrows(IOException.class, () -> request("/", "Host: localhost"));
    }

    @Test
    public void aGatewayWithNoViewersLoadsNothingOfIt() throws IOException {
        Path classes = folder().resolve("classes.txt");
        Files.writeString(folder().resolve("gateway.yaml"), "links: {}\n");
        Gateway.start(folder(), Map.of("JAVA_OPTS", "-Xlog:class+load:file=" + classes), "run", "gateway.yaml")
                .close();
        String loaded = Files.readString(classes);
        assertTrue(loaded.contains(" org.skybridge.bridge."));
        assertFalse(loaded.contains(" io.netty.") || loaded.contains(" org.skybridge.web."));
    }
}
