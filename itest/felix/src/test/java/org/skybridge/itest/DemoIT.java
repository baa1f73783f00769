package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.Needs;

/** The demo and the documented gateway files, on the distribution. */
public class DemoIT {
    @org.junit.Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private Launched.Result run(Map<String, String> environment, String... args) {
        return Launched.skybridge(folder.getRoot().toPath(), environment, args).await();
    }

    @Test
    public void theDemoFliesThroughASwapAndTwoUpdates() {
        Launched.Result result;
        String domain;
        try (DdsDomain free = DdsDomain.free()) {
            domain = String.valueOf(free.id);
            result = run(Map.of("ROS_DOMAIN_ID", domain), "demo", "--seconds", "4");
        }
        String all = result.out() + result.err();
        assertEquals(all, 0, result.status());
        for (String line : List.of(
                "imu [1-9]\\d* Hz .* commands [1-9]\\d*  flying",
                "UDP to TCP: longest gap [\\d.]+ ms .* of [1-9]\\d* lost",
                "'frame': longest gap [\\d.]+ ms .* of [1-9]\\d* lost",
                "'registry': longest gap [\\d.]+ ms .* of [1-9]\\d* lost",
                "ROS_DOMAIN_ID=" + domain)) {
            assertTrue(
                    line + " is not in:\n" + all,
                    Pattern.compile(line).matcher(result.out()).find());
        }
    }

    @Test
    public void aBadDomainEndsTheDemoWithOneMessage() {
        Launched.Result result = run(Map.of("ROS_DOMAIN_ID", "999"), "demo");
        assertEquals(1, result.status());
        assertEquals(result.err(), 1, result.err().lines().count());
        assertTrue(result.err(), result.err().contains("ROS_DOMAIN_ID"));
    }

    @Test
    public void everyExampleFilePassesTheCheck() throws IOException {
        try (var files = Files.walk(Needs.root().resolve("docs/examples"))) {
            for (Path example : files.filter(Files::isRegularFile).toList()) {
                Launched.Result result = run(Map.of(), "check", example.toString());
                assertEquals(result.err(), 0, result.status());
                assertTrue(result.out(), result.out().contains("TOPIC"));
            }
        }
    }
}
