package org.skybridge.record;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.RecordingInfo;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.ErrorList;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.record.capture.BlackBoxSettings;
import org.skybridge.record.capture.OwnFiles;
import org.skybridge.record.mcap.McapRepair;
import org.skybridge.testkit.Await;

public class BlackBoxTest extends RecorderFixture {
    private static final long SECOND = 1_000_000_000;

    private volatile LongSupplier freeBytes = () -> Long.MAX_VALUE / 2;
    private OwnFiles files;

    private void run(String topic, long splitNs, long keepBytes, boolean whenArmed) {
        files = new OwnFiles(path("flights"), "ours", () -> new OwnFiles.Space(0, freeBytes.getAsLong()));
        recorder.runBlackBox(
                new BlackBoxSettings(
                        path("flights"),
                        List.of(TopicPattern.parse(topic)),
                        splitNs,
                        keepBytes / 4,
                        keepBytes,
                        whenArmed,
                        10 * SECOND),
                Commands.DEFAULT,
                files);
    }

    private void run(boolean whenArmed) {
        run("/**", Long.MAX_VALUE, 1L << 40, whenArmed);
    }

    private void awaitState(RecordingInfo.State state) {
        Await.until(
                () -> state + ", not " + recorder.blackBoxStatus(),
                () -> recorder.blackBoxStatus().state() == state);
    }

    private void awaitSamples(long samples) {
        Await.until(
                () -> samples + " in " + recorder.blackBoxStatus(),
                () -> recorder.blackBoxStatus().samples() == samples);
    }

    /** The thread asks for the networks' topics before each flush, if a topic is named. */
    private final AtomicLong flushes = new AtomicLong();

    @Override
    public Set<String> offers() {
        flushes.incrementAndGet();
        return offers;
    }

    private void passAndFlush(long nanos) {
        clockNs.addAndGet(nanos);
        long before = flushes.get();
        Await.until("a whole flush", () -> flushes.get() >= before + 2);
    }

    private List<String> codes() {
        return recorder.findings().stream().map(Finding::code).toList();
    }

    private static BlackBoxSettings settings(String yaml) {
        ErrorList errors = new ErrorList();
        Optional<BlackBoxSettings> read =
                new ConfigSource.Text(yaml).parse(new FileSnapshot(), errors).flatMap(BlackBoxSettings::read);
        errors.refuseIfAny();
        return read.orElseThrow();
    }

    @Test
    public void settingsHaveDefaultsAndUnits() {
        Path folder = Path.of("/data");
        List<TopicPattern> all = List.of(TopicPattern.ALL);
        assertEquals(
                new BlackBoxSettings(folder, all, 600 * SECOND, 4_000_000_000L, 20_000_000_000L, false, 10 * SECOND),
                settings("{folder: /data}"));
        assertEquals(settings("{folder: /data}"), settings("/data/"));
        assertEquals(
                new BlackBoxSettings(folder, all, Long.MAX_VALUE, 1 << 28, 1 << 30, true, 30 * SECOND),
                settings("{folder: /data, when: Armed, keep: 1 GiB, before: 30s}"));
        assertEquals(7200 * SECOND, settings("{folder: /data, split: 2h}").splitNs());
        assertEquals(500_000_000, settings("{folder: /data, split: 500mb}").splitBytes());
        for (String bad : List.of(
                "keep: 20",
                "keep: 1MB",
                "split: 10ms",
                "before: 5s",
                "when: flying",
                "topics: []",
                "when: armed, before: 3min")) {
            assertThrows(bad, RefusedException.class, () -> settings("{folder: /data, " + bad + "}"));
        }
    }

    @Test
    public void noSampleFallsBetweenFilesOrReloads() throws Exception {
        run("/**", 60 * SECOND, 1L << 40, false);
        Publisher publisher = advertise("/a");
        for (int i = 0; i < 40; i++) {
            publish(publisher, 1000 * i, 1000 * i + 1000);
            clockNs.addAndGet(SECOND);
        }
        awaitSamples(40_000);
        clockNs.addAndGet(60 * SECOND);
        publish(publisher, 40_000, 40_001);
        awaitSamples(40_001);
        run("/**", 60 * SECOND, 1L << 40, false);
        assertEquals(
                "equal settings disturb nothing",
                40_001,
                recorder.blackBoxStatus().samples());
        run("/a", 60 * SECOND, 1L << 40, false);
        publish(publisher, 40_001, 50_000);
        recorder.close(PATIENCE);
        assertEquals(3, files.list().size());
        assertEquals(expected("/a", 0, 50_000), samplesIn(path("flights")));
    }

