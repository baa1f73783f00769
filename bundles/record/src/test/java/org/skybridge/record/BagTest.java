package org.skybridge.record;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.topic.Qos;
import org.skybridge.record.bag.BagInfo;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.McapRepair;
import org.skybridge.record.mcap.RecordBuilder;

/** Reads files that are built here record by record, as other programs write them. */
public class BagTest extends RecorderFixture {
    private static byte[] bytesOf(RecordBuilder records) {
        byte[] bytes = new byte[records.size()];
        records.view().get(bytes);
        return bytes;
    }

    private static RecordBuilder channel(String type, String definition) {
        RecordBuilder records = new RecordBuilder()
                .begin(Mcap.SCHEMA)
                .u16(1)
                .text(type)
                .text("ros2msg")
                .text(definition)
                .end();
        return records.begin(Mcap.CHANNEL)
                .u16(1)
                .u16(1)
                .text("count")
                .text("cdr")
                .map(Map.of())
                .end();
    }

    /** Each number is a sample's value, and its time in milliseconds. */
    private static RecordBuilder numbers(int... numbers) {
        RecordBuilder records = new RecordBuilder();
        for (int number : numbers) {
            records.begin(Mcap.MESSAGE)
                    .u16(1)
                    .u32(0)
                    .u64(number * 1_000_000L)
                    .u64(0)
                    .u32(0x100)
                    .u32(number)
                    .end();
        }
        return records;
    }

    private static RecordBuilder chunk(RecordBuilder records) {
        return new RecordBuilder()
                .begin(Mcap.CHUNK)
                .u64(0)
                .u64(0)
                .u64(records.size())
                .u32(0)
                .text("")
                .u64(records.size())
                .append(records)
                .end();
    }

    private Path mcap(String name, RecordBuilder... parts) throws IOException {
        RecordBuilder all = new RecordBuilder().u64(Mcap.MAGIC).append(channel("std_msgs/Int32", "int32 data"));
        List.of(parts).forEach(all::append);
        return Files.write(path(name), bytesOf(all.begin(Mcap.FOOTER).end()));
    }

    @Test
    public void messagesComeInTheOrderOfTheirTimesWithRosNames() throws Exception {
        mcap("flight.mcap", chunk(numbers(4, 1, 6)), numbers(7, 0), chunk(numbers(2, 3, 5)));
        Played played = replay(file);
        assertEquals(expected("/count", 0, 8), played.samples());
        assertEquals(INT32, played.topics().get(0).spec().type());
    }

    @Test
    public void partsFollowEachOtherByNumberAndLongPausesAreLeftOut() throws Exception {
        mcap("bag_9.mcap", numbers(1000, 2000));
        mcap("bag_10.mcap", numbers(3000, 4000));
        mcap("bag_11.mcap", numbers(3_600_000, 3_601_000));
        mcap("bag_12.mcap", numbers(5, 1005));
        Files.createFile(path("bag_13.mcap"));
        Files.writeString(path("bag_9.mcap.zstd"), "what ros2 bag unpacked is read in its place");
        assertTrue(bag("info", path("")).lines().contains("Duration:  5.0 s"));
        assertEquals(
                List.of(
                        "log_time,data",
                        "3.000000000,3000",
                        "4.000000000,4000",
                        "3600.000000000,3600000",
                        "3601.000000000,3601000",
                        "0.005000000,5"),
                bag("export", path(""), "--start", 1.5, "--end", 4).lines());
    }

    @Test
    public void lz4BlocksMayReferToEachOther() throws Exception {
        // One message as it is, then a block that copies all of it but the value.
        byte[] packed = HexFormat.of()
                .parseHex("04224d184040c0" + "27000080" + HexFormat.of().formatHex(bytesOf(numbers(0))) + "09000000"
                        + "0f270010" + "4001000000" + "00000000");
        byte[] head = bytesOf(
                new RecordBuilder().u64(0).u64(0).u64(78).u32(0).text("lz4").u64(packed.length));
        ByteBuffer whole = ByteBuffer.allocate(1000)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(Mcap.MAGIC)
                .put(bytesOf(channel(INT32, "int32 data")));
        whole.put((byte) Mcap.CHUNK)
                .putLong((long) head.length + packed.length)
                .put(head)
                .put(packed);
        Files.write(file, Arrays.copyOf(whole.array(), whole.position()));
        assertEquals(expected("/count", 0, 2), samplesIn(file));
    }

