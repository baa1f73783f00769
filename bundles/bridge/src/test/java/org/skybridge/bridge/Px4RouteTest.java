package org.skybridge.bridge;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.bridge.BridgeFixture.assertContains;
import static org.skybridge.bridge.BridgeFixture.brief;
import static org.skybridge.bridge.BridgeFixture.withRoutes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.bridge.compile.Scalars;
import org.skybridge.internal.core.Rule;
import org.skybridge.testkit.Needs;

public class Px4RouteTest {
    private static final String TABLE = """
            publications:
              - { topic: /fmu/out/status, type: "px4_msgs::msg::Status", rate_limit: 5. }
              - { topic: /fmu/out/gps, type: "px4_msgs::msg::Gps", instance: 0, options: { cc: drop } }
            subscriptions:
              - { topic: /fmu/in/goto, type: "px4_msgs::msg::Goto", rate_limit: 1 }
            subscriptions_multi:
            """;

    @org.junit.Rule
    public final BridgeFixture bench = new BridgeFixture();

    @Test
    public void everyGenerationOfTheTableIsReadUnchanged() throws IOException {
        for (String generation : List.of("v1.14", "v1.15", "v1.17", "main-2026-07")) {
            Path table = Needs.shared("data/dds_topics/" + generation + ".yaml");
            List<String> names = Files.readAllLines(table).stream()
                    .filter(line -> line.startsWith("  - topic: "))
                    .map(line -> line.substring(11).strip())
                    .toList();
            List<Rule> rules = bench.rules("{ dds_topics: '" + table + "', device: fc, ros: ros }");
            assertEquals(generation, names.size() + 2, rules.size());
            for (String name : names) {
                String from = name.startsWith("/fmu/out/") ? "fc" : "ros";
                assertTrue(name, admits(rules, from, name) && admits(rules, from, "/px4_1" + name + "_v3"));
                assertFalse(name, admits(rules, from.equals("fc") ? "ros" : "fc", name));
            }
            assertTrue(admits(rules, "ros", "/fmu/vehicle_command") && admits(rules, "fc", "/a/b/fmu/vehicle_command"));
            assertFalse(admits(rules, "ros", "/fmu/in/vehicle_command_unlisted"));
            assertTrue(rules.stream().allMatch(rule -> rule.limits().intervalNs() == 0));
        }
    }

    private static boolean admits(List<Rule> rules, String from, String name) {
        return rules.stream()
                .anyMatch(rule -> rule.from().equals(from) && rule.topic().matches(name));
    }

    @Test
    public void aClientGetsExactNamesTypesAndRates() {
        bench.write("t.yaml", TABLE);
        bench.versions.putAll(Map.of("px4_msgs/msg/Status", 1, "px4_msgs/msg/Gps", 0, "px4_msgs/msg/Goto", 2));
        List<Rule> rules = bench.rules("{ dds_topics: t.yaml, device: local, ros: up, namespace: uav }");
        assertEquals(
                List.of(
                        "ALLOW local>up /fmu/out/status as /uav/fmu/out/status_v1",
                        "ALLOW local>up /fmu/out/gps0 as /uav/fmu/out/gps0",
                        "ALLOW up>local /uav/fmu/in/goto_v2 as /fmu/in/goto"),
                brief(rules));
        assertEquals(
                List.of(200_000_000L, 0L, 0L),
                rules.stream().map(rule -> rule.limits().intervalNs()).toList());
        assertEquals("px4_msgs/msg/Goto", rules.get(2).type());
        assertEquals("t.yaml:5", rules.get(2).place());
    }

    @Test
    public void withoutDefinitionsAClientSubscribesToTheUnversionedName() {
        bench.write("t.yaml", TABLE);
        assertEquals(
                List.of(
                        "ALLOW local>up /fmu/out/status{_vN}",
                        "ALLOW local>up /fmu/out/gps0{_vN}",
                        "ALLOW up>local /fmu/in/goto",
                        "ALLOW up>local /fmu/in/goto{_vN}"),
                brief(bench.rules("{ dds_topics: t.yaml, device: local, ros: up }")));
    }

    @Test
    public void readsEverySpellingOfARate() {
        for (String none : List.of("0", "-1", "0.", "unlimited", "off", "None")) {
            assertEquals(none, 0, Scalars.px4IntervalNs(none));
        }
        for (String fifty : List.of("50", "50.", "50.0", "5e1", "+50", "50 Hz")) {
            assertEquals(fifty, 20_000_000, Scalars.px4IntervalNs(fifty));
        }
        for (String bad : List.of("fast", "NaN", "5,0", "1e99", "")) {
            assertThrows(bad, RefusedException.class, () -> Scalars.px4IntervalNs(bad));
        }
    }

    @Test
    public void errorsNameTheFileThatHasThem() {
        String route = withRoutes("{ dds_topics: t.yaml, device: fc, ros: ros }");
        assertEquals("gateway.yaml:6:19: t.yaml: no such file or folder", bench.errors(route));
        bench.write("t.yaml", TABLE.replace("instance", "instanse"));
        assertEquals("t.yaml:3:56: unknown key 'instanse'; did you mean 'instance'?", bench.errors(route));
        bench.write("t.yaml", "publications:\n");
        assertEquals("t.yaml:1:1: the table lists no topic", bench.errors(route));
    }

    @Test
    public void swappedLinksAreRefused() {
        bench.write("t.yaml", TABLE);
        assertContains(
                bench.errors(withRoutes("{ dds_topics: t.yaml, device: ros, ros: fc }")), "belongs under 'device'");
    }
}
