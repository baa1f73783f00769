package org.skybridge.sim.mavlink;

import static org.junit.Assert.assertEquals;

import java.util.List;
import org.junit.Test;

public class MavlinkSimulationTest {
    @Test
    public void noSeedBreaksARule() {
        for (int seed = 0; seed < Integer.getInteger("skybridge.seeds", 100); seed++) {
            assertEquals("seed " + seed, List.of(), MavlinkSimulation.run(seed));
        }
    }
}
