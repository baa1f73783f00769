package org.skybridge.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.skybridge.bridge.BridgeFixture.assertContains;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.Test;
import org.skybridge.bridge.compile.Sections;
import org.skybridge.testkit.Needs;

public class CheckCommandTest {
    @org.junit.Rule
    public final BridgeFixture bench = new BridgeFixture();

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    private int check(String... arguments) {
        return new CheckCommand(
                        bench.links,
                        () -> Optional.of(new FakeTypes()),
                        new Sections(),
                        (words, files, warnings) -> "links: {}\n",
                        Map.of(),
                        new PrintStream(out, true, UTF_8),
                        new PrintStream(err, true, UTF_8))
                .run(List.of(arguments));
    }

    @Test
    public void printsTheTableAndAppliesNothing() {
        String yaml =
                BridgeFixture.withRoutes("{ from: fc, to: ros, topic: /a, as: /b, rate_limit: 30 }") + "types: .\n";
        assertEquals(0, check(bench.write("g.yaml", yaml).toString()));
        assertContains(out.toString(UTF_8).replaceAll(" +", " "), "allow fc ros /a /b - 30 Hz 500 ms - - g.yaml:6\n");
        assertEquals("warning: Bad.msg:1: no type\n", err.toString(UTF_8));
        assertEquals(List.of(), bench.links.applied);
    }

    @Test
    public void readsPx4sTableAlone() {
        assertEquals(0, check(Needs.shared("data/dds_topics/v1.17.yaml").toString()));
        assertContains(
                out.toString(UTF_8).replaceAll(" +", " "),
                "out /fmu/out/mode_completed px4_msgs/msg/ModeCompleted 50 Hz\n");
    }

    @Test
    public void failsWithOneMessage() {
        assertEquals(1, check(bench.getRoot().toString()));
        assertEquals(bench.getRoot() + ": it is not a regular file\n", err.toString(UTF_8));
        assertEquals("", out.toString(UTF_8));
        assertEquals(2, check());
    }
}
