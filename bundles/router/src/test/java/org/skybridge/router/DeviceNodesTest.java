package org.skybridge.router;

import static org.junit.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.After;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Device;
import org.skybridge.internal.core.Rule;

public class DeviceNodesTest {
    private final Rig rig = new Rig();
    private final List<String> shown = new ArrayList<>();

    @After
    public void close() {
        rig.close();
    }

    @Test
    public void aNodeWithNoEndpointGoesWhereATopicOfItsNameWould() {
        Device device = rig.link("fc", null, "/uav{key}").openDevice("board", 7);
        Handle idle = device.openNode(3, "idle");
        Handle unused = device.openNode(0, "not a name");
        unused = device.openNode(0, "");
        rig.applyDefault("fc", "ros");
        rig.link("ros").serve(new Rig.FakeNetwork() {
            @Override
            public Handle showNode(int domain, String node) {
                shown.add(domain + node);
                return () -> shown.remove(domain + node);
            }
        });
        assertEquals(List.of("3/uav7/idle"), shown);

        rig.apply(Rig.rule("fc", "ros", "/**", "/fleet/**", Rule.Limits.DEFAULT));
        assertEquals(List.of("3/fleet/uav7/idle"), shown);
        rig.apply(Rig.rule("fc", "ros", "/uav7/fmu/**"));
        assertEquals(List.of(), shown);

        rig.applyDefault("fc", "ros");
        idle.close();
        unused = device.openNode(0, "/ns/other");
        assertEquals(List.of("0/uav7/ns/other"), shown);
        device.close();
        assertEquals(List.of(), shown);
    }
}