    @Test
    public void reloadsRepeatNoSampleAndLoseNone() throws Exception {
        run(false);
        Publisher publisher = advertise("/a", INT32, new Qos(true, true, 1));
        publish(publisher, 0, 1);
        for (int i = 0; i < 10; i++) {
            int from = 1 + 200 * i;
            var publishing = CompletableFuture.runAsync(() -> publish(publisher, from, from + 200));
            run(i % 2 == 0 ? "/a" : "/**", Long.MAX_VALUE, 1L << 40, false);
            publishing.join();
        }
        recorder.close(PATIENCE);
        assertEquals(expected("/a", 0, 2001), samplesIn(path("flights")));
    }

    @Test
    public void anUpdatedBundleGoesOnWhereItsPredecessorStopped() throws Exception {
        run(false);
        Publisher publisher = advertise("/a", INT32, new Qos(true, true, 1));
        publish(publisher, 0, 5);
        recorder.close(PATIENCE);
        publish(publisher, 5, 2000);
        Publisher passing = advertise("/b");
        clockNs.incrementAndGet();
        publish(passing, 0, 3);
        passing.close();
        registry.remove(passing.id());
        startRecorder();
        run(false);
        recorder.close(PATIENCE);
        assertEquals(
                Stream.concat(expected("/a", 0, 2000).stream(), expected("/b", 0, 3).stream())
                        .toList(),
                samplesIn(path("flights")));

        for (int i = 0; i < 100; i++) {
            publisher.publish(sample(new byte[100_000]));
        }
        startRecorder();
        run(false);
        awaitSamples(83);
        assertEquals(java.util.Map.of("overrun", 17L), recorder.blackBoxStatus().missed());
    }

    @Test
    public void callsDuringAnUpdateAreRecordedOnceOrCounted() throws Exception {
        run(false);
        call(false, (byte) 1);
        recorder.close(PATIENCE);
        call(true, (byte) 2);
        startRecorder();
        run(false);
        call(false, (byte) 3);
        recorder.close(PATIENCE);
        assertEquals(
                List.of("/ap/arm_motors/_request 01", "/ap/arm_motors/_response 02", "/ap/arm_motors/_request 03"),
                samplesIn(path("flights")));

        for (int i = 0; i < 15; i++) {
            call(false, new byte[100_000]);
        }
        startRecorder();
        run(false);
        awaitSamples(10);
        assertEquals(java.util.Map.of("overrun", 5L), recorder.blackBoxStatus().missed());
        recorder.stopBlackBox();
        assertEquals(List.of(), callFollowers);
    }

    @Test
    public void onAFullDiskAnOldFileGoesBeforeTheNextIsBegun() throws Exception {
        Path old = Files.createDirectories(path("flights")).resolve("flight_000007_2027-01-02_14-13-16Z.mcap");
        Files.write(old, new byte[2_000_000]);
        List<Integer> filesWhileFull = new java.util.concurrent.CopyOnWriteArrayList<>();
        freeBytes = () -> {
            if (Files.notExists(old)) {
                return 2_000_000;
            }
            filesWhileFull.add(path("flights").toFile().list((in, name) -> name.endsWith(".mcap")).length);
            return 0;
        };
        // Locked, so that it keeps its size: the black box would otherwise index it.
        try (var held = java.nio.channels.FileChannel.open(old, java.nio.file.StandardOpenOption.WRITE)) {
            held.lock();
            run(false);
            publish(advertise("/a"), 0, 5);
            awaitSamples(5);
        }
        assertEquals(List.of(1), filesWhileFull);
        assertTrue(files.list().get(0).toString().contains("flight_000008_"));
    }