    @Test
    public void aDatabaseOfHumbleHasNoDefinitionsAndMayHaveNoMetadata() throws Exception {
        Path database = path("bag_0.db3");
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
                Statement sql = connection.createStatement()) {
            sql.executeUpdate(
                    "CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format);"
                            + "CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data);"
                            + "INSERT INTO topics VALUES (1, '/n', 'std_msgs/msg/Int32', 'cdr'), (2, '/own', 'my/msg/Own', 'cdr');"
                            + "INSERT INTO messages VALUES (1, 1, 20, x'0001000002000000'), (2, 1, 10, x'0001000001000000'), (3, 2, 30, x'00010000ffff')");
        }
        Path moved = Files.move(database, path("a bag?#%20.db3"));
        assertEquals(
                List.of("/n 01000000", "/n 02000000", "/own ffff"),
                replay(moved).samples());
        assertTrue(bag("info", moved).lines().contains("Samples:   3"));
        Printed plain = bag("export", moved);
        assertEquals(
                List.of("log_time,/n/data,/own/hex", "0.000000010,1,", "0.000000020,2,", "0.000000030,,00010000ffff"),
                plain.lines());
        assertTrue(plain.err(), plain.err().endsWith("give its package with --types\n"));
        Files.writeString(Files.createDirectories(path("my/msg")).resolve("Own.msg"), "int16 x\n");
        assertEquals(
                List.of("{\"log_time\":30,\"topic\":\"/own\",\"value\":{\"x\":-1}}"),
                bag("export", moved, "--types", path("my"), "--format=jsonl", "--topics", "own")
                        .lines());
        assertEquals(
                Set.of("my", moved.getFileName().toString()),
                Set.of(folder.getRoot().list()));
    }

    @Test
    public void aDatabaseThatIsCutAnywhereGivesTheSamplesBeforeTheCut() throws Exception {
        int samples = 300;
        List<String> all = new java.util.ArrayList<>();
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + path("whole.db3"));
                Statement sql = connection.createStatement()) {
            sql.executeUpdate("CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format);"
                    + "CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data);"
                    + "CREATE INDEX timestamp_idx ON messages (timestamp ASC);"
                    + "INSERT INTO topics VALUES (1, '/n', 'my/msg/Own', 'cdr')");
            connection.setAutoCommit(false);
            for (int i = 1; i <= samples; i++) {
                // Some take more than a page.
                String body = HexFormat.of().toHexDigits(~i).repeat(i % 20 == 0 ? 2500 : 100);
                sql.executeUpdate("INSERT INTO messages VALUES (" + i + ", 1, " + i + ", x'00010000" + body + "')");
                all.add("/n " + body);
            }
            connection.commit();
        }
        Files.writeString(path("metadata.yaml"), """
rosbag2_bagfile_information:
  {storage_identifier: sqlite3, relative_file_paths: [cut.db3], topics_with_message_count: []}
""");
        byte[] whole = Files.readAllBytes(path("whole.db3"));
        for (int length = whole.length - 1; length > whole.length / 4; length -= 15_361) {
            Path cut = Files.write(path("cut.db3"), Arrays.copyOf(whole, length));
            List<String> read = samplesIn(cut);
            assertEquals("cut at " + length, all.subList(0, read.size()), read);
            assertTrue(read.size() + " at " + length, read.size() > samples * length / whole.length - 40);
            BagInfo info = BagInfo.of(List.of(cut), path(""));
            assertTrue(info.cutShort());
            assertEquals(read.size(), info.topics().get(0).samples());
        }
        assertEquals(
                Set.of("whole.db3", "cut.db3", "metadata.yaml"),
                Set.of(folder.getRoot().list()));
    }

    @Test
    public void aFolderOfManyTopicsGetsEachSampleOnceAndInOrder() throws Exception {
        command("start", "flight.mcap");
        for (int topic = 0; topic < 300; topic++) {
            publish(advertise("/t" + topic), 0, topic == 7 ? 2000 : 1);
        }
        command("stop");
        assertEquals(
                List.of("wrote 2299 samples to 300 files in " + path("out")),
                bag("export", file, "-o", path("out")).lines());
        assertEquals(bag("export", file, "--topics", "t7").lines(), Files.readAllLines(path("out/t7.csv")));
    }

    @Test
    public void theEventsOfAServiceAreDecodedFromItsText() throws Exception {
        RecordBuilder all = new RecordBuilder()
                .u64(Mcap.MAGIC)
                .append(channel("my/srv/Add_Event", "=====\nSRV: my/srv/Add\nint32 a\n---\nint32 sum\n"));
        all.begin(Mcap.MESSAGE)
                .u16(1)
                .u32(0)
                .u64(0)
                .u64(0)
                .u32(0x100)
                .u32(1)
                .u64(0)
                .u64(0)
                .u64(0)
                .u32(0)
                .u64(9)
                .u32(1)
                .u32(42)
                .u32(0)
                .end();
        String line = bag("export", Files.write(file, bytesOf(all)), "--format=jsonl")
                .lines()
                .get(0);
        assertTrue(line, line.endsWith("\"sequence_number\":9},\"request\":[{\"a\":42}],\"response\":[]}}"));
    }

    private void recordTexts(String... texts) throws Exception {
        Files.writeString(
                Files.createDirectories(path("my/msg")).resolve("Note.msg"),
                "string text\nfloat32[2] q\nint8[] list [1]\ngeometry_msgs/Point at\nbool ok true\n");
        types.load(List.of(path("my")));
        command("start", "flight.mcap");
        Publisher notes = advertise("/../note", "my/msg/Note", Qos.DEFAULT);
        for (String text : texts) {
            notes.publish(sample(types.find("my/msg/Note")
                    .encode(Map.of("text", text, "q", List.of(-0.1, "nan"), "list", List.of(-1, 2)))));
        }
        command("stop");
    }

    @Test
    public void textStaysTextInASpreadsheet() throws Exception {
        recordTexts("=1+1", " @a", "+1", "-1", "\t=1", "a,\"b\"\r\n", "a;=1", "plain - \u00e9");
        List<String> lines = bag("export", file).lines();
        assertEquals("log_time,text,q[0],q[1],list,at.x,at.y,at.z,ok", lines.get(0));
        assertEquals(
                Stream.of(
                                "'=1+1",
                                "' @a",
                                "'+1",
                                "'-1",
                                "\\u0009=1",
                                "\"a,\"\"b\"\"\\u000d\\u000a\"",
                                "\"a;'=1\"",
                                "plain - \u00e9")
                        .map(cell -> cell + ",-0.1,NaN,\"[-1,2]\",0.0,0.0,0.0,1")
                        .toList(),
                lines.stream()
                        .skip(1)
                        .map(line -> line.substring(line.indexOf(',') + 1))
                        .toList());
    }

    @Test
    public void anExportStaysInItsFolderAndOverwritesNothing() throws Exception {
        recordTexts("=1");
        assertEquals(
                List.of("wrote 1 sample to 1 file in " + path("out")),
                bag("export", file, "-o", path("out")).lines());
        assertEquals(2, Files.readAllLines(path("out/note.csv")).size());
        assertEquals(0, bag("export", file, "-o", path("all.JSONL")).status());
        assertTrue(Files.readString(path("all.JSONL"))
                .contains("\"source\":\"fc/1\",\"value\":{\"text\":\"=1\",\"q\":[-0.1,\"NaN\"]"));
        for (String again : List.of("out", "all.JSONL")) {
            assertTrue(bag("export", file, "-o", path(again)).err().endsWith("never overwritten\n"));
        }
    }

    @Test
    public void aSampleThatDoesNotFitIsCountedAndTheOthersAreExported() throws Exception {
        RecordBuilder tooShort = new RecordBuilder()
                .begin(Mcap.MESSAGE)
                .u16(1)
                .u32(0)
                .u64(0)
                .u64(0)
                .u32(0x100)
                .end();
        Printed printed = bag("export", mcap("flight.mcap", tooShort, numbers(1)));
        assertEquals("log_time,data\n0.001000000,1\n", printed.out());
        assertEquals(1, printed.status());
        assertTrue(printed.err(), printed.err().contains("left out: /count=1"));
    }

    @Test
    public void aFileCutAnywhereIsIndexedWithAllThatItHas() throws Exception {
        command("start", "flight.mcap");
        for (int i = 0; i < 2; i++) {
            publish(advertise("/t" + i), 0, 2);
            awaitWritten(2L * i + 2);
        }
        command("stop");
        byte[] whole = Files.readAllBytes(file);
        assertFalse(McapRepair.repair(file));
        Path cut = path("cut.mcap");
        for (int length = 0; length < whole.length; length += 29) {
            // After a power cut, the end of a file may read as zeros.
            Files.write(cut, Arrays.copyOf(Arrays.copyOf(whole, length), length + length % 2 * 300));
            long before = bag("export", cut, "--format=jsonl").out().lines().count();
            assertTrue(McapRepair.repair(cut));
            assertEquals("cut at " + length, before, samplesIn(cut).size());
            assertFalse(BagInfo.of(List.of(cut), path("")).cutShort());
        }
    }
}
