package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.JUnitCore;

/** Runs a class of tests in a new JVM, in network and mount namespaces of its own that lead nowhere. */
public final class Namespaces extends TemporaryFolder {
    private static final String UNSHARE = "unshare --map-root-user --net --mount ";

    /** The tests get this JVM's {@code skybridge.*} properties. They are skipped where namespaces cannot be made. */
    public void run(Class<?> tests) throws InterruptedException {
        assumeTrue(
                "it needs iproute2, and leave to make namespaces",
                shell(UNSHARE + "sh -c 'ip link add near type veth && mount -t tmpfs none \"$PWD\"'", List.of())
                                .await()
                                .status()
                        == 0);
        List<String> java = new ArrayList<>(
                List.of(System.getProperty("java.home") + "/bin/java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("skybridge."))
                .forEach(name -> java.add("-D" + name + "=" + System.getProperty(name)));
        java.addAll(List.of("-cp", System.getProperty("java.class.path"), JUnitCore.class.getName(), tests.getName()));
        try (Launched inside = shell(UNSHARE + "sh -c 'ip link set lo up && exec \"$@\"' sh \"$@\"", java)) {
            inside.process().waitFor(WithRealDevice.LONG ? 600 : 30, TimeUnit.MINUTES);
            Launched.Result result = inside.await();
            assertEquals(result.out() + result.err(), 0, result.status());
            System.out.print(result.out());
        }
    }

    private Launched shell(String line, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; exec " + line, "sh"));
        command.addAll(arguments);
        return new Launched(getRoot().toPath(), Map.of(), command);
    }
}