    @Test
    public void aFileThatIsDeletedWhileItIsWrittenIsFollowedByAnother() throws Exception {
        run("/a", Long.MAX_VALUE, 1L << 40, false);
        Publisher publisher = advertise("/a");
        publish(publisher, 0, 5);
        awaitSamples(5);
        Files.delete(files.list().get(0));
        publish(publisher, 5, 10);
        recorder.close(PATIENCE);
        assertEquals(expected("/a", 5, 10), samplesIn(path("flights")));
    }

    @Test
    public void aFileOfZerosFromAPowerCutLeavesTheFolderReadable() throws Exception {
        run(false);
        publish(advertise("/a"), 0, 5);
        recorder.close(PATIENCE);
        Files.write(files.next(java.time.Instant.EPOCH), new byte[4096]);
        files.close();
        assertEquals(expected("/a", 0, 5), samplesIn(path("flights")));
        assertTrue(bag("info", path("flights")).out().contains("cut short"));
    }

    @Test
    public void aNamedTopicIsAskedForWhenWhatBroughtItInMayEnd() throws Exception {
        TopicSpec spec = new TopicSpec(INT32, 0, Qos.DEFAULT);
        Publisher routed = registry.advertise(new TopicId("ros", "", 0, "/a_routed", 0), spec);
        Publisher unused = registry.advertise(new TopicId("ros", "", 0, "/a_echoed", 0), spec);
        Subscription echo = registry.subscribe(TopicId.toLocal("/a_echoed"), "echo");
        offers.addAll(List.of("/a_routed", "/a_echoed"));
        run("/a*", Long.MAX_VALUE, 1L << 40, false);
        passAndFlush(1);
        echo.close();
        assertEquals(1, registry.topic(TopicId.toLocal("/a_echoed")).readers().size());
        assertEquals(null, registry.topic(TopicId.toLocal("/a_routed")));
        routed.close();
        Await.until("the request", () -> registry.topic(TopicId.toLocal("/a_routed")) != null);
    }

    @Test
    public void itKeepsToItsLimitAndDeletesOnlyItsOwnOldest() throws Exception {
        Path foreign = Files.write(Files.createDirectories(path("flights")).resolve("flight_1.mcap"), new byte[100]);
        run("/**", Long.MAX_VALUE, 4_000_000, false);
        Publisher publisher = advertise("/noise");
        byte[] noise = new byte[200_000];
        Random random = new Random(1);
        for (int i = 0; i < 60; i++) {
            random.nextBytes(noise);
            publisher.publish(sample(noise));
        }
        awaitSamples(60);
        recorder.close(PATIENCE);
        long kept =
                files.list().stream().mapToLong(file -> file.toFile().length()).sum();
        assertTrue("kept " + kept, kept > 2_500_000 && kept <= 4_000_000);
        assertTrue(Files.exists(foreign));
        List<String> newest = samplesIn(files.list().get(files.list().size() - 1));
        assertEquals("/noise " + HexFormat.of().formatHex(noise), newest.get(newest.size() - 1));
    }

    @Test
    public void samplesWaitWhileTheFolderIsMissingOrTheDiskFull() throws Exception {
        Files.createFile(path("flights"));
        run(false);
        publish(advertise("/a"), 0, 5);
        awaitState(RecordingInfo.State.FAILED);
        assertEquals(List.of("record_failed"), codes());
        freeBytes = () -> 1000;
        Files.delete(path("flights"));
        clockNs.addAndGet(3 * SECOND);
        Await.until(
                "the second failure", () -> recorder.blackBoxStatus().problem().contains("the disk has only"));
        publish(advertise("/a"), 5, 10);
        freeBytes = () -> 1L << 40;
        clockNs.addAndGet(3 * SECOND);
        awaitSamples(10);
        awaitState(RecordingInfo.State.RECORDING);
        assertEquals(List.of(), codes());
        recorder.close(PATIENCE);
        assertEquals(1, files.list().size());
        assertEquals(expected("/a", 0, 10), samplesIn(path("flights")));
    }

