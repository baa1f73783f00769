package org.skybridge.itest.ros;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.itest.Launched;
import org.skybridge.testkit.Needs;

/** What {@link RosToolsIT} runs inside its namespaces. */
public abstract class Scenario {
    private static final String COUNT = "topic echo --no-daemon --once /count std_msgs/msg/Int32";
    private static final String ADD = "service call /add_two_ints example_interfaces/srv/AddTwoInts '{a: 40, b: 2}'";

    @Rule
    public final TemporaryFolder temporary = new TemporaryFolder();

    private final List<Launched> started = new ArrayList<>();

    Path folder;

    /** As on a real host, nodes have an interface beside loopback, and loopback has no multicast flag. */
    @Before
    public void makeHost() {
        folder = temporary.getRoot().toPath();
        Launched.must(
                folder,
                "PATH=$PATH:/usr/sbin:/sbin; mount -t tmpfs none /dev/shm && ip link add near type veth peer name far"
                        + " && ip address add 192.0.2.1/24 dev near && ip link set near up && ip link set far up"
                        + " && ip route add default dev near");
    }

    @After
    public void stopAll() {
        for (Launched program : started) {
            List<ProcessHandle> children = program.process().descendants().toList();
            program.close();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    final Launched own(Launched program) {
        started.add(program);
        return program;
    }

    final Launched gateway(Map<String, String> environment, String... arguments) {
        Launched gateway = own(Launched.skybridge(folder, environment, arguments));
        gateway.awaitOutput("joined DDS domain");
        return gateway;
    }

    final Launched device(String program, Map<String, String> environment) {
        // PX4 locks its memory if it may lock any, and in a user namespace the limit is then too low for its threads.
        return own(new Launched(
                folder,
                environment,
                List.of("prlimit", "--memlock=0", Needs.peer(program).toString())));
    }

    final Launched board() {
        Launched board = device("bin/uros-node", Map.of());
        board.awaitOutput("ready");
        return board;
    }

    final void withEachRos(Consumer<Ros> steps) {
        for (Ros each : Ros.all(folder)) {
            try (Ros ros = each) {
                steps.accept(ros);
            }
        }
    }

    /** Starts one of the programs in {@code itest/peers}. */
    final Launched python(Ros ros, String program) {
        return own(ros.start("/usr/bin/python3 '" + Needs.root().resolve("itest/peers") + "'/" + program));
    }

    /** Every kind of tool, against a node with parameters, a service and an action. */
    public static class MicroRos extends Scenario {
        @Test
        public void everyToolWorks() {
            gateway(Map.of(), "udp4", "-p", "8888");
            Launched board = board();
            withEachRos(ros -> {
                int gain = ros.toString().length() + ros.release.charAt(0);
                ros.eventually("node list", "/board\n", "/idle\n");
                ros.eventually(
                        "node info /board", "/count: std_msgs/msg/Int32", "/text:", "/add_two_ints:", "/fibonacci:");
                ros.eventually("topic info -v /count", "Node name: board");
                ros.expect(COUNT, "data: ");
                ros.expect("topic pub --once /text std_msgs/msg/String '{data: " + ros + "}'");
                board.awaitOutput("text " + ros);
                ros.eventually("service list", "/add_two_ints\n");
                ros.expect(ADD, "sum=42");
                ros.expect("param list /board", "gain");
                ros.expect("param set /board gain " + gain, "successful");
                ros.expect("param get /board gain", "Integer value is: " + gain);
                ros.eventually("action info /fibonacci", "Action servers: 1", "/board");
                ros.expect(
                        "action send_goal --feedback /fibonacci example_interfaces/action/Fibonacci '{order: 6}'",
                        "Goal accepted",
                        "Feedback:",
                        "- 5\n- 8\n",
                        "SUCCEEDED");
            });
            Ros.assertQuiet("the board", board);
        }
    }

    /** PX4 has neither parameters nor actions in ROS 2. */
    public static class Px4 extends Scenario {
        @Test
        public void topicsFlowBothWaysAndCommandsAreAnswered() {
            gateway(Map.of(), "udp4", "-p", "8888");
            device("bin/px4-sitl", Map.of("TMPDIR", folder.toString())).awaitOutput("vehicle_status_v1 data writer");
            withEachRos(ros -> {
                ros.eventually(
                        "node info /px4_micro_xrce_dds", "/fmu/out/vehicle_status_v1:", "/fmu/in/vehicle_command:");
                ros.expect(
                        "topic echo --no-daemon --once --field system_id /fmu/out/vehicle_status_v1 px4_msgs/msg/VehicleStatus",
                        "1\n");
                // PX4 answers a command that it does not know, too. Each tool gets a number of its own.
                int command = 31_000 + ros.toString().length() + ros.release.charAt(0);
                String fields =
                        "{command: " + command + ", target_system: 1, target_component: 1, from_external: true}";
                try (Launched answers = ros.start(
                                "ros2 topic echo --no-daemon --field command /fmu/out/vehicle_command_ack px4_msgs/msg/VehicleCommandAck");
                        Launched commands =
                                ros.start("ros2 topic pub -r 2 /fmu/in/vehicle_command px4_msgs/msg/VehicleCommand '"
                                        + fields + "'")) {
                    answers.awaitOutput(command + "\n");
                    Ros.assertQuiet(ros + ": echo", answers);
                    Ros.assertQuiet(ros + ": pub", commands);
                }
                ros.expect(
                        "service call /fmu/vehicle_command px4_msgs/srv/VehicleCommand '{request: " + fields + "}'",
                        "reply=px4_msgs.msg.VehicleCommandAck",
                        "command=" + command + ", result=3");
            });
        }
    }

    /** A rover is armed by its services and driven by its topic. */
    public static class ArduPilot extends Scenario {
        @Test
        public void aRoverDrives() {
            gateway(Map.of(), "udp4", "-p", "2019");
            device("bin/ardurover-sitl", Map.of("TMPDIR", folder.toString()));
            withEachRos(ros -> {
                ros.eventually("node info /ap", "/ap/twist/filtered:", "/ap/cmd_vel:", "/ap/arm_motors:");
                ros.eventually("service call /ap/arm_motors ardupilot_msgs/srv/ArmMotors '{arm: true}'", "result=True");
                ros.eventually(
                        "service call /ap/mode_switch ardupilot_msgs/srv/ModeSwitch '{mode: 15}'", "status=True");
                String speeds =
                        "topic echo --no-daemon --once /ap/twist/filtered geometry_msgs/msg/TwistStamped --field twist.linear --filter ";
                try (Launched driver = ros.start("ros2 topic pub -r 10 /ap/cmd_vel geometry_msgs/msg/TwistStamped"
                        + " '{header: {frame_id: base_link}, twist: {linear: {x: 2.0}}}'")) {
                    ros.expect(speeds + "'m.x ** 2 + m.y ** 2 > 1'", "x: ");
                    Ros.assertQuiet(ros + ": pub", driver);
                }
                ros.expect("service call /ap/arm_motors ardupilot_msgs/srv/ArmMotors '{arm: false}'", "result=True");
                ros.expect(speeds + "'m.x ** 2 + m.y ** 2 < 0.25'", "x: ");
            });
        }
    }

    /** With no type given, {@code ros2 topic echo} looks for half a second and then gives up. */
    public static class Localhost extends Scenario {
        @Test
        public void aNewNodeFindsTheGatewayAtOnce() {
            gateway(Map.of(), "udp4", "-p", "8888", "--ros-range", "localhost");
            board();
            withEachRos(ros -> {
                if (ros.release.equals("humble")) {
                    ros.with("ROS_LOCALHOST_ONLY", "1");
                } else {
                    ros.with("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST");
                }
                for (int i = 0; i < 3; i++) {
                    ros.expect("topic echo --no-daemon --once /count", "data: ");
                }
            });
        }
    }

    /** The readers' own events show that the promises are kept. */
    public static class Liveliness extends Scenario {
        @Test
        public void readersThatAskForThemMatchWhereARouteSaysSo() throws IOException {
            Path file = Files.writeString(folder.resolve("gateway.yaml"), """
                    links:
                      fc: {protocol: xrce-agent, at: "udp-listen://127.0.0.1:8888"}
                      ros: {protocol: dds}
                    routes:
                      - {from: fc, to: ros, topic: /count, qos: {deadline: 1s, liveliness: manual_by_topic, lease: 1s}}
                      - {from: fc, to: ros, topic: /parameter_events, as: /quiet, qos: {lease: 800ms}}
                    """);
            gateway(Map.of(), "run", file.toString());
            board();
            withEachRos(ros -> {
                Launched.Result events = python(ros, "liveliness.py").await();
                assertEquals(ros.toString(), "count: alive\nquiet: alive\nsamples came\n", events.out() + events.err());
            });
        }
    }

    /** The server is the release's own Fast DDS, in a node with a server's profile. */
    public static class DiscoveryServer extends Scenario {
        @Test
        public void nodesAreFoundThroughItAlsoAfterRestarts() throws IOException, InterruptedException {
            Path profile = Files.writeString(folder.resolve("server.xml"), """
                    <profiles><participant profile_name="server" is_default_profile="true"><rtps>
                      <prefix>44.53.00.5f.45.50.52.4f.53.49.4d.41</prefix>
                      <builtin><discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>
                        <metatrafficUnicastLocatorList><locator><udpv4><address>127.0.0.1</address><port>11811</port></udpv4></locator>
                        </metatrafficUnicastLocatorList></builtin>
                    </rtps></participant></profiles>
                    """);
            Map<String, String> environment = Map.of("ROS_DISCOVERY_SERVER", "127.0.0.1:11811");
            Launched gateway = gateway(environment, "udp4", "-p", "8888");
            Launched board = board();
            for (Ros ros : Ros.all(folder).stream().filter(Ros::isOnFastDds).toList()) {
                ros.with("ROS_DISCOVERY_SERVER", "127.0.0.1:11811");
                for (int life = 0; life < 2; life++) {
                    try (Launched server = new Ros(folder, ros.release, Ros.FAST_DDS)
                            .with("FASTRTPS_DEFAULT_PROFILES_FILE", profile.toString())
                            .start("ros2 topic echo --no-daemon /unused std_msgs/msg/Empty")) {
                        ros.expect(COUNT, "data: ");
                        ros.expect("topic pub --once /text std_msgs/msg/String '{data: " + ros + life + "}'");
                        board.awaitOutput("text " + ros + life);
                        ros.expect(ADD, "sum=42");
                        if (life == 1) {
                            // The server must also take the goodbye for a killed gateway, and that of one which stops.
                            for (String signal : List.of("KILL", "TERM")) {
                                gateway.signal(signal);
                                gateway.await();
                                board.close();
                                gateway = gateway(environment, "udp4", "-p", "8888");
                                board = board();
                                ros.expect(COUNT, "data: ");
                            }
                        }
                        Ros.assertQuiet(ros + ": the server", server);
                    }
                }
            }
        }
    }
}
