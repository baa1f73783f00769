package org.skybridge.record;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.RecordingInfo;
import org.skybridge.record.capture.BlockQueue;
import org.skybridge.record.capture.ManualRecording;
import org.skybridge.record.mcap.McapWriter;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.FakeHandover;

public class RecordingTest extends RecorderFixture {
    @Test
    public void recordsMatchingTopicsFromTheStartToTheirLastSample() throws Exception {
        Publisher early = advertise("/out/early");
        publish(early, 0, 1);
        clockNs.addAndGet(1000);
        command("start", "flight.mcap", "/out/*");
        publish(early, 1, 20_000);
        publish(advertise("/other"), 0, 5);
        publish(registry.advertise(TopicId.toLocal("/out/early"), new TopicSpec("", 0, Qos.DEFAULT)), 0, 5);
        for (int i = 0; i < 3; i++) {
            try (Publisher late = advertise("/out/late")) {
                publish(late, i, i + 1);
            }
            if (i == 1) {
                registry.remove(new TopicId("fc", "1", 0, "/out/late", 0));
            }
        }
        assertTrue(command("stop").endsWith("2 topics, 20002 samples, " + Files.size(file) + " bytes, missed none"));
        List<String> all = new ArrayList<>(expected("/out/early", 1, 20_000));
        all.addAll(expected("/out/late", 0, 3));
        assertEquals(all, replay(file).samples());
        assertEquals(List.of(), registry.topic(early.id()).readers());
        assertArrayEquals(new String[] {"flight.mcap"}, folder.getRoot().list());
    }

    @Test
    public void aDurableTopicBringsItsRetainedSamples() throws Exception {
        publish(advertise("/home", INT32, new Qos(true, true, 3)), 0, 9);
        clockNs.addAndGet(1000);
        command("start", "flight.mcap");
        command("stop");
        Played played = replay(file);
        assertEquals(expected("/home", 6, 9), played.samples());
        assertEquals(new Qos(true, true, 3), played.topics().get(0).spec().qos());
    }

    @Test
    public void eachSampleIsRecordedOnceThroughRegistryUpdates() throws Exception {
        command("start", "flight.mcap");
        publish(advertise("/a"), 0, 10);
        FakeHandover handover = new FakeHandover();
        for (int i = 1; i < 6; i++) {
            registry.beginHandover();
            recorder.unbind(registry);
            registry.leave(handover);
            registry = new TopicRegistry(ringBuffers, clock::clockNs);
            registry.collect(handover);
            if (i % 2 == 0) {
                recorder.bind(registry);
            }
            publish(advertise("/a"), 10 * i, 10 * i + 10);
            if (i % 2 == 1) {
                recorder.bind(registry);
            }
        }
        command("stop");
        assertEquals(expected("/a", 0, 60), replay(file).samples());
    }

    @Test
    public void whatARingLostWhileTheRecorderWasAwayIsCounted() throws Exception {
        command("start", "flight.mcap");
        advertise("/a");
        FakeHandover handover = new FakeHandover();
        registry.leave(handover);
        registry = new TopicRegistry(ringBuffers, clock::clockNs);
        registry.collect(handover);
        publish(advertise("/a"), 0, 300);
        recorder.bind(registry);
        assertEquals(Map.of("overrun", 44L), recorder.stop(PATIENCE).missed());
    }

    @Test
    public void aFileThatWasNeverFinishedHasAllThatWasFlushed() throws Exception {
        command("start", "flight.mcap");
        publish(advertise("/a"), 0, 10);
        awaitWritten(10);
        Played played = replay(file);
        assertEquals(expected("/a", 0, 10), played.samples());
        assertTrue(played.text(), played.text().startsWith("the file was cut short"));
    }

    private Disk recordToADisk() throws Exception {
        Disk disk = new Disk(file);
        McapWriter writer = new McapWriter(disk, file);
        writer.header();
        recorder.start(new ManualRecording(recorder.context, List.of(TopicPattern.ALL), file, writer));
        return disk;
    }

    @Test
    public void aFullDiskEndsTheRecordingAndLeavesAWholeFile() throws Exception {
        Disk disk = recordToADisk();
        Publisher publisher = advertise("/a");
        publish(publisher, 0, 10);
        awaitWritten(10);
        disk.capacity = Files.size(file) + 200;
        byte[] noise = new byte[1000];
        new Random(1).nextBytes(noise);
        assertTrue(publisher.publish(sample(noise)));
        Await.until("the failure", () -> recorder.status().state() == RecordingInfo.State.FAILED);
        publish(publisher, 0, 10);
        assertEquals(Map.of("write_failed", 1L), recorder.status().missed());
        String message =
                assertThrows(RefusedException.class, () -> command("stop")).getMessage();
        assertTrue(message, message.endsWith("cannot write: No space left on device"));
        Played played = replay(file);
        assertEquals(expected("/a", 0, 10), played.samples());
        assertFalse(played.text(), played.text().contains("cut short"));
        assertTrue(command("start", "next.mcap").startsWith("recording: "));
    }