    @Test
    public void aFileThatAKillLeftIsIndexedAtTheNextStart() throws Exception {
        run(false);
        publish(advertise("/a"), 0, 5);
        awaitSamples(5);
        Path first = files.list().get(0);
        byte[] cut = Files.readAllBytes(first);
        assertFalse("it is being written", McapRepair.repair(first));
        recorder.close(PATIENCE);
        Files.write(first, cut);
        run(false);
        Await.until("the index", () -> bag("info", first).out().startsWith("Format:    MCAP with zstd\n"));
        assertEquals(expected("/a", 0, 5), samplesIn(first));
    }

    @Test
    public void itHoldsCommandsAndCallsWhateverItsTopicsSay() throws Exception {
        run("/fmu/out/**", Long.MAX_VALUE, 1L << 40, false);
        for (String topic : List.of("/fmu/out/a", "/other", "/fmu/in/vehicle_command")) {
            publish(advertise(topic), 0, 1);
        }
        call(false, (byte) 1);
        call(true, (byte) 0);
        recorder.close(PATIENCE);
        assertEquals(
                List.of(
                        "/fmu/out/a 00000000",
                        "/fmu/in/vehicle_command 00000000",
                        "/ap/arm_motors/_request 01",
                        "/ap/arm_motors/_response 00"),
                samplesIn(path("flights")));
    }

    @Test
    public void anAutopilotsHeartbeatArmsItAndAGroundStationsDoesNot() throws Exception {
        run("/a", Long.MAX_VALUE, 1L << 40, true);
        Publisher heartbeats = advertise("mavlink/HEARTBEAT", "mavlink/HEARTBEAT", Qos.DEFAULT);
        for (int autopilot : new int[] {8, 12}) {
            assertEquals(RecordingInfo.State.WAITING, recorder.blackBoxStatus().state());
            ByteBuffer frame = Frames.begin(ByteBuffer.allocate(32).order(ByteOrder.LITTLE_ENDIAN), 0, 0x101, 0);
            Frames.finish(frame.put(new byte[] {0, 0, 0, 0, 2, (byte) autopilot, (byte) 0x81}), 50);
            heartbeats.publish(new Sample().wrap(frame, 0, frame.limit()).stamp(Sample.Encoding.OPAQUE, 0, 0, 0));
            publish(advertise("/a"), 0, 1);
            passAndFlush(1);
        }
        awaitState(RecordingInfo.State.RECORDING);
    }

    @Test
    public void eachFlightHasAFileWithTheSecondsBeforeArming() throws Exception {
        run("/a*", Long.MAX_VALUE, 1L << 40, true);
        Publisher numbers = advertise("/a");
        assertEquals(List.of("record_never_armed"), codes());
        Publisher px4 = advertise("/uav1/fmu/out/vehicle_control_mode", "px4_msgs/msg/VehicleControlMode", Qos.DEFAULT);
        Publisher ardupilot = advertise("/ap/status", "ardupilot_msgs/msg/Status", Qos.DEFAULT);
        byte[] mode = new byte[24];
        px4.publish(sample(mode));
        assertEquals(List.of(), codes());
        publish(advertise("/a_home", INT32, new Qos(true, true, 1)), 98, 100);
        publish(numbers, 0, 1);
        passAndFlush(60 * SECOND);
        publish(numbers, 1, 2);
        passAndFlush(9 * SECOND);
        assertEquals(List.of(), files.list());

        mode[8] = 1;
        px4.publish(sample(mode));
        publish(numbers, 2, 3);
        awaitState(RecordingInfo.State.RECORDING);
        mode[8] = 0;
        px4.publish(sample(mode));
        clockNs.addAndGet(4 * SECOND);
        publish(numbers, 3, 4);
        clockNs.addAndGet(SECOND);
        awaitState(RecordingInfo.State.WAITING);

        byte[] status = {0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 'x', 0, 2, 1};
        publish(numbers, 4, 5);
        ardupilot.publish(sample(status));
        recorder.close(PATIENCE);
        String home = expected("/a_home", 99, 100).get(0);
        assertEquals(
                Stream.concat(Stream.of(home), expected("/a", 1, 4).stream()).toList(),
                samplesIn(files.list().get(0)));
        assertEquals(
                List.of(home, expected("/a", 4, 5).get(0)),
                samplesIn(files.list().get(1)));
    }
}
