package org.skybridge.itest.differential;

import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.skybridge.itest.WithRealDevice;

/** Plays each scenario against the Agent, if there is one, and against the distribution. {@link DifferentialIT} runs it. */
@RunWith(Parameterized.class)
public class Comparison {
    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private final Scenario scenario;
    private final long seed;

    public Comparison(Scenario scenario, long seed) {
        this.scenario = scenario;
        this.seed = seed;
    }

    @Parameterized.Parameters(name = "{0}, seed {1}")
    public static List<Object[]> scenariosAndSeeds() {
        List<Object[]> all = new ArrayList<>();
        for (int i = 0; i < Integer.getInteger("skybridge.seeds", 1); i++) {
            for (Scenario scenario : Scenario.values()) {
                if (scenario.name().matches(System.getProperty("skybridge.scenarios", ".*"))) {
                    all.add(new Object[] {scenario, Long.getLong("skybridge.seed", 1) + i});
                }
            }
        }
        return all;
    }

    @Test
    public void holds() throws Exception {
        List<Command> agent = List.of();
        Optional<Path> program = peer("MicroXRCEAgent");
        if (program.isPresent()) {
            try (Run run = start(program)) {
                agent = run.commands();
                scenario.play(run, new Random(seed));
            } catch (AssertionError e) {
                say("the Agent did not finish, and counts up to there: " + e.getMessage());
            }
            say("the Agent " + Oracle.summary(agent));
        }
        Oracle.Verdict verdict = judge(agent);
        // The kernel does not report every delay. The seed repeats a fault of the gateway, and not one of the host.
        if (!verdict.faults().isEmpty() && verdict.onlyTiming() && !WithRealDevice.LONG) {
            say("PLAYED AGAIN after " + verdict);
            verdict = judge(agent);
        }
        assertTrue(verdict.toString(), verdict.faults().isEmpty());
        assumeFalse("the host was too busy to tell", verdict.excused() * 2 > verdict.commands());
    }

    private Oracle.Verdict judge(List<Command> agent) throws Exception {
        try (Run run = start(Optional.empty())) {
            long startNs = System.nanoTime();
            try {
                scenario.play(run, new Random(seed));
            } catch (AssertionError e) {
                throw new AssertionError(e.getMessage() + "\n" + run.diagnosis(), e);
            }
            Oracle.Verdict verdict = new Oracle(run.outages(), run.hostDelays()).judge(run.commands(), agent);
            say("Skybridge %s, in %d s; %d excused by a busy host"
                    .formatted(
                            Oracle.summary(run.commands()),
                            (System.nanoTime() - startNs) / 1_000_000_000,
                            verdict.excused()));
            if (!verdict.faults().isEmpty()) {
                say(run.diagnosis());
            }
            return verdict;
        }
    }

    private Run start(Optional<Path> agent) throws Exception {
        return new Run(scratch.newFolder().toPath(), agent, peer("xdev"), seed);
    }

    /** CI always runs the form that needs no third-party program. */
    private static Optional<Path> peer(String program) {
        return Optional.ofNullable(System.getenv("PEERS"))
                .filter(peers -> !Boolean.parseBoolean(System.getenv("CI")))
                .map(peers -> Path.of(peers, "bin", program))
                .filter(Files::exists);
    }

    private void say(String text) {
        System.out.println(scenario + ", seed " + seed + ": " + text);
    }
}
