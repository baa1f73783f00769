package org.skybridge.record.capture;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.core.RecordingInfo;
import org.skybridge.internal.support.Threads;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.record.mcap.McapRepair;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records into a folder for as long as the gateway runs, or for each flight. Samples wait in one queue whichever file is
 * open, so none falls between two. While it cannot write, or waits for a vehicle to arm, the queue holds the newest.
 */
public final class BlackBox extends Recording {
    private static final Logger LOG = LoggerFactory.getLogger(BlackBox.class);
    private static final long SECOND_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long RETRY_NS = 2 * SECOND_NS;

    /** A flight's file goes on for this long after disarming, which shows why that happened. */
    private static final long AFTER_NS = 5 * SECOND_NS;

    /** How often a block is sealed while nothing is written. Each takes its full size, however little it has. */
    private static final long HOLD_PERIOD_NS = 2 * SECOND_NS;

    private static final long HEADER_ROOM_BYTES = 4096;
    private static final long LEAST_ROOM_BYTES = 1 << 20;
    private static final long MOST_ROOM_BYTES = 64 << 20;

    private final BlackBoxSettings settings;
    private final Commands commands;
    private final OwnFiles files;
    private final @Nullable Arming arming;

    /** Up to when its predecessor took the samples, or 0. */
    private final long inheritedNs;

    private @Nullable Recording predecessor;
    private boolean folderChecked;
    private boolean inFlight;
    private boolean retainedDue;
    private long armingsRecorded;
    private long wallOffsetNs;
    private long openedNs;
    private long sealedNs;
    private long retryNs;

    /** The size up to which the open file has room. */
    private long roomBytes;

    /** It writes once its predecessor has ended. It takes samples from before that, and from the place if there is one, so none is lost. */
    public BlackBox(
            Context context,
            BlackBoxSettings settings,
            Commands commands,
            OwnFiles files,
            @Nullable Recording predecessor,
            @Nullable Place place) {
        super(context, new Selection(settings.topics(), commands), place);
        inheritedNs = place == null ? 0 : place.sinceNs();
        this.settings = settings;
        this.commands = commands;
        this.files = files;
        this.predecessor = predecessor;
        arming = settings.whenArmed() ? new Arming() : null;
        state = restingState();
        wallOffsetNs = wallOffsetNs();
    }

    public boolean has(BlackBoxSettings otherSettings, Commands otherCommands) {
        return settings.equals(otherSettings) && commands.equals(otherCommands);
    }

    /** Leaves the topics to the next black box in this folder. Call {@link #stop} after it. */
    public Place handOn() {
        return capture.handOn(context.loop().clockNs());
    }

    /** Whether it waits for a vehicle to arm, and no topic has said whether one is. */
    public boolean lacksArmingState() {
        return arming != null && !arming.state().heard();
    }

    @Override
    public String folder() {
        return settings.folder().toString();
    }

    @Override
    public void attach(@Nullable Registry registry) {
        super.attach(registry);
        if (arming != null) {
            arming.follower.attach(registry);
        }
    }

    @Override
    public void stop() {
        if (arming != null) {
            arming.follower.close();
        }
        super.stop();
    }

    @Override
    void begin() throws InterruptedException {
        if (predecessor != null) {
            predecessor.awaitEnd(Duration.ofSeconds(30));
            predecessor = null;
        }
    }

    @Override
    void step(boolean flush, boolean last) {
        // The clock is read first, so that nothing is trimmed which a vehicle that arms meanwhile needs.
        long nowNs = context.loop().clockNs();
        Arming.State vehicles = arming == null ? null : arming.state();
        if (vehicles != null && !inFlight && vehicles.armings() != armingsRecorded) {
            queue.trim(vehicles.armedNs() - settings.beforeNs());
            inFlight = true;
            retainedDue = true;
        }
        boolean wanted = vehicles == null || inFlight;
        if (last || nowNs >= retryNs) {
            try {
                checkFolder();
                if (wanted) {
                    writeWaiting(flush, nowNs);
                    endFlightIfOver(vehicles, flush, nowNs);
                }
            } catch (IOException | RuntimeException | LinkageError e) {
                fail(e);
                retryNs = nowNs + RETRY_NS;
            }
        }
        if (!wanted || nowNs < retryNs) {
            hold(wanted, last, nowNs);
        }
    }

    private void hold(boolean wanted, boolean last, long nowNs) {
        if (last || nowNs - sealedNs >= HOLD_PERIOD_NS) {
            sealedNs = nowNs;
            queue.seal();
        }
        if (wanted) {
            missed.writeFailed.addAndGet(queue.trim(Long.MIN_VALUE));
        } else {
            queue.trim(last ? Long.MAX_VALUE : nowNs - settings.beforeNs());
        }
    }

    /** Finds a bad folder before the first flight, and has the files indexed that a kill left there. */
    private void checkFolder() throws IOException {
        if (folderChecked) {
            return;
        }
        Path probe = files.next(Instant.EPOCH);
        List<Path> earlier = files.list();
        Files.delete(Files.createFile(probe));
        Threads.daemon("skybridge-record-index", () -> earlier.forEach(BlackBox::repair))
                .start();
        folderChecked = true;
        recover();
    }

