package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.Test;

/** What another local user, and a device's choice of names, can do. */
public class AccessIT extends BesideAVehicle {
    /** A user with no account, and so with no files. */
    private static final List<String> STRANGER = List.of("setpriv", "--reuid=61234", "--regid=61234", "--clear-groups");

    private static final Pattern STEERING = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}&&[^\n]]|(?m)^\\s*FORGED");
    private static final Pattern METRIC = Pattern.compile(
            "# (HELP|TYPE) .*|skybridge_\\w+(\\{(\\w+=\"([^\"\\\\]|\\\\[\\\\\"n])*+\",?)+})? [-+.\\dE]+");

    @Test
    public void namesForgeNoLineSteerNoTerminalAndBreakNoMetric() throws Exception {
        serve("", "");
        String raw = "x\"} 1\nFORGED \033[2J\r\\";
        String inXml = "x\"} 1&#10;FORGED &#x9b;2J&#x202e;&#13;\\";
        XrceDevice device = device(rig, udpPort).connect(2).greedy();
        device.participant(
                0x21,
                XrceDevice.XML,
                "<dds><participant><rtps><name>" + inXml + "</name></rtps></participant></dds>",
                0);
        assertTrue(device.writer("/xrce" + inXml, "p/msg/T" + inXml, false).test(Flow.sample(0)));
        device.reader("/fmu/in/xrce" + inXml, "p/msg/T" + inXml, false);
        device.participant(0x31, XrceDevice.XML, "<dds>" + raw, 0);
        Announcer announcer = rig.own(new Announcer(domain));
        announcer.participant(0, raw);
        announcer.writers(List.of("/dds" + raw));
        ZenohDevice client = rig.own(new ZenohDevice(tcpPort, 1));
        client.publisher(ZenohDevice.key(domain, "/zenoh" + raw));
        client.token("@ros2_lv/" + domain + "/1/0/0/NN/%/%/" + raw);
        client.sync();
        client.token(raw + "//");
        awaitLog("is not a key expression");
        awaitLog("could not create its object 0031");

        Launched shell = rig.own(gateway.startShell());
        try (var script = shell.process().outputWriter()) {
            for (String command : List.of("links", "sessions", "topics", "routes", "loop", "top -n 1", "doctor")) {
                script.append("sky:" + command + "\nsky:" + command + " --json\n");
            }
        }
        String metrics = scrape();
        for (String output : List.of(shell.await().out(), metrics, gateway.log())) {
            assertTrue(output, output.contains("FORGED"));
            assertFalse(output, STEERING.matcher(output).find());
        }
        metrics.lines().forEach(line -> assertTrue(line, METRIC.matcher(line).matches()));
    }

    @Test
    public void anotherUserReachesNeitherTheShellNorDeploy() throws IOException {
        assumeAStranger();
        Files.writeString(folder().resolve("gateway.yaml"), "links: {}\n");
        List<String> careless = List.of("sh", "-c", "umask 0; exec \"$@\"", "sh");
        Gateway open = rig.own(Gateway.start(careless, folder(), Map.of(), "run", "gateway.yaml"));

        Launched.Result shell = Launched.skybridge(
                        STRANGER,
                        folder(),
                        Map.of("SKYBRIDGE_STATE", open.state().toString()),
                        "shell",
                        "lb")
                .await();
        assertEquals(shell.toString(), 1, shell.status());
        assertTrue(shell.err(), shell.err().contains("Permission denied"));
        assertNotEquals(0, asStranger("touch", open.state() + "/deploy/own.jar"));
        assertNotEquals(0, asStranger("ls", open.state().toString()));
        assertTrue(open.shell("lb").contains("Active"));
    }

    @Test
    public void aJarThatAnotherUserLeftBeforeTheFirstStartIsNotRun() throws IOException {
        assumeAStranger();
        Path state = folder().resolve("state");
        Path deploy = Files.createDirectories(state.resolve("deploy"));
        Files.setPosixFilePermissions(state, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.setPosixFilePermissions(deploy, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertEquals(0, asStranger("touch", deploy + "/own.jar"));
        Files.writeString(folder().resolve("gateway.yaml"), "links: {}\n");

        Launched.Result start = Launched.skybridge(
                        folder(), Map.of("SKYBRIDGE_STATE", state.toString()), "run", "gateway.yaml")
                .await();
        assertTrue(start.err(), start.err().contains("own.jar belongs to another user"));
    }

    private void assumeAStranger() throws IOException {
        Files.setPosixFilePermissions(folder(), PosixFilePermissions.fromString("rwxr-xr-x"));
        assumeTrue(
                "only root can act as another user",
                System.getProperty("user.name").equals("root"));
        assumeTrue(
                "another user cannot read the distribution or the scratch folder",
                asStranger("ls", Distribution.home().toString(), folder().toString()) == 0);
    }

    private int asStranger(String... command) {
        return new Launched(
                        folder(),
                        Map.of(),
                        Stream.concat(STRANGER.stream(), Stream.of(command)).toList())
                .await()
                .status();
    }
}
