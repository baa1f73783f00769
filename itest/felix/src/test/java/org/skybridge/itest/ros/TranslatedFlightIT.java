package org.skybridge.itest.ros;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.itest.Launched;
import org.skybridge.itest.Namespaces;
import org.skybridge.testkit.Needs;

/** A ROS 2 node built on px4_msgs 1.15 flies PX4 1.17's simulator, and ROS 2's tools call a converted service. */
public class TranslatedFlightIT {
    private static final String NODES = "humble-px4_msgs-1.15";

    @Rule
    public final Namespaces namespaces = new Namespaces();

    @Test
    public void anOlderNodeArmsFliesAndLands() throws InterruptedException {
        List.of(NODES + "/env.sh", "bin/px4-sitl", "px4_msgs/1.16", "px4_msgs/1.17", "px4_msgs/main")
                .forEach(Needs::peer);
        namespaces.run(Flight.class);
    }

    @Test
    public void rosCallsAMicroRosBoardOfAnotherLayout() throws InterruptedException {
        List.of("humble/env.sh", "jazzy/env.sh", "bin/uros-node").forEach(Needs::peer);
        namespaces.run(Calls.class);
    }

    /** The board adds, and its definition is said to count in other units than the nodes'. */
    public static class Calls extends Scenario {
        @Test
        public void call() throws IOException {
            Map<String, String> texts = Map.of(
                    "nodes",
                    "int64 a\nint64 b\n---\nint64 sum\n",
                    "board",
                    "int64 b\nint64 tenths\n---\nint64 pairs\n");
            for (String side : texts.keySet()) {
                Files.writeString(
                        Files.createDirectories(folder.resolve(side + "/example_interfaces/srv"))
                                .resolve("AddTwoInts.srv"),
                        texts.get(side));
            }
            Files.writeString(folder.resolve("rules.yaml"), """
        example_interfaces/srv/AddTwoInts_Request: { field: tenths, rename: a, scale: 10 }
        example_interfaces/srv/AddTwoInts_Response: { field: sum, rename: pairs, scale: 2 }
        """);
            gateway(Map.of(), "udp4 -p 8888 --types nodes --device-types board --translate rules.yaml".split(" ", -1));
            board();
            withEachRos(ros -> ros.expect(
                    "service call /add_two_ints example_interfaces/srv/AddTwoInts '{a: 4, b: 1}'", "sum=82"));
        }
    }

    /** The nodes' definitions come from their sourced workspace, and the firmware's are one of three. */
    public static class Flight extends Scenario {
        @Test
        public void fly() throws InterruptedException {
            List<String> words = new ArrayList<>(List.of("udp4", "-p", "8888"));
            for (String release : List.of("1.16", "main", "1.17")) {
                words.addAll(List.of(
                        "--device-types", Needs.peer("px4_msgs/" + release).toString()));
            }
            Map<String, String> sourced =
                    Map.of("AMENT_PREFIX_PATH", Needs.peer(NODES).toString(), "SKYBRIDGE_STATE", folder + "/state");
            Launched gateway = gateway(sourced, words.toArray(String[]::new));
            device("bin/px4-sitl", Map.of("TMPDIR", folder.toString()));
            Launched node = python(new Ros(folder, NODES, Ros.FAST_DDS), "fly_1_15.py");
            node.process().waitFor(3, TimeUnit.MINUTES);
            String seen = node.out() + node.err() + gateway.err();
            System.out.print(seen);
            assertTrue(seen, node.out().matches("""
                    hashes agree
                    battery connected=True cells=4 warning=0 volts=(1[56]\\.\\d) filtered=\\1 remaining=(1.00|0.9\\d)
                    status type=1 system=1 arming=1
                    flying failsafe=False high=True checks=True
                    landed reason=6
                    """));
            assertEquals("", node.err());
            assertFalse(
                    seen,
                    gateway.err().contains("layout_mismatch") || gateway.err().contains("not_converted"));
            String echoed = Launched.skybridge(
                            folder, sourced, "shell", "sky:echo", "/fmu/out/battery_status_v1", "-n", "1")
                    .await()
                    .out();
            assertTrue(echoed, echoed.contains("cell_count: 4") && !echoed.contains("voltage_filtered_v"));
        }
    }
}
