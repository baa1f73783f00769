package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** Foxglove's own client, schema parser and decoder read each message type of PX4, and find the values that were sent. */
public class FoxgloveClientIT {
    private static final Pattern VECTOR =
            Pattern.compile("\\{\"type\":\"(px4_msgs/msg/(\\w+))\".*\"cdr\":\"00010000(\\w*)\"}");

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private final Rig rig = new Rig();

    @After
    public void close() throws Exception {
        rig.close();
    }

    @Test
    public void steersADeviceAsTheTeleopPanelDoes() throws IOException {
        Path modules = Needs.peer("foxglove/node_modules");
        Path folder = scratch.getRoot().toPath();
        int devicePort = Loopback.freeUdpPort();
        int port = Loopback.freeTcpPort();
        Files.writeString(folder.resolve("token"), "0123456789abcdef");
        rig.own(Gateway.run(folder, """
                links: {fc: {protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d'}}
                web: {listen: %d, writable: /cmd_vel, token_file: token}
                """.formatted(devicePort, port)));
        List<byte[]> commands = rig.own(XrceDevice.onUdp(rig.threads, devicePort))
                .awaitAgent()
                .connect(1)
                .reader("/cmd_vel", "geometry_msgs/msg/Twist", true);
        Path script = Needs.root().resolve("itest/felix/src/test/resources/foxglove-teleop.js");
        rig.own(new Launched(
                folder,
                Map.of("NODE_PATH", modules.toString()),
                List.of("node", script.toString(), "ws://127.0.0.1:" + port + "/?token=0123456789abcdef")));
        rig.threads.await("a command", () -> !commands.isEmpty());
        assertEquals(
                DoubleBuffer.wrap(new double[] {1.5, 0, 0, 0, 0, Double.NaN}),
                Bytes.littleEndian(commands.get(0)).asDoubleBuffer());
    }

    @Test
    public void decodesEveryTypeOfPx4() throws IOException {
        Path modules = Needs.peer("foxglove/node_modules");
        Path definitions = Needs.shared("data/px4_msgs/1.17");
        Path vectors = Needs.shared("vectors/cdr-px4_msgs-1.17.jsonl");
        Path folder = scratch.getRoot().toPath();
        int devicePort = Loopback.freeUdpPort();
        int port = Loopback.freeTcpPort();
        rig.own(Gateway.run(
                folder,
                "links: {fc: {protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d'}}\ntypes: ['%s']\nweb: %d"
                        .formatted(devicePort, definitions, port)));
        XrceDevice device =
                rig.own(XrceDevice.onUdp(rig.threads, devicePort)).awaitAgent().connect(1);
        Set<String> sent = new HashSet<>();
        for (String line : Files.readAllLines(vectors)) {
            Matcher vector = VECTOR.matcher(line);
            if (vector.matches() && sent.add(vector.group(1))) {
                Matcher version = Pattern.compile("MESSAGE_VERSION *= *([1-9]\\d*)")
                        .matcher(Files.readString(definitions.resolve("msg/" + vector.group(2) + ".msg")));
                String topic = "/t" + sent.size() + (version.find() ? "_v" + version.group(1) : "");
                assertTrue(device.writer(topic, vector.group(1), false)
                        .test(HexFormat.of().parseHex(vector.group(3))));
            }
        }
        assertEquals(235, sent.size());
        String script = Needs.root()
                .resolve("itest/felix/src/test/resources/foxglove-client.js")
                .toString();
        for (String protocol : List.of("foxglove.websocket.v1", "foxglove.sdk.v1")) {
            Launched.Result result = new Launched(
                            folder,
                            Map.of("NODE_PATH", modules.toString()),
                            List.of("node", script, "ws://127.0.0.1:" + port, protocol, vectors.toString()))
                    .await();
            assertEquals(result.err(), "235 types agree\n", result.out());
        }
    }
}
