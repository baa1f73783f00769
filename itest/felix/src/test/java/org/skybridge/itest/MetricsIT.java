package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;

/** The metrics bundle in the built distribution. */
public class MetricsIT {
    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private Path folder;

    @Before
    public void writeFile() throws IOException {
        folder = scratch.getRoot().toPath();
        Files.writeString(folder.resolve("gateway.yaml"), "links: {}\n");
    }

    static String get(int port, String path) throws IOException {
        try (InputStream in = URI.create("http://127.0.0.1:" + port + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    @Test
    public void servesAtThePortInTheEnvironmentAlsoAfterAnUpdate() throws IOException {
        int port = Loopback.freeTcpPort();
        try (Gateway gateway =
                Gateway.start(folder, Map.of("SKYBRIDGE_METRICS", String.valueOf(port)), "run", "gateway.yaml")) {
            assertEquals("ok\n", get(port, "/health"));
            gateway.deploy(Jars.withHeaders(
                    Distribution.bundle("metrics"), folder.resolve("metrics.jar"), Map.of("Bundle-Version", "9.0.0")));
            Await.until("the new server", () -> gateway.log().split("serving metrics", -1).length > 2);
            assertTrue(get(port, "/metrics").contains("\nskybridge_loop_turns_total "));
        }
    }

    @Test
    public void aBusyPortStopsTheStartWithOneMessage() throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(busy.getLocalPort());
            Launched.Result result = Launched.skybridge(folder, Map.of(), "run", "gateway.yaml", "--metrics", port)
                    .await();
            assertEquals(1, result.status());
            assertEquals(result.err(), 1, result.err().lines().count());
            assertTrue(result.err(), result.err().contains("TCP port " + port + " on 127.0.0.1 is already in use"));
        }
    }

    @Test
    public void aGatewayLoadsNeitherTheServerNorJnaUnlessItNeedsThem() throws IOException {
        Path classes = folder.resolve("classes.txt");
        Gateway.start(folder, Map.of("JAVA_OPTS", "-Xlog:class+load:file=" + classes), "run", "gateway.yaml")
                .close();
        String loaded = Files.readString(classes);
        assertTrue(loaded.contains("org.skybridge.bridge.BridgeComponent"));
        for (String unused :
                List.of(" org.skybridge.metrics.", " io.prometheus.", " sun.net.httpserver.", " com.sun.jna.")) {
            assertFalse(unused, loaded.contains(unused));
        }
    }
}
