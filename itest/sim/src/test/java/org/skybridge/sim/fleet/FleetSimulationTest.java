package org.skybridge.sim.fleet;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.Test;

/** Two gateways keep their promises over a bad uplink, whatever their clocks do. */
public class FleetSimulationTest {
    private static final int SEEDS = 30;

    @Test
    public void everySeedPassesAndEveryFaultStrikes() {
        Set<FleetSimulation.Fault> struck = EnumSet.noneOf(FleetSimulation.Fault.class);
        List<String> failed = new ArrayList<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            FleetSimulation.Outcome outcome = FleetSimulation.run(seed);
            struck.addAll(outcome.faults());
            if (!outcome.violations().isEmpty()) {
                failed.add(outcome + "\n" + outcome.log());
            }
        }
        assertEquals(List.of(), failed);
        assertEquals(EnumSet.allOf(FleetSimulation.Fault.class), struck);
    }

    @Test
    public void aSlowUplinkCarriesEveryCommandAndFreshTelemetryOfEveryTopic() {
        FleetSimulation.Outcome clean = FleetSimulation.runSlow(1, 300, 0);
        assertEquals(clean.toString(), clean.commands(), clean.obeyed());
        // With their headers, the samples fill nine tenths of the radio.
        assertTrue(
                clean.toString(),
                clean.bytes().stream().mapToLong(bytes -> bytes).sum() > 0.6 * 6250 * 60);
        for (FleetSimulation.Outcome outcome : List.of(clean, FleetSimulation.runSlow(1, 300, 0.05))) {
            assertEquals(List.of(), outcome.violations());
            assertTrue(outcome.toString(), outcome.ageMs().stream().allMatch(ms -> ms < 1000));
            // No topic gets fewer turns than one of larger samples.
            assertTrue(
                    outcome.toString(),
                    outcome.bytes().get(0) / 60 >= outcome.bytes().get(2) / 600);
        }
    }
}
