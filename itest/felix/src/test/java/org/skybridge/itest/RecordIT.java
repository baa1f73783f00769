package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.Needs;

/** Recording, replay and types in the built distribution. */
public class RecordIT {
    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private static void publish(Gateway gateway, String topic, int count) {
        gateway.shell("sky:pub", topic, "{n: 1}", "--type", "my_msgs/msg/Own", "-n", "" + count, "--rate", "1000");
    }

    private Launched.Result bag(String... words) {
        Launched.Result result = Launched.skybridge(
                        scratch.getRoot().toPath(),
                        Map.of(),
                        Stream.concat(Stream.of("bag"), Stream.of(words)).toArray(String[]::new))
                .await();
        assertEquals(result.err(), 0, result.status());
        return result;
    }

    @Test
    public void theBlackBoxStartsWithTheGatewayAndResumesAfterAKill() throws Exception {
        Path folder = scratch.getRoot().toPath();
        try (DdsDomain domain = DdsDomain.free()) {
            String yaml = "links: {ros: {protocol: dds, range: localhost, domain: " + domain.id
                    + "}}\nrecord: {folder: flights, keep: 1GB}\n";
            try (Gateway gateway = Gateway.run(folder, yaml)) {
                gateway.shell("sky:pub /n {data: 1} --type std_msgs/msg/Int32");
                Await.until("the flush", () -> gateway.shell("sky:record").contains(" 1 sample,"));
                gateway.launched().signal("KILL");
            }
            try (Gateway gateway = Gateway.run(folder, yaml)) {
                gateway.launched().awaitOutput("was cut short, and has been indexed");
                gateway.shell("update org.skybridge.record");
                gateway.shell("sky:pub /n {data: 2} --type std_msgs/msg/Int32");
                Await.until(
                        "the new bundle's black box",
                        () -> gateway.shell("sky:record").startsWith("black box recording"));
            }
        }
        assertTrue(bag("info", "flights").out().startsWith("Format:    MCAP with zstd\nSize: "));
        assertEquals("log_time,data\n,1\n,2\n", bag("export", "flights").out().replaceAll("\\d+\\.\\d{9}", ""));
    }

    @Test
    public void twoGatewaysInOneFolderEachHaveTheirOwnSeries() throws Exception {
        Path flights = scratch.getRoot().toPath().resolve("flights");
        for (String name : List.of("a", "b", "a")) {
            Path folder = Files.createDirectories(scratch.getRoot().toPath().resolve(name));
            try (DdsDomain domain = DdsDomain.free();
                    Gateway gateway = Gateway.run(
                            folder,
                            "links: {ros: {protocol: dds, range: localhost, domain: " + domain.id + "}}\nrecord: "
                                    + flights)) {
                gateway.shell("sky:pub /n {data: 1} --type std_msgs/msg/Int32");
                Await.until("the flush", () -> gateway.shell("sky:record").contains(" 1 sample,"));
            }
        }
        assertEquals(
                List.of("flight2_000001", "flight_000001", "flight_000002"),
                Stream.of(flights.toFile().list())
                        .filter(name -> name.endsWith(".mcap"))
                        .map(name -> name.replaceFirst("_\\d{4}-.*", ""))
                        .sorted()
                        .toList());
    }

    /** Each library is embedded in part, so only the bundle itself shows that no class of it is missing. */
    @Test
    public void theBundleReadsLz4AndSqlite() throws Exception {
        Path folder = scratch.getRoot().toPath();
        for (String name : List.of("lz4.mcap", "humble.db3.zstd")) {
            Files.copy(Needs.root().resolve("bundles/record/src/test/resources/" + name), folder.resolve(name));
            assertEquals(
                    "log_time,data\n0.000000010,1\n0.000000020,2\n",
                    bag("export", name).out());
        }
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