    @Test
    public void aStuckDiskDelaysNoPublisherAndTakesBoundedMemory() throws Exception {
        Disk disk = recordToADisk();
        Publisher publisher = advertise("/image");
        Sample image = sample(new byte[1_000_000]);
        disk.stuck.lock();
        try {
            for (int i = 0; i < 100; i++) {
                assertTrue(publisher.publish(image));
            }
            assertTrue(spoolBuffers.used.get() <= BlockQueue.MAX_BYTES);
            assertTrue(ringBuffers.used.get() < 5_000_000);
            assertEquals(
                    RecordingInfo.State.STOPPING,
                    recorder.stop(Duration.ofMillis(1)).state());
        } finally {
            disk.stuck.unlock();
        }
        RecordingInfo status = recorder.stop(PATIENCE);
        assertEquals(24, status.samples());
        assertEquals(Map.of("queue_full", 76L), status.missed());
    }

    @Test
    public void aSampleCostsItsPublisherNoAllocation() throws Exception {
        command("start", "flight.mcap");
        Publisher publisher = advertise("/a");
        Sample sample = sample(new byte[4]);
        publish(publisher, 0, 50_000);
        awaitWritten(50_000);
        assertEquals(0, Allocation.bytesPerRun(3000, () -> publisher.publish(sample)));
    }

    @Test
    public void neverOverwritesAndRefusesBadWords() throws Exception {
        Files.writeString(file, "precious");
        assertTrue(refusal("start", "flight.mcap").endsWith("it exists, and is never overwritten"));
        assertEquals("precious", Files.readString(file));
        assertTrue(refusal("start", "absent/a.mcap").endsWith("no such file or folder"));
        assertTrue(refusal("start", "a.mcap", "/a//b").contains("empty segment"));
        assertEquals("unknown action 'strat'; did you mean 'start'?", refusal("strat"));
        assertEquals("not recording", refusal("stop"));
        command("start", "b.mcap");
        assertTrue(refusal("start", "c.mcap").startsWith("already recording"));
        assertEquals(Set.of("flight.mcap", "b.mcap"), Set.of(folder.getRoot().list()));
    }

    @Test
    public void theStatusNamesTypesWithNoDefinition() throws Exception {
        command("start", "flight.mcap");
        publish(advertise("/a", "my/msg/Own", Qos.DEFAULT), 0, 1);
        assertTrue(command("stop").contains("no definition of my/msg/Own"));
        assertTrue(command("--json").endsWith("\"missed\":{},\"undefined\":[\"my/msg/Own\"],\"unmatched\":[]}"));
    }

    @Test
    public void aNameThatMatchesNothingIsToldUntilItDoes() throws Exception {
        advertise("/fmu/out/vehicle_status_v1");
        String started = command("start", "flight.mcap", "fmu/out/vehicle_status", "/late");
        assertTrue(
                started,
                started.endsWith(
                        "; no topic has matched 'fmu/out/vehicle_status' (did you mean '/fmu/out/vehicle_status_v1'?); no topic has matched '/late'"));
        assertEquals(
                List.of("record_unmatched"),
                recorder.findings().stream().map(Finding::code).toList());
        advertise("/late");
        assertEquals(List.of("fmu/out/vehicle_status"), recorder.stop(PATIENCE).unmatched());
        assertEquals(List.of(), recorder.findings());
    }

    @Test
    public void aNetworkIsAskedForANamedTopicAndItsSamplesAreRecordedOnce() throws Exception {
        offers.addAll(List.of("/scan", "/image"));
        command("start", "flight.mcap", "/scan", "/**");
        Await.until("the request", () -> registry.topic(TopicId.toLocal("/scan")) != null);
        assertNull(registry.topic(TopicId.toLocal("/image")));
        List<Publisher> subscriptions = IntStream.range(0, 2)
                .mapToObj(instance -> registry.advertise(
                        new TopicId("ros", "", 0, "/scan", instance), new TopicSpec(INT32, 0, Qos.DEFAULT)))
                .toList();
        for (int[] each : new int[][] {{0, 0}, {1, 0}, {0, 2}, {1, 1}, {1, 2}}) {
            subscriptions
                    .get(each[0])
                    .publish(sample(new byte[] {(byte) each[1], 0, 0, 0}).stamp(Sample.Encoding.CDR_LE, 9, each[1], 0));
        }
        command("stop");
        assertEquals(expected("/scan", 0, 3), samplesIn(file).stream().sorted().toList());
    }

    @Test
    public void aTopicGetsTheSchemaThatItsSamplesHave() throws Exception {
        Files.writeString(
                Files.createDirectories(path("px4_msgs/msg")).resolve("Battery.msg"),
                "uint32 MESSAGE_VERSION = 0\nint32 old\n");
        types.load(List.of(path("px4_msgs")));
        command("start", "flight.mcap");
        publish(advertise("/fmu/out/battery_v1", "px4_msgs/msg/Battery", Qos.DEFAULT), 0, 1);
        assertEquals(List.of("px4_msgs/msg/Battery"), recorder.stop(PATIENCE).undefined());
        assertEquals("log_time,hex", bag("export", file).lines().get(0));
    }

    private String refusal(String... words) {
        return assertThrows(RefusedException.class, () -> command(words)).getMessage();
    }
}
