package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Loopback;

public class LauncherIT {
    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private Path folder;

    @Before
    public void writeAFile() throws IOException {
        folder = scratch.getRoot().toPath();
        Files.writeString(folder.resolve("a.yaml"), listener(Loopback.freeUdpPort()));
    }

    static String listener(int port) {
        return "links:\n  fc: { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:" + port + "' }\n";
    }

    private Launched start(String... args) {
        return Launched.skybridge(folder, Map.of(), args);
    }

    private static void assertOneMessage(Launched launched, String naming) {
        Launched.Result result = launched.await();
        assertNotEquals(0, result.status());
        assertEquals(result.err(), 1, result.err().lines().count());
        assertTrue(result.err(), result.err().contains(naming));
    }

    @Test
    public void aBadFlagABusyPortAndABadFileEachGiveOneMessage() throws IOException {
        assertOneMessage(start("udp4", "-p", "8888", "--baud", "1"), "--baud");
        try (DatagramSocket busy = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(busy.getLocalPort());
            assertOneMessage(start("udp4", "-p", port, "--ros-range", "localhost"), port);
        }
        Files.writeString(folder.resolve("bad.yaml"), "lnks: {}\n");
        assertOneMessage(start("run", "bad.yaml"), "bad.yaml:1");
    }

    @Test
    public void theAgentsCommandLineServesOnLoopbackAndSaysSo() {
        int port = Loopback.freeUdpPort();
        try (Gateway gateway =
                Gateway.start(folder, Map.of("ROS_DOMAIN_ID", "97"), "udp4", "-p" + port, "--ros-range", "localhost")) {
            assertTrue(gateway.log(), gateway.log().contains("--bind 0.0.0.0"));
            String links = gateway.shell("sky:links");
            assertTrue(
                    links,
                    links.matches("(?s).*device +xrce-agent +udp-listen://127.0.0.1:" + port + " +up.*ros +dds.*"));
        }
    }

    @Test
    public void aGatewayRaisesItsPriorityIfItMay() throws Exception {
        int own = niceOf(ProcessHandle.current().pid());
        boolean may =
                new ProcessBuilder("sh", "-c", "renice -n -10 -p $$").start().waitFor() == 0;
        try (Launched gateway = start("run", "a.yaml")) {
            gateway.awaitOutput("running;");
            assertEquals(own == 0 && may ? -10 : own, niceOf(gateway.process().pid()));
        }
    }

    private static int niceOf(long pid) throws IOException {
        String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
        return Integer.parseInt(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[16]);
    }

    @Test
    public void aMovedReadOnlyCopyRunsThroughASymbolicLink() throws Exception {
        Path copy = folder.resolve("moved 100% here");
        assertEquals(
                0,
                new Launched(
                                folder,
                                Map.of(),
                                List.of(
                                        "sh",
                                        "-c",
                                        "cp -R \"$0\" \"$1\" && chmod -R a-w \"$1\"",
                                        Distribution.home().toString(),
                                        copy.toString()))
                        .await()
                        .status());
        Path link = Files.createSymbolicLink(folder.resolve("link"), copy.resolve("bin/skybridge"));
        List<Path> before = tree(copy);
        try (Launched gateway = new Launched(
                folder, Map.of("JAVA_OPTS", "-XX:+UseG1GC -Xmx100m"), List.of(link.toString(), "run", "a.yaml"))) {
            gateway.awaitOutput(Gateway.READY);
            assertTrue(
                    List.of(gateway.process().info().arguments().orElseThrow()).contains("-Xmx100m"));
            assertEquals(before, tree(copy));
        } finally {
            before.forEach(path -> path.toFile().setWritable(true));
        }
    }

    private static List<Path> tree(Path top) throws IOException {
        try (Stream<Path> paths = Files.walk(top)) {
            return paths.sorted().toList();
        }
    }

