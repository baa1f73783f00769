package org.skybridge.itest.ros;

import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.itest.Namespaces;
import org.skybridge.testkit.Needs;

/** Real ROS 2 tools and real firmware on the two sides of the built gateway, each scenario in a network of its own. */
public class RosToolsIT {
    @Rule
    public final Namespaces namespaces = new Namespaces();

    @Test
    public void microRos() throws InterruptedException {
        run(Scenario.MicroRos.class, "bin/uros-node");
    }

    @Test
    public void px4() throws InterruptedException {
        run(Scenario.Px4.class, "bin/px4-sitl");
    }

    @Test
    public void arduPilot() throws InterruptedException {
        run(Scenario.ArduPilot.class, "bin/ardurover-sitl");
    }

    @Test
    public void localhost() throws InterruptedException {
        run(Scenario.Localhost.class, "bin/uros-node");
    }

    @Test
    public void deadlineAndLiveliness() throws InterruptedException {
        run(Scenario.Liveliness.class, "bin/uros-node");
    }

    @Test
    public void discoveryServer() throws InterruptedException {
        run(Scenario.DiscoveryServer.class, "bin/uros-node");
    }

    private void run(Class<? extends Scenario> scenario, String device) throws InterruptedException {
        Ros.RELEASES.forEach(release -> List.of(release + "/env.sh", device).forEach(Needs::peer));
        namespaces.run(scenario);
    }
}
