package org.skybridge.metrics;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.net.HttpURLConnection;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Router;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

public class MetricsServerTest {
    @Rule
    public final Timeout timeout = Timeout.seconds(120);

    private static final List<String> AWKWARD_NAMES = List.of(
            "a\"} 1\nforged{x=\"",
            "back\\",
            "\u001b[2J",
            "half\ud800",
            "half\ud801",
            "größe",
            "",
            "x".repeat(300),
            "x".repeat(301));

    /** What the fake services' methods return, by name. */
    private final Map<String, Object> answers = new ConcurrentHashMap<>(Map.of(
            "links", List.of(link("up")),
            "sessions", List.of(new SessionInfo("fc", "1", "px4", "", 9, 250_000_000, 1, 1, Map.of())),
            "findings",
                    List.of(new Finding("fc", "no_route", "/a", "", ""), new Finding("fc", "no_route", "/b", "", "")),
            "routes", List.of(new RouteInfo("fc/1", "/a", "ros", "/b", "T", null, "", 7, 2, Map.of("too_old", 3L))),
            "topics", List.of(topic("/a")),
            "waitingFor", "",
            "info", new LoopInfo(5, 1_500_000_000, 2, 0, 10, 20, List.of(new LoopInfo.Work("fc", 4, 3, 2, 1, 0, "")))));

    private volatile GatewayServices sources =
            new GatewayServices(fake(Loop.class), fake(Links.class), fake(Router.class), fake(Registry.class));
    private volatile boolean stalled;
    private final List<Socket> stuck = new ArrayList<>();
    private MetricsServer server;

    private static LinkInfo link(String state) {
        return new LinkInfo(
                "fc",
                "xrce-agent",
                "",
                "",
                state.equals("up") ? LinkState.UP : LinkState.WAITING,
                state,
                1,
                92_160,
                11,
                12,
                13,
                14,
                Map.of("bad_crc", 6L));
    }

    private static TopicInfo topic(String name) {
        return new TopicInfo(new TopicId("fc", "1", 0, name, 0), null, true, 40, 400, 0, 1, 2, List.of());
    }

