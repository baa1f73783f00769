package org.skybridge.record;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.topic.Sample;
import org.skybridge.record.bag.BagInfo;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.RecordBuilder;

public class ReplayTest extends RecorderFixture {
    private void recordCommandsAndTelemetry() throws Exception {
        route("/cmd_vel", "fc/1");
        route("/odom", "ros");
        route("/odom", "local");
        command("start", "flight.mcap");
        for (String topic : List.of("/cmd_vel", "/uav1/fmu/in/vehicle_command", "/odom")) {
            publish(advertise(topic), 0, 1);
        }
        awaitWritten(3);
    }

    @Test
    public void leavesOutWhatWentToADeviceUnlessTold() throws Exception {
        recordCommandsAndTelemetry();
        publish(advertise("/led"), 0, 1);
        awaitWritten(4);
        route("/led", "mcus");
        command("stop");
        Played played = replay(file);
        assertEquals(played.text(), 0, played.status());
        assertEquals(expected("/odom", 0, 1), played.samples());
        assertEquals(1, played.topics().size());
        assertTrue(played.text(), played.text().contains("left out /cmd_vel: it goes to a device; --to-devices"));
        assertEquals(4, replay(file, "--to-devices").samples().size());
    }

    @Test
    public void leavesOutArduPilotsCommandsAndThoseThatTheUserNames() throws Exception {
        command("start", "flight.mcap");
        for (String topic : List.of("/ap/cmd_vel", "/r1/winch", "/ap/pose")) {
            publish(advertise(topic), 0, 1);
        }
        awaitWritten(3);
        command("stop");
        assertEquals(
                expected("/ap/pose", 0, 1), replay(file, "--commands", "winch").samples());
    }

    @Test
    public void noCutOfAFileLetsACommandThroughOrThrows() throws Exception {
        recordCommandsAndTelemetry();
        command("stop");
        byte[] whole = Files.readAllBytes(file);
        Path cut = folder.getRoot().toPath().resolve("cut.mcap");
        for (int length = 0; length < whole.length; length += 23) {
            Files.write(cut, Arrays.copyOf(whole, length));
            assertTrue(expected("/odom", 0, 1).containsAll(replay(cut).samples()));
        }
    }