    private static void repair(Path file) {
        try {
            if (McapRepair.repair(file)) {
                LOG.info("{} was cut short, and has been indexed", Words.printable(file.toString()));
            }
        } catch (java.nio.file.NoSuchFileException deleted) {
            // It has made room for a newer one.
        } catch (IOException | RuntimeException e) {
            LOG.warn("{} was cut short, and stays as it is: {}", Words.printable(file.toString()), UserFiles.reason(e));
        }
    }

    private void writeWaiting(boolean flush, long nowNs) throws IOException {
        if (flush && file != null && Files.notExists(file.path)) {
            LOG.warn(
                    "{} was moved or deleted while it was written. The next file starts",
                    Words.printable(file.path.toString()));
            finishFile();
        }
        if (flush
                && file != null
                && (nowNs - openedNs >= settings.splitNs() || (arming == null && hasClockStepped()))) {
            finishFile();
        }
        if (flush) {
            queue.seal();
        }
        if (retainedDue) {
            writeRetained(nowNs);
        }
        writeAll(queue, nowNs);
        if (flush && file != null) {
            file.sync();
        }
    }

    /** A flight's file starts with what durable topics, such as the home position, said before the queue's samples. */
    private void writeRetained(long nowNs) throws IOException {
        BlockQueue retained = new BlockQueue(context.buffers(), () -> {});
        try {
            long untilNs = Math.max(queue.removedNs(), inheritedNs);
            if (untilNs != 0) {
                capture.copyRetained(retained, untilNs);
            }
            retained.seal();
            writeAll(retained, nowNs);
            retainedDue = false;
        } finally {
            retained.close();
        }
    }

    private void writeAll(BlockQueue from, long nowNs) throws IOException {
        for (BlockQueue.Block block = from.peek(); block != null; block = from.peek()) {
            if (file != null && (file.writer.bytes() >= settings.splitBytes() || !file.hasChannelsFor(block))) {
                finishFile();
            }
            RecordingFile to = file != null ? file : openFile(nowNs);
            makeRoom(to, block);
            write(to, from);
            recover();
        }
    }

    private void endFlightIfOver(Arming.@Nullable State vehicles, boolean flush, long nowNs) throws IOException {
        if (vehicles != null && flush && !vehicles.armed() && nowNs - vehicles.changedNs() >= AFTER_NS) {
            armingsRecorded = vehicles.armings();
            inFlight = false;
            finishFile();
            recover();
        }
    }

    /** A computer with no battery for its clock learns the time after it has started. Each file keeps one clock. */
    private boolean hasClockStepped() {
        return Math.abs(wallOffsetNs() - wallOffsetNs) > SECOND_NS;
    }

    private RecordingFile openFile(long nowNs) throws IOException {
        if (hasClockStepped()) {
            wallOffsetNs = wallOffsetNs();
        }
        Path path = files.next(Instant.EPOCH.plusNanos(nowNs + wallOffsetNs));
        // On a disk that another program has filled, not even the header fits until an old file has gone.
        deleteOldest(path, HEADER_ROOM_BYTES);
        openedNs = nowNs;
        roomBytes = 0;
        return open(path, RecordingFile.create(path), wallOffsetNs);
    }

    /** It asks for more at a time as the file grows, since each request reads the folder. */
    private void makeRoom(RecordingFile to, BlockQueue.Block block) throws IOException {
        // Each sample also has an entry in a message index, and noise does not compress.
        long neededBytes = block.records.limit() * 3L / 2;
        if (to.writer.bytes() + neededBytes > roomBytes) {
            long aheadBytes = Math.max(LEAST_ROOM_BYTES, Math.min(to.writer.bytes() / 8, MOST_ROOM_BYTES));
            long wantedBytes = Math.max(neededBytes, Math.min(aheadBytes, settings.keepBytes() / 16));
            deleteOldest(to.path, wantedBytes + to.writer.summaryBytes());
            roomBytes = to.writer.bytes() + wantedBytes;
        }
    }

    private void deleteOldest(Path current, long wantedBytes) throws IOException {
        for (Path deleted : files.makeRoom(current, wantedBytes, settings.keepBytes())) {
            LOG.info("Deleted the oldest recording, {}", Words.printable(deleted.toString()));
        }
    }

    private RecordingInfo.State restingState() {
        return arming == null || inFlight ? RecordingInfo.State.RECORDING : RecordingInfo.State.WAITING;
    }

    private void recover() {
        if (!problem.isEmpty()) {
            LOG.info("The black box can write to {} again", Words.printable(folder()));
            problem = "";
        }
        state = restingState();
    }

    /** Closes the file, so that the next attempt may delete it to make room. One with no sample is deleted now. */
    private void fail(Throwable cause) {
        String reason = "cannot write: " + UserFiles.reason(cause);
        if (problem.isEmpty()) {
            LOG.warn("The black box in {} {}. It keeps trying", Words.printable(folder()), Words.printable(reason));
        }
        problem = reason;
        state = RecordingInfo.State.FAILED;
        RecordingFile failed = file;
        try {
            if (failed != null && failed.writer.messages() == 0) {
                file = null;
                failed.writer.close();
                Files.delete(failed.path);
            }
            finishFile();
        } catch (IOException again) {
            // It is indexed at the next start.
        }
    }

    @Override
    void end() {
        try (files) {
            finishFile();
        } catch (IOException e) {
            fail(e);
        }
    }
}
