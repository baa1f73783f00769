package org.skybridge.fuzz;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Jazzer runs each target on its seeds, and on a few hundred changes to them. */
@RunWith(Parameterized.class)
public class QuickRunTest {
    private static final int RUNS = 200;

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    @Parameterized.Parameter
    public String target;

    @Parameterized.Parameters(name = "{0}")
    public static List<String> targets() {
        return Stream.of(Parser.values()).map(Parser::word).toList();
    }

    @Test
    public void nothingIsFound() throws Exception {
        Campaign.Outcome outcome = new Campaign(
                        Parser.named(target), folder.getRoot().toPath())
                .run(List.of("-XX:TieredStopAtLevel=1"), List.of("-seed=1", "-runs=" + RUNS));
        assertTrue(outcome.log(), outcome.clean());
        assertEquals(outcome.log(), RUNS, outcome.executions());
    }
}