    private <T> T fake(Class<T> service) {
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(), new Class<?>[] {service}, (proxy, method, arguments) -> {
                    if (stalled) {
                        throw new RefusedException("the loop does not answer");
                    }
                    return method.getName().equals("call")
                            ? ((Supplier<?>) arguments[1]).get()
                            : answers.get(method.getName());
                }));
    }

    @Before
    public void start() throws IOException {
        server = MetricsServer.start(String.valueOf(Loopback.freeTcpPort()), () -> sources);
    }

    @After
    public void stop() throws IOException {
        server.close();
        for (Socket socket : stuck) {
            socket.close();
        }
    }

    private HttpURLConnection request(String path) throws IOException {
        HttpURLConnection connection = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + server.address().getPort() + path)
                        .toURL()
                        .openConnection(java.net.Proxy.NO_PROXY);
        connection.setRequestProperty("Connection", "close");
        return connection;
    }

    private String get(String path, int status) throws IOException {
        HttpURLConnection connection = request(path);
        assertEquals(status, connection.getResponseCode());
        return text(status == 200 ? connection.getInputStream() : connection.getErrorStream());
    }

    private static String text(InputStream in) throws IOException {
        try (in) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private List<String> series(String prefix) throws IOException {
        return get("/metrics", 200)
                .lines()
                .filter(line -> line.startsWith(prefix))
                .toList();
    }

    @Test
    public void snapshotsBecomeSeries() throws IOException {
        List<String> lines = series("");
        for (String expected : List.of(
                "# TYPE skybridge_link_frames_total counter",
                "# TYPE skybridge_link_up gauge",
                "skybridge_link_up{link=\"fc\",protocol=\"xrce-agent\"} 1.0",
                "skybridge_link_frames_total{direction=\"in\",link=\"fc\"} 11.0",
                "skybridge_link_bytes_total{direction=\"out\",link=\"fc\"} 14.0",
                "skybridge_link_drops_total{link=\"fc\",reason=\"bad_crc\"} 6.0",
                "skybridge_session_silent_seconds{link=\"fc\",name=\"px4\",session=\"1\"} 0.25",
                "skybridge_findings{code=\"no_route\",link=\"fc\"} 2.0",
                "skybridge_route_drops_total{as=\"/b\",from=\"fc/1\",reason=\"too_old\",to=\"ros\",topic=\"/a\"} 3.0",
                "skybridge_topic_samples_total{device=\"1\",domain=\"0\",index=\"0\",link=\"fc\",topic=\"/a\"} 40.0",
                "skybridge_loop_busy_seconds_total 1.5",
                "skybridge_work_overruns_total{work=\"fc\"} 1.0")) {
            assertTrue(expected + " in " + lines, lines.contains(expected));
        }
    }

    @Test
    public void theManualListsEveryMetric() throws IOException {
        String manual = Files.readString(Needs.root().resolve("docs/metrics.md"));
        List<String> types = series("# TYPE skybridge_");
        assertEquals(Metric.values().length, types.size());
        for (String type : types) {
            assertTrue(type, manual.contains("`" + type.replaceAll("# TYPE skybridge_| \\w+$", "") + "`"));
        }
    }

    @Test
    public void namesThatDevicesChooseNeitherForgeNorRepeatASeries() throws IOException {
        answers.put(
                "topics", AWKWARD_NAMES.stream().map(MetricsServerTest::topic).toList());
        assertEquals(List.of(), series("forged"));
        List<String[]> samples = series("skybridge_topic_samples_total").stream()
                .map(line -> line.split(" (?=\\S+$)", -1))
                .toList();
        assertEquals(
                samples.size(),
                samples.stream().map(parts -> parts[0]).distinct().count());
        assertEquals(
                40.0 * AWKWARD_NAMES.size(),
                samples.stream()
                        .mapToDouble(parts -> Double.parseDouble(parts[1]))
                        .sum(),
                0);
    }

    @Test
    public void promtoolFindsNoFault() throws Exception {
        Path promtool = Needs.peer("bin/promtool");
        answers.put(
                "topics", AWKWARD_NAMES.stream().map(MetricsServerTest::topic).toList());
        Process check = new ProcessBuilder(promtool.toString(), "check", "metrics")
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = check.getOutputStream()) {
            in.write(get("/metrics", 200).getBytes(StandardCharsets.UTF_8));
        }
        assertEquals("", text(check.getInputStream()));
        assertEquals(0, check.waitFor());
    }

    @Test
    public void compressesForClientsThatAcceptIt() throws IOException {
        HttpURLConnection accepts = request("/metrics");
        accepts.setRequestProperty("Accept-Encoding", "deflate, gzip;q=0.5");
        assertEquals("gzip", accepts.getContentEncoding());
        assertTrue(text(new GZIPInputStream(accepts.getInputStream())).startsWith("# HELP"));
        HttpURLConnection declines = request("/metrics");
        declines.setRequestProperty("Accept-Encoding", "gzip;q=0");
        assertTrue(text(declines.getInputStream()).startsWith("# HELP"));
    }

    @Test
    public void anAbsentDeviceIsHealthyButNotReady() throws IOException {
        assertEquals("ok\n", get("/ready", 200));
        answers.put("links", List.of(link("waiting for /dev/ttyACM0")));
        answers.put("waitingFor", "the registry");
        assertEquals("ok\n", get("/health", 200));
        assertEquals("forwarding waits for the registry\nfc: waiting for /dev/ttyACM0\n", get("/ready", 503));
    }

    @Test
    public void aStalledLoopFailsEveryPath() throws IOException {
        stalled = true;
        for (String path : List.of("/metrics", "/health", "/ready")) {
            assertEquals("the loop does not answer\n", get(path, 503));
        }
    }

    @Test
    public void withoutTheServicesTheProcessIsStillReported() throws IOException {
        sources = new GatewayServices(null, null, null, null);
        assertEquals(1, series("skybridge_heap_bytes").size());
        assertEquals("the loop is not running\n", get("/health", 503));
    }

    @Test
    public void otherPathsAndMethodsAreRefused() throws IOException {
        assertEquals("try /metrics, /health or /ready\n", get("/metrics/more", 404));
        for (Map.Entry<String, Integer> method :
                Map.of("DELETE", 405, "HEAD", 200).entrySet()) {
            HttpURLConnection connection = request("/metrics");
            connection.setRequestMethod(method.getKey());
            assertEquals((int) method.getValue(), connection.getResponseCode());
        }
    }

    private Socket stick(String request) throws IOException {
        Socket socket = new Socket();
        stuck.add(socket);
        socket.setReceiveBufferSize(1024);
        socket.connect(server.address());
        socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
        return socket;
    }

    private static long requestThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("skybridge-metrics"))
                .count();
    }

    @Test
    public void clientsThatStopHalfWayThroughARequestBlockNobody() throws IOException {
        for (int i = 0; i < 2 * RequestThreads.MOST_REQUESTS; i++) {
            stick("GET /metr");
        }
        assertEquals("ok\n", get("/health", 200));
        Await.until("the oldest to be ended", () -> requestThreads() <= RequestThreads.MOST_REQUESTS);
        server.close();
        Await.until("all to be ended", () -> requestThreads() == 0);
    }

    @Test
    public void aScraperThatStopsReadingBlocksNobody() throws IOException {
        List<TopicInfo> topics = new ArrayList<>();
        for (int i = 0; i < 6000; i++) {
            topics.add(topic("/" + i + "x".repeat(240)));
        }
        answers.put("topics", topics);
        assertEquals(
                'H',
                stick("GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n")
                        .getInputStream()
                        .read());
        assertEquals(6000, series("skybridge_topic_samples_total").size());
    }

    @Test
    public void aPortAloneMeansLoopback() {
        assertTrue(server.address().getAddress().isLoopbackAddress());
    }

    @Test
    public void aBusyPortOrABadAddressIsOneMessage() {
        String port = String.valueOf(server.address().getPort());
        assertTrue(failure(port).startsWith("TCP port " + port + " on 127.0.0.1 is already in use"));
        for (String where : List.of("", "yes", "0", "70000", "::1:9464")) {
            assertTrue(failure(where).startsWith("'" + where + "' is not [HOST:]PORT"));
        }
    }

    private String failure(String where) {
        return assertThrows(IOException.class, () -> MetricsServer.start(where, () -> sources))
                .getMessage();
    }
}
