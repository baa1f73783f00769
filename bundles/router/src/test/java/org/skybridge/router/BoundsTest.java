package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.List;
import org.junit.Test;
import org.skybridge.api.route.Device;
import org.skybridge.router.topics.IdleEndpoints;

/** What the router keeps for devices is bounded. */
public class BoundsTest extends OnRig {

    @Test
    public void theOldestEndpointStopsLingeringWhenThereAreTooMany() {
        Rig.FakeNetwork ros = rig.network("ros");
        rig.apply(Rig.rule("fc", "ros", "/**"));
        Device device = fc.openDevice("a", 1);
        for (int i = 0; i <= IdleEndpoints.MAX_ENDPOINTS; i++) {
            device.openWriter(Rig.topic("/t" + i, Rig.VOLATILE), "").close();
        }
        rig.turn();
        assertEquals(
                List.of(ros.outlet("/t0")),
                ros.outlets.stream()
                        .filter(each -> each.calls.contains("close"))
                        .toList());
    }

    @Test
    public void routesPastTheLimitAreRefusedByName() {
        rig.apply(Rig.rule("fc", "fc", "/**"));
        for (int i = 0; i < 257; i++) {
            fc.openDevice("writer" + i, i).openWriter(Rig.topic("/all", Rig.VOLATILE), "");
        }
        for (int i = 0; i < 256; i++) {
            rig.read(fc.openDevice("reader" + i, i), Rig.topic("/all", Rig.VOLATILE));
        }
        assertEquals(65_536, rig.router.routes().size());
        assertTrue(rig.health.codes().contains("limit_reached"));
    }
}
