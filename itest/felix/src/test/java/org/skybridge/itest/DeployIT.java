package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.osgi.framework.BundleActivator;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;

public class DeployIT {
    private static final String FRAME = "org.skybridge.frame";

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private Gateway start() throws IOException {
        return Gateway.run(scratch.getRoot().toPath(), LauncherIT.listener(Loopback.freeUdpPort()));
    }

    private Path variant(String bundle, String file, Map<String, String> headers) throws IOException {
        return Jars.withHeaders(
                Distribution.bundle(bundle), scratch.getRoot().toPath().resolve(file), headers);
    }

    /** The bundle's line in {@code lb}, with its id, state and version. */
    private static String listed(Gateway gateway, String name) {
        return gateway.shell("lb", "-s")
                .lines()
                .filter(line -> line.contains(name + " "))
                .collect(Collectors.joining("\n"));
    }

    @Test
    public void aDroppedJarUpdatesTheShippedBundleUntilItIsRemoved() throws IOException {
        try (Gateway gateway = start()) {
            String shipped = listed(gateway, FRAME);
            Path jar = gateway.deploy(variant("frame", "new.jar", Map.of("Bundle-Version", "9.9.9")));
            gateway.launched().awaitOutput("updated " + FRAME);
            String id = shipped.substring(0, shipped.indexOf('|')).strip();
            gateway.shell("update", id);
            String updated = listed(gateway, FRAME);
            assertTrue(updated, updated.matches(" *" + id + "\\|Active.*9\\.9\\.9.*"));
            Files.delete(jar);
            gateway.launched().awaitOutput("new.jar is gone");
            assertEquals(shipped, listed(gateway, FRAME));
        }
    }

    @Test
    public void aBadJarChangesNothingAndSaysWhy() throws IOException {
        try (Gateway gateway = start()) {
            String before = gateway.shell("lb");
            byte[] whole = Files.readAllBytes(variant("frame", "whole.jar", Map.of("Bundle-Version", "9.9.9")));
            Path half = Files.write(gateway.state().resolve("deploy/half.jar"), Arrays.copyOf(whole, whole.length / 2));
            gateway.launched().awaitOutput("half.jar changes nothing: it is not a whole bundle");
            gateway.deploy(variant("frame", "needy.jar", Map.of("Import-Package", "com.example.absent")));
            gateway.launched().awaitOutput("com.example.absent");
            gateway.deploy(variant(
                    "frame",
                    "broken.jar",
                    Map.of("Bundle-Version", "8.0.0", "Bundle-Activator", "com.example.Absent")));
            gateway.launched().awaitOutput("broken.jar is taken out again");
            gateway.deploy(variant(
                    "api",
                    "narrow.jar",
                    Map.of(
                            "Export-Package",
                            "org.skybridge.api;version=1.0.0",
                            "Import-Package",
                            "org.osgi.framework")));
            gateway.launched().awaitOutput("narrow.jar");
            Await.until(
                    "the bundles as they were",
                    () -> gateway.startShell("lb").await().out().equals(before));
            Files.write(half, whole);
            gateway.launched().awaitOutput("updated " + FRAME);
            Await.until(
                    "the link",
                    () -> gateway.startShell("sky:links").await().out().contains(" up "));
        }
    }

    @Test
    public void jarsAreInstalledBeforeTheGatewayRuns() throws IOException {
        Files.createDirectories(scratch.getRoot().toPath().resolve("state/deploy"));
        Path jar = variant(
                "frame",
                "state/deploy/extra.jar",
                Map.of("Bundle-SymbolicName", "com.example.extra", "Service-Component", ""));
        try (Gateway gateway = start()) {
            assertTrue(
                    gateway.log(), gateway.log().matches("(?s).*installed com.example.extra.*" + Gateway.READY + ".*"));
            assertTrue(listed(gateway, "com.example.extra").contains("Active"));
            Files.delete(jar);
            gateway.launched().awaitOutput("com.example.extra is removed");
            assertEquals("", listed(gateway, "com.example.extra"));
        }
    }

    private Path plugIn(Class<? extends BundleActivator> activator, String file) throws IOException {
        return Jars.ofActivator(
                activator, "org.skybridge.api", scratch.getRoot().toPath().resolve(file));
    }

    @Test
    public void anUpdateWhoseActivatorBlocksIsNamedAndUndone() throws IOException {
        try (Gateway gateway = start()) {
            String shipped = listed(gateway, FRAME);
            Path jar = plugIn(SleepingActivator.class, "sleeping.jar");
            gateway.deploy(Jars.withHeaders(jar, jar, Map.of("Bundle-SymbolicName", FRAME)));
            gateway.launched()
                    .awaitOutput("the update of " + FRAME + " has not returned after 10 s; it is blocked in "
                            + SleepingActivator.class.getName() + ".start");
            gateway.deploy(variant("transport.tcp", "later.jar", Map.of()));
            gateway.launched().awaitOutput("updated org.skybridge.transport.tcp");
            assertEquals(shipped, listed(gateway, FRAME));
        }
    }

