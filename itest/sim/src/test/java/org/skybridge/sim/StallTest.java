package org.skybridge.sim;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.util.Set;
import java.util.stream.LongStream;
import org.junit.Test;
import org.skybridge.sim.machine.VirtualGateway;

/** The gateway is stopped in the middle of a turn, and then reads samples that are newer than the turn's time. */
public class StallTest {
    @Test
    public void commandsFromAnotherHostFlowAgainAtOnce() {
        long seed = LongStream.range(0, 100)
                .filter(each -> hasRemoteNodesAndDefaultAge(new Scene(each, VirtualGateway.Parts.AS_BUILT)))
                .findFirst()
                .orElseThrow();
        for (int readings = 1; readings <= 20; readings++) {
            Scene scene = new Scene(seed, VirtualGateway.Parts.AS_BUILT);
            scene.gateway.apply(scene.file(Set.of()));
            scene.parties.forEach(Party::boot);
            scene.gateway.run(SECOND);
            Flow commands = commands(scene);
            scene.world.every(50 * MS, () -> scene.ledger.publish(commands));
            scene.gateway.run(149 * MS);
            scene.gateway.machine.stall(1500 * MS, readings);
            scene.gateway.run(3 * SECOND);
            long resumedNs = scene.world.nowNs();
            scene.gateway.run(500 * MS);
            assertTrue("a stall after " + readings + " readings", commands.hasDelivered(5, resumedNs));
            assertEquals(0, scene.gateway.close());
        }
    }

    private static boolean hasRemoteNodesAndDefaultAge(Scene scene) {
        return scene.bounded && !commands(scene).source.sharesClock();
    }

    private static Flow commands(Scene scene) {
        return scene.ledger.flows.stream()
                .filter(flow -> flow.sink == scene.vehicle && !flow.reliable)
                .findFirst()
                .orElseThrow();
    }
}
