package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** {@code skybridge mavlink-router}, from the distribution. */
public class MavlinkIT {
    private static final String HEARTBEAT = "fd09000000010100000000000000020c000303b331";

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private Path folder() {
        return scratch.getRoot().toPath();
    }

    private Launched skybridge(String... words) {
        return Launched.skybridge(
                folder(), Map.of("SKYBRIDGE_STATE", folder().resolve("state").toString()), words);
    }

    private static String endpoint(String name, DatagramSocket socket) {
        return "[UdpEndpoint " + name + "]\nMode = Normal\nAddress = localhost\nPort = " + socket.getLocalPort() + "\n";
    }

    /** Sends heartbeats until one arrives that was sent after this call. */
    private static void awaitHeartbeat(Pty line, DatagramSocket socket) throws IOException {
        socket.setSoTimeout(50);
        DatagramPacket packet = new DatagramPacket(new byte[300], 300);
        boolean empty = false;
        for (int tries = 0; tries < 1200; tries++) {
            try {
                socket.receive(packet);
                assertEquals(HEARTBEAT, HexFormat.of().formatHex(packet.getData(), 0, HEARTBEAT.length() / 2));
                if (empty) {
                    return;
                }
            } catch (SocketTimeoutException none) {
                empty = true;
                line.output().write(HexFormat.of().parseHex(HEARTBEAT));
            }
        }
        throw new AssertionError("no heartbeat arrived");
    }

    @Test
    public void itRunsMavlinkRoutersFilesFollowsTheirChangesAndOutlivesUpdates() throws Exception {
        InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (Pty line = new Pty();
                DatagramSocket first = new DatagramSocket(any);
                DatagramSocket second = new DatagramSocket(any)) {
            Files.writeString(
                    folder().resolve("main.conf"),
                    "[General]\nTcpServerPort=0\nColour=red\nLog=logs\nLogTelemetry=true\nLogSystemId=9\n[UartEndpoint fc]\nDevice="
                            + line.path() + "\nBaud=57600,921600\n" + endpoint("a", first));
            Path extra = Files.createDirectory(folder().resolve("config.d"));
            Launched.Result check = skybridge("check", "main.conf").await();
            assertTrue(check.err(), check.out().contains("a: { protocol: mavlink, at: 'udp://localhost:"));

            int metrics = Loopback.freeTcpPort();
            String[] words = {"mavlink-router", "-c", "main.conf", "--metrics", "127.0.0.1:" + metrics, "-d", "config.d"
            };
            try (Gateway router = Gateway.start(folder(), Map.of(), words)) {
                assertTrue(router.log(), router.log().contains("main.conf:3: ignored: unknown key 'Colour'"));
                awaitHeartbeat(line, first);

                Gateway.save(extra.resolve("b.conf"), endpoint("b", second));
                awaitHeartbeat(line, second);

                for (String bundle : List.of("mavlink", "frame", "router")) {
                    router.shell("update", "org.skybridge." + bundle);
                    awaitHeartbeat(line, first);
                }
                assertTrue(router.shell("sky:sessions").matches("(?s).*fc +1:1 +PX4.*"));
                try (Background threads = new Background()) {
                    threads.every(
                            "heartbeats",
                            50,
                            () -> line.output().write(HexFormat.of().parseHex(HEARTBEAT)));
                    String echo = router.shell("sky:echo", "mavlink/HEARTBEAT", "-n", "1");
                    assertTrue(echo, echo.contains(HEARTBEAT));
                    threads.await(
                            "a telemetry log from before the update, and one from after it",
                            () -> folder().resolve("logs").toFile().list().length == 2);
                }
                awaitHeartbeat(line, second);
                assertTrue(MetricsIT.get(metrics, "/metrics")
                        .contains("from=\"fc/1:1\",to=\"b\",topic=\"mavlink/HEARTBEAT\""));
                assertEquals(router.log(), List.of(), router.errors());
            }
        }
    }

    @Test
    public void aBadCommandLineOrFileEndsItWithTheReason() throws IOException {
        Launched.Result usage = skybridge("mavlink-router", "--frob").await();
        assertEquals(usage.err(), 2, usage.status());
        Files.writeString(folder().resolve("main.conf"), "[UdpEndpoint a]\nMode=Normal\n");
        Launched.Result file = skybridge("mavlink-router", "-c", "main.conf").await();
        assertEquals(1, file.status());
        assertTrue(file.err(), file.err().matches(".*main.conf:1: Address is missing\n"));
    }
}