    @Test
    public void anActivatorThatIgnoresInterruptsStopsNeitherTheStartNorItsOwnRepair() throws IOException {
        Files.createDirectories(scratch.getRoot().toPath().resolve("state/deploy"));
        plugIn(DeadlockedActivator.class, "state/deploy/plug-in.jar");
        Gateway gateway = start();
        try (Launched process = gateway.launched()) {
            process.awaitOutput("the start of DeadlockedActivator has not returned");
            assertTrue(gateway.shell("sky:links").contains(" up "));

            variant(
                    "frame",
                    "state/deploy/plug-in.jar",
                    Map.of(
                            "Bundle-SymbolicName",
                            "DeadlockedActivator",
                            "Bundle-Version",
                            "2.0.0",
                            "Service-Component",
                            ""));
            process.awaitOutput("installed DeadlockedActivator");
            String both = listed(gateway, "DeadlockedActivator");
            assertTrue(both, both.matches("(?s).*Starting.*Active.*2\\.0\\.0.*"));

            // A refresh would stop the users of the API, and then wait for ever for the blocked one.
            gateway.deploy(variant("api", "api.jar", Map.of()));
            process.awaitOutput("DeadlockedActivator is blocked, and keeps a replaced bundle in use");
            gateway.deploy(variant("transport.tcp", "later.jar", Map.of()));
            process.awaitOutput("later.jar");
            assertTrue(gateway.shell("sky:links").contains(" up "));
        }
    }

    @Test
    public void aGatewayThatRunsOutOfHeapExits() throws IOException {
        try (Gateway gateway = start()) {
            gateway.deploy(plugIn(GreedyActivator.class, "greedy.jar"));
            Launched.Result result = gateway.launched().await();
            assertEquals(result.toString(), 3, result.status());
            assertTrue(result.toString(), result.err().contains("OutOfMemoryError"));
        }
    }

    /** A leak in any one bundle would add a loader in each round, and so pass the bound by the third. */
    @Test
    public void theNumberOfClassLoadersDoesNotGrowWithTheNumberOfUpdates() throws IOException {
        String round =
                Stream.of("frame", "xrce", "registry", "router", "link", "bridge", "types", "record", "transport.udp")
                                .map(name -> "update org.skybridge." + name + "\n")
                                .collect(Collectors.joining())
                        + "sky:topics --json\nsky:record status\nupdate org.skybridge.shell\n";
        try (Gateway gateway = start()) {
            int done = 0;
            int afterOne = 0;
            for (int rounds : List.of(1, 4, 12)) {
                try (Launched shell = gateway.startShell()) {
                    try (var in = shell.process().outputWriter(StandardCharsets.UTF_8)) {
                        in.write(round.repeat(rounds - done) + "sky:topics --json\n");
                    }
                    Launched.Result result = shell.await();
                    assertEquals(result.toString(), 0, result.status());
                }
                gateway.deploy(variant("transport.tcp", rounds + ".jar", Map.of("Bundle-Version", "9.0." + rounds)));
                gateway.launched().awaitOutput("/" + rounds + ".jar");
                done = rounds;
                if (rounds == 1) {
                    classLoaders(gateway);
                    afterOne = classLoaders(gateway);
                }
                int bound = afterOne + Vitals.LOADERS_THAT_THE_JVM_KEEPS;
                Await.until(
                        "at most " + bound + " class loaders after " + rounds + " rounds",
                        () -> classLoaders(gateway) <= bound);
                System.out.println(classLoaders(gateway) + " class loaders after " + rounds + " rounds");
            }
        }
    }

    @Test
    public void replacedClassLoadersAreCollected() throws IOException {
        try (Gateway gateway = start()) {
            gateway.shell("sky:links", "--json");
            // Until its first update, a bundle on the class path has no loader of its own.
            gateway.shell("update", "org.skybridge.transport.tcp");
            int before = classLoaders(gateway);
            for (int round = 1; round <= 3; round++) {
                gateway.shell("update", "org.skybridge.shell");
                gateway.shell("sky:links", "--json");
                Path jar = gateway.deploy(
                        variant("transport.tcp", round + ".jar", Map.of("Bundle-Version", "9.0." + round)));
                gateway.launched().awaitOutput("updated org.skybridge.transport.tcp from " + jar);
            }
            Await.until("at most " + before + " class loaders", () -> classLoaders(gateway) <= before);
        }
    }

    /** The histogram collects garbage first. */
    private int classLoaders(Gateway gateway) {
        List<String> jcmd = List.of(
                System.getProperty("java.home") + "/bin/jcmd",
                String.valueOf(gateway.launched().process().pid()),
                "GC.class_histogram");
        String histogram =
                new Launched(scratch.getRoot().toPath(), Map.of(), jcmd).await().out();
        Matcher row =
                Pattern.compile("(\\d+) +\\d+ +\\S+\\$BundleClassLoader\\s").matcher(histogram);
        assertTrue(histogram, row.find());
        return Integer.parseInt(row.group(1));
    }
}
