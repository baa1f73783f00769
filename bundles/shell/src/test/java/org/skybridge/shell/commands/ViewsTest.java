package org.skybridge.shell.commands;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.topic.Qos;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.text.Json;
import org.skybridge.internal.text.Table;
import org.skybridge.shell.format.Dashboard;
import org.skybridge.shell.format.EchoedSample;

public class ViewsTest {
    private static final LoopInfo IDLE = new LoopInfo(0, 0, 0, 0, 0, 0, List.of());

    private static LinkInfo link(long bytes) {
        return new LinkInfo(
                "fc", "xrce-agent", "", "", LinkState.UP, "up", 1, 1000, 0, 0, bytes, 0, Map.of("bad_crc", 3L));
    }

    private static List<TopicInfo> topics(int count, long round) {
        List<TopicInfo> topics = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            topics.add(new TopicInfo(
                    new TopicId("fc", "1", 0, "/t" + i, 0),
                    null,
                    true,
                    i == 7 ? 100 * round : 0,
                    0,
                    0,
                    0,
                    0,
                    List.of()));
        }
        return topics;
    }

    @Test
    public void tablesAlignAndEscape() {
        Table table = new Table("NAME", ">N", "NOTE");
        table.add("a\n", 5, "");
        table.add("b", 1234, "x");
        assertEquals("""
                NAME        N  NOTE
                a\\u000a     5  -
                b        1234  x
                """, table.toString());
    }

    @Test
    public void jsonIsValidForEveryNumberAndHoldsNoRawControl() {
        assertEquals(
                "[\"NaN\",\"-Infinity\",0.1,18446744073709551615,\"\\u001B\\u009B\",null]",
                Json.of(Arrays.asList(
                        Float.NaN,
                        Double.NEGATIVE_INFINITY,
                        0.1f,
                        new java.math.BigInteger("18446744073709551615"),
                        "\033\u009b",
                        null)));
        record Local(int n) {}
        assertEquals("{\"n\":1}", Json.of(new Local(1)));
        assertEquals(
                "{\"reliable\":true,\"durable\":false,\"depth\":10,\"timing\":{\"deadlineNs\":0,\"leaseNs\":0,\"manual\":false}}",
                Json.of(Qos.DEFAULT));
    }

    @Test
    public void aDecodedSampleReadsAsYaml() {
        Map<String, Object> value = new TreeMap<>(Map.of(
                "a",
                Map.of("x", Float.NaN),
                "b",
                List.of(new TreeMap<>(Map.of("p", 1, "q", "NaN\n"))),
                "c",
                List.of(1.5, Double.NEGATIVE_INFINITY)));
        assertEquals("""
                # fc, p/msg/T, 4 bytes
                a:
                  x: .nan
                b:
                - p: 1
                  q: "NaN\\u000a"
                c: [1.5, -.inf]
                ---
                """, new EchoedSample("/t", "fc", "p/msg/T", 1, 0, 4, value, null, null).text());
    }

    @Test
    public void topShowsRatesLoadAndDropsAndFitsTheScreen() {
        Dashboard dashboard = new Dashboard();
        dashboard.next(1, IDLE, List.of(link(5000)), topics(2000, 1));
        dashboard.next(1, IDLE, List.of(link(5000)), topics(2000, 1));
        Dashboard.Frame frame = dashboard.next(
                2, new LoopInfo(10, 500_000_000, 0, 0, 0, 0, List.of()), List.of(link(6000)), topics(2000, 2));
        assertEquals(0.25, frame.loopLoad(), 1e-9);
        assertEquals(0.5, frame.links().get(0).load(), 1e-9);
        assertEquals(
                new Dashboard.TopicRate("/t7", "fc/1", 50, 0, " ".repeat(14) + "▁█"),
                frame.topics().get(0));
        List<String> lines = frame.lines(40, 20);
        assertEquals(20, lines.size());
        assertTrue(lines.stream().allMatch(line -> line.length() <= 40));
        assertTrue(lines.contains("fc dropped bad_crc=3"));
    }

    @Test
    public void theDoctorNamesAFileThatWasNotAppliedAndAnAbsentBundle() {
        Services services = new Services();
        services.file = new GatewayFile() {
            @Override
            public String reload() {
                throw new RefusedException(problem());
            }

            @Override
            public String problem() {
                return "gateway.yaml:3:1: unknown key";
            }
        };
        List<Finding> findings = new DoctorCommand(services).examine();
        assertEquals(
                List.of("file_not_applied", "bundle_absent"),
                findings.stream().map(Finding::code).toList());
        assertEquals("gateway.yaml:3:1: unknown key", findings.get(0).problem());
    }
}