    @Test
    public void aProtocolAndATransportSayWhichOfTheirOptionsArePaths() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("etc")).resolve("g.yaml"), """
                links:
                  fc: { protocol: xrce-agent, at: 'serial:/dev/absent', refs: agent.xml }
                """);
        Launched.Result refs = start("check", "etc/g.yaml").await();
        assertTrue(refs.toString(), (refs.out() + refs.err()).contains("/etc/agent.xml"));
        Files.writeString(
                folder.resolve("etc/g.yaml"),
                "links: { up: { protocol: zenoh-client, at: 'tls://localhost:1?ca=ca.pem' } }");
        assertOneMessage(start("check", "etc/g.yaml"), "/etc/ca.pem");
    }

    @Test
    public void aStateFolderThatCannotBeMadeGivesWayToATemporaryOne() throws IOException {
        Map<String, String> belowAFile =
                Map.of("SKYBRIDGE_STATE", folder.resolve("a.yaml/state").toString());
        try (Launched gateway = Launched.skybridge(folder, belowAFile, "run", "a.yaml")) {
            gateway.awaitOutput("using a temporary one");
            gateway.awaitOutput(Gateway.READY);
            gateway.process().destroy();
            gateway.await();
        }
    }

    @Test
    public void itIgnoresHangUpAndStopsCleanlyOnTerm() throws Exception {
        try (Gateway gateway = Gateway.start(folder, Map.of(), "run", "a.yaml")) {
            gateway.launched().signal("HUP");
            assertTrue(gateway.shell("sky:links").contains("fc"));
            gateway.launched().signal("TERM");
            Launched.Result result = gateway.launched().await();
            assertEquals(143, result.status());
            assertTrue(result.err(), result.err().endsWith("launcher: stopped\n"));
            assertFalse(
                    result.err(), result.err().contains("WARN") || result.err().contains("ERROR"));
            assertEquals("", result.out());
            assertFalse(Files.exists(gateway.state().resolve("shell.sock")));
        }
    }

    @Test
    public void aLongStateFolderIsPrivateLockedAndUsableAfterAKill() throws IOException {
        Path state = Files.createDirectory(folder.resolve("long state ".repeat(12)));
        Files.setPosixFilePermissions(state, PosixFilePermissions.fromString("rwxr-xr-x"));
        Map<String, String> chosen = Map.of("SKYBRIDGE_STATE", state.toString());
        try (Launched first = Launched.skybridge(folder, chosen, "run", "a.yaml")) {
            first.awaitOutput(Gateway.READY);
            assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(state)));
            assertOneMessage(
                    Launched.skybridge(folder, chosen, "run", "a.yaml"),
                    "process " + first.process().pid());
            assertEquals(
                    0,
                    Launched.skybridge(folder, chosen, "check", "a.yaml")
                            .await()
                            .status());
            assertEquals(
                    0,
                    Launched.skybridge(folder, chosen, "shell", "sky:links")
                            .await()
                            .status());
        }
        assertOneMessage(Launched.skybridge(folder, chosen, "shell", "lb"), "no gateway is running");
        try (Launched again = Launched.skybridge(folder, chosen, "run", "a.yaml")) {
            again.awaitOutput(Gateway.READY);
        }
    }

    @Test
    public void aSharedFolderIsRefusedAndLeftAsItIs() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        assertOneMessage(
                Launched.skybridge(folder, Map.of("SKYBRIDGE_STATE", folder.toString()), "run", "a.yaml"), "mode 700");
        assertEquals("rwxr-xr-x", PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)));
    }

    @Test
    public void theShellFindsTheOnlyGatewayAndListsSeveral() throws IOException {
        Files.writeString(folder.resolve("b.yaml"), listener(Loopback.freeUdpPort()));
        try (Launched a = start("run", "a.yaml")) {
            a.awaitOutput(Gateway.READY);
            try (Launched b = start("run", "b.yaml")) {
                b.awaitOutput(Gateway.READY);
                Launched.Result several = start("shell", "sky:links").await();
                assertEquals(1, several.status());
                assertEquals(
                        several.err(),
                        2,
                        several.err()
                                .lines()
                                .filter(line -> line.startsWith("SKYBRIDGE_STATE="))
                                .count());
            }
            assertTrue(start("shell", "sky:links").await().out().contains("fc"));
        }
    }
}
