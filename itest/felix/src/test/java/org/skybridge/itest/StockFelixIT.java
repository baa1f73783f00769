package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.felix.bundlerepository.RepositoryAdmin;
import org.apache.felix.main.Main;
import org.junit.Test;
import org.skybridge.testkit.Loopback;

/** Follows the steps that the manual gives for Felix's own launcher. */
public class StockFelixIT extends WithRealDevice {
    private final int port = Loopback.freeUdpPort();

    @Test
    public void theBundlesFolderIsDeployedAsItIs() throws Exception {
        bridge(start("java -Dskybridge.file=gateway.yaml -Dskybridge.state=state -jar bin/felix.jar -b "));
    }

    @Test
    public void theIndexGivesTheRepositoryBundleAllThatItNeeds() throws Exception {
        Path bundles = Files.createDirectory(folder().resolve("bundle"));
        Files.copy(jarOf(RepositoryAdmin.class), bundles.resolve("repository.jar"));
        for (String gogo : List.of("runtime", "command", "shell")) {
            Files.copy(Distribution.bundle("org.apache.felix.gogo." + gogo), bundles.resolve(gogo + ".jar"));
        }
        Launched felix = start("java -Dskybridge.file=gateway.yaml -jar bin/felix.jar");
        felix.awaitOutput("g!");
        type(felix, step("obr:repos add "));
        type(felix, step("each ["));
        bridge(felix);
    }

    private Launched start(String step) throws IOException, URISyntaxException {
        Files.copy(
                jarOf(Main.class),
                Files.createDirectory(folder().resolve("bin")).resolve("felix.jar"));
        // As in the stock file, which would also fetch a repository from Apache's site.
        Files.writeString(
                Files.createDirectory(folder().resolve("conf")).resolve("config.properties"),
                "felix.auto.deploy.action=install,start\n");
        Files.writeString(folder().resolve("gateway.yaml"), Crossing.yaml(port, domain));
        return rig.own(new Launched(folder(), Map.of(), List.of("sh", "-c", "exec \"$JAVA_HOME\"/bin/" + step(step))));
    }

    private void bridge(Launched felix) throws Exception {
        rig.threads.await("the links", () -> {
            type(felix, "sky:links");
            return felix.out().matches("(?s).*fc +xrce-agent +\\S+ +up.*ros +dds .*");
        });
        Crossing.require(port, domain);
        type(felix, "stop 0");
        assertEquals(0, felix.await().status());
    }

    private static void type(Launched felix, String line) {
        try {
            felix.process()
                    .outputWriter(StandardCharsets.UTF_8)
                    .append(line + "\n")
                    .flush();
        } catch (IOException e) {
            throw new AssertionError(felix.out() + felix.err(), e);
        }
    }

    /** The manual's first line with this start. */
    private static String step(String start) throws IOException {
        return Files.readAllLines(Distribution.home().resolve("docs/installing.md")).stream()
                .map(line -> line.replaceFirst("^g! ", ""))
                .filter(line -> line.startsWith(start))
                .findFirst()
                .orElseThrow()
                .replace("/opt/skybridge", Distribution.home().toString());
    }

    private static Path jarOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
