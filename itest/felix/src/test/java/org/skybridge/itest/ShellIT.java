package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/** The commands through {@code skybridge shell}, on one gateway with no device. */
public class ShellIT {
    @ClassRule
    public static final TemporaryFolder SCRATCH = new TemporaryFolder();

    private static Gateway gateway;

    @BeforeClass
    public static void start() throws IOException {
        gateway = Gateway.run(SCRATCH.getRoot().toPath(), LauncherIT.listener(Loopback.freeUdpPort()) + """
                routes:
                  - { from: local, to: fc, topic: '/**' }
                """);
    }

    @AfterClass
    public static void stop() {
        gateway.close();
    }

    private static void assertFails(String naming, String... words) {
        Launched.Result result = gateway.startShell(words).await();
        assertEquals(result.toString(), 1, result.status());
        assertTrue(result.toString(), result.err().contains(naming));
    }

    private static void assertPrints(String expected, String... words) {
        String out = gateway.shell(words);
        assertTrue(out, out.contains(expected));
    }

    @Test
    public void felixsCommandsAndPipesWork() {
        assertPrints("org.skybridge.shell.ShellServer", "scr:list");
        assertEquals(1, gateway.shell("sky:links | grep xrce").lines().count());
        assertPrints("sky:echo TOPIC [-n N] [--field FIELD] [--json]", "sky:help");
        assertPrints("sky:record start FILE", "sky:help");
        assertPrints("felix:lb", "help");
        assertPrints("end after this many samples", "sky:echo", "--help");
        assertPrints("Usage: sky:record start FILE", "sky:record", "-h");
    }

    @Test
    public void aCommandThatFailsSaysWhyAndSetsTheStatus() {
        assertFails("did you mean 'sky:links'", "sky:lnks");
        assertFails("did you mean '--json'", "sky:topics", "--jsn");
        assertFails("usage: sky:swap LINK URI", "sky:swap", "fc");
        assertFails("'fx'", "sky:swap", "fx", "udp-listen://127.0.0.1:1");
        assertFails("999", "update", "999");
    }

    @Test
    public void aBundleStartsByTheNameThatStoppedIt() {
        gateway.shell("stop", "org.skybridge.types");
        assertPrints("Resolved", "lb", "-s", "org.skybridge.types");
        assertEquals("", gateway.shell("start", "org.skybridge.types").strip());
        assertPrints("Active", "lb", "-s", "org.skybridge.types");
        assertEquals(
                "",
                gateway.shell("start -t 1; start org.skybridge.types; refresh; resolve")
                        .strip());
        assertEquals("", gateway.shell("refresh"));
        assertFails("did you mean 'org.skybridge.frame'", "start", "org.skybridge.fram");
    }

    @Test
    public void argumentsStayText() {
        String text = "a?b&c {d} \"e\" '${f}' (g) | $h 007";
        assertEquals(text + "\n", gateway.shell("echo", text));
    }

    @Test
    public void aScriptKeepsItsVariablesAndOutlivesAnUpdateOfTheShell() throws IOException {
        try (Launched shell = gateway.startShell()) {
            try (var in = shell.process().getOutputStream()) {
                in.write(
                        "\uFEFFx = 41\r\n\r\nf = { echo got $x }\nf\nupdate org.skybridge.shell\nsky:loop\nabsent\necho never\n"
                                .getBytes(StandardCharsets.UTF_8));
            }
            Launched.Result result = shell.await();
            assertTrue(
                    result.toString(),
                    result.out().matches("(?s).*got 41.*turns.*")
                            && !result.out().contains("never"));
            assertEquals(1, result.status());
        }
    }

    @Test
    public void aSwapShowsAsADifferenceFromTheFile() {
        gateway.shell("sky:swap fc tcp-listen://127.0.0.1:" + Loopback.freeTcpPort() + "?framing=serial&pace=100000");
        assertPrints("fc differs from its file", "sky:links");
        assertPrints("\"planned\":\"udp-listen://", "sky:links", "--json");
    }

    @Test
    public void theDoctorReportsAFileThatWasNotApplied() throws IOException {
        String good = Files.readString(gateway.file());
        Files.writeString(gateway.file(), good + "rutes: []\ntipes: []\n");
        assertFails("did you mean 'routes'?\n", "sky:reload");
        assertPrints("did you mean 'routes'?\n[file_not_applied]", "sky:doctor");
        Files.writeString(gateway.file(), good);
        gateway.shell("sky:reload");
        assertFalse(gateway.shell("sky:doctor").contains("file_not_applied"));
    }

    @Test
    public void echoDecodesWhatPubPublishesLaterAndPubSaysThatNoRouteTookIt() {
        try (Launched echo = gateway.startShell("sky:echo", "/point", "-n", "1", "--json")) {
            echo.awaitOutput("waiting for");
            assertFails(
                    "no route took /point",
                    "sky:pub /point {x: .nan, y: -.inf, z: 1.5} --type geometry_msgs/msg/Vector3");
            String json = echo.await().out();
            assertTrue(json, json.contains("\"value\":{\"x\":\"NaN\",\"y\":\"-Infinity\",\"z\":1.5}"));
        }
        assertFails("--type", "sky:pub", "/unheard", "{}");
    }

    @Test
    public void echoSaysWhenNoRouteBringsANetworksTopic() throws Exception {
        try (DdsDomain domain = DdsDomain.free();
                Gateway closed = Gateway.run(
                        SCRATCH.newFolder().toPath(),
                        "links: { ros: { protocol: dds, range: localhost, domain: " + domain.id
                                + " } }\nroutes: []\n");
                DdsPeer ros = DdsPeer.start(DdsVendor.FAST_DDS, domain.id);
                Launched echo = closed.startShell("sky:echo", "/unrouted")) {
            ros.writer("/unrouted", Flow.TYPE, DdsPeer.Policy.RELIABLE);
            echo.awaitOutput("no route carries /unrouted to local");
        }
    }

    @Test
    public void anInterruptedOrStuckClientLeavesTheGatewayAsItWas() throws Exception {
        try (Launched echo = gateway.startShell("sky:echo", "/blob")) {
            echo.awaitOutput("waiting for");
            assertFails("no route took", "sky:pub", "/blob", "--type", "p/msg/T", "--hex", "c0ffee", "-n", "5");
            echo.awaitOutput("c0ffee");
            echo.signal("STOP");
            assertFails(
                    "no route took",
                    "sky:pub",
                    "/blob",
                    "--type",
                    "p/msg/T",
                    "--hex",
                    "ab".repeat(1000),
                    "-n",
                    "2000",
                    "--rate",
                    "5000");
            assertPrints("sky:echo#", "sky:topics", "--json", "/blob");
        }
        Await.until(
                "the reader to go", () -> !gateway.shell("sky:topics", "--json").contains("sky:echo#"));
    }
}
