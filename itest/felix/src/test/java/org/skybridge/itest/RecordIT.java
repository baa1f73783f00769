package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsDomain;

/** Recording, replay and types in the built distribution. */
public class RecordIT {
    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private static void publish(Gateway gateway, String topic, int count) {
        gateway.shell("sky:pub", topic, "{n: 1}", "--type", "my_msgs/msg/Own", "-n", "" + count, "--rate", "1000");
    }

    @Test
    public void aRecordingGoesOnThroughUpdatesAndIsReplayedAfterAKill() throws Exception {
        try (DdsDomain domain = DdsDomain.free()) {
            recordAndReplay(scratch.getRoot().toPath(), String.valueOf(domain.id));
        }
    }

    private static void recordAndReplay(Path folder, String domain) throws Exception {
        String yaml = """
                links: {ros: {protocol: dds, range: localhost, domain: %s}}
                routes: [{from: local, to: ros, topic: "/**"}]
                types: [my_msgs]
                """.formatted(domain);
        Files.writeString(Files.createDirectories(folder.resolve("my_msgs/msg")).resolve("Own.msg"), "int16 n\n");
        assertTrue(Launched.skybridge(folder, Map.of(), "types", "my_msgs")
                .await()
                .out()
                .startsWith("my_msgs/msg/Own\t2\tRIHS01_"));
        try (Gateway gateway = Gateway.run(folder, yaml)) {
            gateway.shell("sky:record", "start", "flight.mcap", "/**");
            publish(gateway, "/a", 5);
            gateway.shell("update", "org.skybridge.registry");
            gateway.shell("update", "org.skybridge.types");
            publish(gateway, "/a", 3);
            publish(gateway, "/fmu/in/b", 2);
            Await.until("the flush", () -> gateway.shell("sky:record").contains(" 10 samples"));
            gateway.launched().signal("KILL");
        }
        Launched.Result replay = Launched.skybridge(
                        folder,
                        Map.of(),
                        "replay",
                        "flight.mcap",
                        "--ros-range=localhost",
                        "--wait=0",
                        "--domain",
                        domain)
                .await();
        assertEquals(replay.err(), 0, replay.status());
        assertTrue(replay.out(), replay.out().endsWith("published 8 samples on 1 topic; left out 2\n"));
    }
}
