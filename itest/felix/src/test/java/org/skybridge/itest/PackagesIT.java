package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** Each package, unpacked read-only under a path with spaces, and run through a symbolic link by a user who is not root. */
public class PackagesIT extends WithRealDevice {
    private static final String VERSION = System.getProperty("skybridge.version");
    private static final Map<String, String> NO_JAVA = Map.of("JAVA_HOME", "/absent", "JAVA_OPTS", "-Xshare:on");

    @ClassRule
    public static final TemporaryFolder built = new TemporaryFolder();

    @BeforeClass
    public static void build() throws InterruptedException {
        Needs.inCi(Files.exists(Path.of("/usr/bin/dpkg-shlibdeps")), "dpkg-dev is absent");
        Needs.inCi(Files.exists(Path.of("/usr/bin/systemd-analyze")), "systemd is absent");
        Path script = Needs.root().resolve("bndrun/package");
        try (Launched packing = new Launched(built.getRoot().toPath(), Map.of(), List.of(script.toString(), "."))) {
            assertTrue(packing.process().waitFor(10, TimeUnit.MINUTES));
            assertEquals(packing.err(), 0, packing.process().exitValue());
        }
    }

    @Test
    public void theTarballBridges() throws Exception {
        sh("mkdir 'a b' && tar -C 'a b' -xzf \"$1\"", Distribution.home() + "-" + VERSION + ".tar.gz");
        bridge("skybridge-" + VERSION + "/bin/skybridge", Map.of());
    }

    @Test
    public void theSelfContainedTarballBridgesWithNoOtherJava() throws Exception {
        sh("mkdir 'a b' && tar -C 'a b' -xzf \"$1\"/*.tar.gz", built.getRoot());
        bridge("skybridge-" + VERSION + "/bin/skybridge", NO_JAVA);
    }

    @Test
    public void theDebBridgesWithNoOtherJava() throws Exception {
        sh("dpkg-deb -x \"$1\"/*.deb 'a b'", built.getRoot());
        bridge("usr/bin/skybridge", NO_JAVA);
    }

    @Test
    public void theDebAddsItsUserAndAValidUnitAndKeepsAnEditedFile() throws Exception {
        String dpkg = "PATH=$PATH:/usr/sbin:/sbin fakeroot dpkg --root=\"$PWD/root\" --log=dpkg.log"
                + " --force-script-chrootless,depends ";
        sh("mkdir -p root/var/lib/dpkg && " + dpkg + "-i \"$1\"/*.deb", built.getRoot());
        Path root = folder().resolve("root");
        assertTrue(Files.readString(root.resolve("etc/passwd")).startsWith("skybridge:"));
        Path file = root.resolve("etc/skybridge/gateway.yaml");
        assertTrue(sh("root/usr/bin/skybridge check \"$1\"", file).contains("127.0.0.1:8888"));
        assertEquals(
                "",
                sh("sed \"s#=/opt#=$PWD/root/opt#\" root/lib/systemd/system/skybridge.service >skybridge.service"
                        + " && systemd-analyze verify ./skybridge.service 2>&1"));

        Files.writeString(file, "links: {}\n");
        sh(dpkg + "-i \"$1\"/*.deb && " + dpkg + "-r skybridge", built.getRoot());
        assertEquals("links: {}\n", Files.readString(file));
        assertFalse(Files.exists(root.resolve("opt/skybridge")));
        sh(dpkg + "-P skybridge");
        assertFalse(Files.exists(file));
    }

    private void bridge(String program, Map<String, String> environment) throws Exception {
        int port = Loopback.freeUdpPort();
        Files.writeString(folder().resolve("gateway.yaml"), Crossing.yaml(port, domain));
        rig.own(() -> sh("chmod -R u+w 'a b'"));
        sh(
                "ln -s \"a b/$1\" link && chmod -R a-w 'a b' && chmod a+rx . && chmod a+r gateway.yaml && mkdir -m 777 xdg",
                program);
        List<String> command =
                new ArrayList<>(List.of("./link", "run", "gateway.yaml", "--metrics", "" + Loopback.freeTcpPort()));
        if (sh("id -u").equals("0\n")) {
            command.addAll(0, List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        Launched gateway = rig.own(new Launched(folder(), environment, command));
        gateway.awaitOutput(Gateway.READY);
        // A runtime that lacks a module leaves a bundle unresolved, which is logged.
        assertEquals(List.of(), Gateway.errorsIn(gateway.err()));
        Crossing.require(port, domain);
        if (System.getenv("PEERS") != null) {
            requireEchoesFromEprosimasClient(port);
        }
    }

    private void requireEchoesFromEprosimasClient(int port) {
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain));
        DdsPeer.Endpoint reader = ros.reader("/fmu/out/bench_00", Flow.TYPE, Policy.BEST_EFFORT);
        DdsPeer.Endpoint writer = ros.writer("/fmu/in/bench_00", Flow.TYPE, Policy.BEST_EFFORT);
        launch(
                Needs.peer("bin/px4like"),
                Map.of(),
                "--transport udp --port %d --key 2 --size %d --sync 0 --echo --duration 600"
                        .formatted(port, Flow.BYTES));
        rig.threads.every("commands", 10, () -> writer.write(Flow.sample(7)));
        assertEquals(7, (int) Flow.numbers(reader.awaitSamples(100)).get(99));
    }

    /** Runs a script in the scratch folder, requires that it succeeds, and returns its output. */
    private String sh(String script, Object... arguments) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", script, "sh"));
        List.of(arguments).forEach(argument -> command.add(argument.toString()));
        Launched.Result result = new Launched(folder(), Map.of(), command).await();
        assertEquals(script + "\n" + result.out() + result.err(), 0, result.status());
        return result.out();
    }
}
