package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.JUnitCore;
import org.skybridge.testkit.Needs;

/** Runs the tests that change interfaces and mounts, in namespaces of their own that lead nowhere. */
public class IsolatedIT {
    private static final String UNSHARE = "unshare --map-root-user --net --mount ";

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    @Test
    public void twoHosts() throws InterruptedException {
        run(TwoHosts.class);
    }

    @Test
    public void badDisks() throws InterruptedException {
        run(BadDisks.class);
    }

    private void run(Class<?> tests) throws InterruptedException {
        assumeTrue(
                "it needs iproute2, and leave to make namespaces",
                shell(UNSHARE + "sh -c 'ip link add near type veth && mount -t tmpfs none \"$PWD\"'", List.of())
                                .await()
                                .status()
                        == 0);
        List<String> java = List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dskybridge.root=" + Needs.root(),
                "-Dskybridge.long=" + WithRealDevice.LONG,
                "-cp",
                System.getProperty("java.class.path"),
                JUnitCore.class.getName(),
                tests.getName());
        try (Launched inside = shell(UNSHARE + "sh -c 'ip link set lo up && exec \"$@\"' sh \"$@\"", java)) {
            inside.process().waitFor(15, TimeUnit.MINUTES);
            Launched.Result result = inside.await();
            assertEquals(result.out() + result.err(), 0, result.status());
        }
    }

    private Launched shell(String line, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; exec " + line, "sh"));
        command.addAll(arguments);
        return new Launched(scratch.getRoot().toPath(), Map.of(), command);
    }
}
