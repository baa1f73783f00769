package org.skybridge.sim;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import org.junit.Test;
import org.skybridge.sim.machine.VirtualGateway;

/** The product keeps its promises, and a seed gives the same run each time. */
public class SimulationTest {
    private static final int SEEDS = 300;

    @Test
    public void everySeedPassesAndEveryFaultStrikes() {
        Set<Mischief.Fault> struck = EnumSet.noneOf(Mischief.Fault.class);
        for (long seed = 0; seed < SEEDS; seed++) {
            struck.addAll(passing(seed).faults());
        }
        assertEquals(EnumSet.allOf(Mischief.Fault.class), struck);
    }

    @Test
    public void aRebootedVehicleKeepsItsOwnSessionThroughASwapDespiteAStraggler() {
        passing(5171);
        passing(67_383);
    }

    @Test
    public void aSeedGivesTheSameBytesAtTheSameTimes() {
        Set<Long> digests = new HashSet<>();
        for (long seed = 0; seed < 20; seed++) {
            long digest = passing(seed).digest();
            assertEquals("seed " + seed, digest, passing(seed).digest());
            digests.add(digest);
        }
        assertEquals(20, digests.size());
    }

    private static Simulation.Outcome passing(long seed) {
        Simulation.Outcome outcome = Simulation.run(seed, VirtualGateway.Parts.AS_BUILT);
        assertTrue(outcome + "\nSee it with: itest/sim/run replay " + seed, outcome.passed());
        return outcome;
    }
}