    @Test
    public void damagedFilesAreReadOrRefused() throws Exception {
        recordCommandsAndTelemetry();
        command("stop");
        byte[] whole = Files.readAllBytes(file);
        long seed = System.nanoTime();
        Random random = new Random(seed);
        for (int i = 0; i < 500; i++) {
            byte[] damaged = whole.clone();
            for (int flips = 0; flips < 3; flips++) {
                damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            }
            Files.write(file, damaged);
            try {
                assertTrue(
                        bag("info", file).status() <= 1 && bag("export", file).status() <= 1);
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    @Test
    public void aTimePastTheRangeOfALongIsDamage() throws Exception {
        RecordBuilder records = new RecordBuilder().u64(Mcap.MAGIC);
        for (long logNs : new long[] {5, Long.MIN_VALUE, 7}) {
            records.begin(Mcap.MESSAGE).u16(1).u32(0).u64(logNs).u64(0).end();
        }
        byte[] bytes = new byte[records.size()];
        records.view().get(bytes);
        Files.write(file, bytes);
        BagInfo info = BagInfo.of(List.of(file), path(""));
        assertTrue(info.damage(), info.damage().startsWith("1 damaged"));
        assertEquals(2, info.durationNs());
    }

    @Test
    public void aChunkWithABadChecksumIsSkippedAndTold() throws Exception {
        command("start", "flight.mcap");
        Publisher publisher = advertise("/a");
        publisher.publish(sample("MARK".getBytes(StandardCharsets.US_ASCII)));
        awaitWritten(1);
        publish(publisher, 0, 2);
        command("stop");
        String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
        Files.writeString(file, bytes.replace("MARK", "DARK"), StandardCharsets.ISO_8859_1);
        Played played = replay(file);
        assertEquals(expected("/a", 0, 2), played.samples());
        assertEquals(1, played.status());
        assertTrue(played.text(), played.text().contains("1 damaged chunks"));
    }

    @Test
    public void keepsThePaceAndTheByteOrderAndShowsProgress() throws Exception {
        command("start", "flight.mcap");
        Publisher publisher = advertise("/a");
        publish(publisher, 0, 1);
        clockNs.addAndGet(1_100_000_000);
        publisher.publish(sample(new byte[] {0, 0, 0, 1}).stamp(Sample.Encoding.CDR_BE, 0, 0, 0));
        publisher.publish(sample(new byte[] {9}).stamp(Sample.Encoding.OPAQUE, 0, 0, 0));
        command("stop");
        long beforeNs = System.nanoTime();
        Played played = replay(folder.getRoot().toPath());
        assertEquals(List.of("/a 00000000", "/a 00000001 BE"), played.samples());
        assertTrue("never early", played.timesNs().get(1) - beforeNs >= 1_100_000_000);
        assertTrue(played.text(), played.text().contains(" s of 1.1 s\n"));
        assertTrue(played.text(), played.text().contains("left out /a: its messages are 'application/octet-stream'"));
    }

    @Test
    public void playsAPartOfSomeTopicsAtAnotherRate() throws Exception {
        command("start", "flight.mcap");
        Publisher wanted = advertise("/fmu/out/a_v1");
        Publisher other = advertise("/b");
        for (int i = 0; i < 10; i++) {
            publish(wanted, i, i + 1);
            publish(other, i, i + 1);
            clockNs.addAndGet(100_000_000_000L);
        }
        command("stop");
        long beforeNs = System.nanoTime();
        Played played = replay(file, "--rate=1000", "--start=650", "--end=800", "--topics", "fmu/out/a");
        assertEquals(played.text(), expected("/fmu/out/a_v1", 7, 9), played.samples());
        assertTrue("never early", played.timesNs().get(1) - beforeNs >= 100_000_000);
        assertTrue(replay(file, "--topics", "/c").text().contains("unknown topic '/c'"));
        assertTrue(replay(file, "--start=901").text().contains("it lasts only 15.0 min"));
    }

    @Test
    public void aRecordingOfTheFirstReleaseOpensWholeOrCutShort() throws Exception {
        byte[] whole = getClass().getResourceAsStream("/uncompressed-0.1.mcap").readAllBytes();
        String hello = "/chatter 0600000068656c6c6f00";
        int dataEnd =
                (int) ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN).getLong(whole.length - 28) - 13;
        for (int length : new int[] {whole.length, dataEnd}) {
            Files.write(file, Arrays.copyOf(whole, length));
            assertEquals(
                    List.of(hello, hello, hello, "/own 2a00"),
                    replay(file, "--rate=1000").samples());
            assertTrue(bag("info", file).lines().contains("Samples:   5"));
            assertTrue(bag("export", file, "--topics", "/fmu/in/count")
                    .lines()
                    .get(1)
                    .endsWith(",7"));
        }
    }

    @Test
    public void thePlanHasOneDdsLinkAndNoDevice() throws Exception {
        recordCommandsAndTelemetry();
        assertEquals(
                List.of(new LinkSpec("ros", "dds", List.of(), 7, "", Map.of())),
                replay(file).plans().get(0).links());
        assertEquals(
                List.of(new LinkSpec("ros", "dds", List.of(), 0, "", Map.of("range", "localhost"))),
                replay(file, "--domain", "0", "--ros-range=LOCALHOST")
                        .plans()
                        .get(0)
                        .links());
        for (String bad :
                List.of("--domain=233", "--domain=", "--domain=x", "--rate=0", "--rate=NaN", "--start=-1", "--end=x")) {
            assertEquals(bad, 2, replay(file, bad).status());
        }
    }

    @Test
    public void saysWhatItCannotReadBeforeItOpensALink() throws Exception {
        assertTrue(replay(file).text().endsWith("no such file or folder\n"));
        for (var kind : Map.of("SQLite format 3", "no readable SQLite bag", "#ROSBAG V2.0", "ROS 1", "", "not an MCAP")
                .entrySet()) {
            Files.writeString(file, kind.getKey());
            Played played = replay(file);
            assertEquals(1, played.status());
            assertTrue(played.text(), played.text().contains(kind.getValue()));
            assertEquals(List.of(), played.plans());
        }
    }
}
