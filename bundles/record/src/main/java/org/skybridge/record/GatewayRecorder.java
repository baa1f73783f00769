package org.skybridge.record;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.core.Handover;
import org.skybridge.internal.core.Recorder;
import org.skybridge.internal.core.RecordingInfo;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.record.capture.BlackBox;
import org.skybridge.record.capture.BlackBoxSettings;
import org.skybridge.record.capture.ManualRecording;
import org.skybridge.record.capture.OwnFiles;
import org.skybridge.record.capture.Place;
import org.skybridge.record.capture.Recording;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the black box, and beside it one recording of {@code sky:record} at a time. Its monitor is never held across I/O.
 * Any thread but the loop's.
 */
final class GatewayRecorder implements Recorder, FindingSource {
    private static final Logger LOG = LoggerFactory.getLogger(GatewayRecorder.class);

    static final RecordingInfo IDLE =
            new RecordingInfo(RecordingInfo.State.IDLE, "", "", "", 0, 0, 0, Map.of(), List.of(), List.of());

    final Recording.Context context;
    private final Handover handover;
    private volatile @Nullable Registry registry;
    private volatile @Nullable Recording manual;
    private volatile @Nullable BlackBox blackBox;

    /** A black box that has been stopped, and may still be finishing its file. */
    private @Nullable BlackBox retired;

    GatewayRecorder(Recording.Context context, Handover handover) {
        this.handover = handover;
        this.context = context;
    }

    synchronized void bind(Registry next) {
        attach(next);
    }

    /** Detaches from a registry, unless its replacement has been bound already. */
    synchronized void unbind(Registry gone) {
        if (gone.equals(registry)) {
            attach(null);
        }
    }

    /** Refused, leaving no file behind, if it cannot start. */
    RecordingInfo start(Path file, List<TopicPattern> patterns) {
        refuseIfRecording();
        try {
            return start(ManualRecording.create(context, patterns, file));
        } catch (IOException e) {
            throw new RefusedException(Words.printable("cannot record to " + file + ": " + UserFiles.reason(e)), e);
        }
    }

    synchronized RecordingInfo start(ManualRecording recording) {
        recording.start();
        try {
            refuseIfRecording();
        } catch (RefusedException lostRace) {
            recording.stop();
            throw lostRace;
        }
        manual = recording;
        recording.attach(registry);
        LOG.info("Recording to {}", Words.printable(recording.info().file()));
        return recording.info();
    }

    /** Ends the recording of {@code sky:record}. It waits for the file to be finished, though not for ever on a stuck disk. */
    RecordingInfo stop(Duration timeout) throws InterruptedException {
        Recording recording;
        synchronized (this) {
            recording = manual;
            if (recording == null) {
                return IDLE;
            }
            recording.stop();
        }
        recording.awaitEnd(timeout);
        return recording.info();
    }

    /** With the settings that it runs on, it disturbs nothing. */
    synchronized void runBlackBox(BlackBoxSettings settings, Commands commands, OwnFiles files) {
        BlackBox old = blackBox;
        if (old != null && old.has(settings, commands) && !old.hasEnded()) {
            return;
        }
        // A recording in another folder is a new one, which starts with the retained samples.
        String folder = settings.folder().toString();
        Place place = old != null && old.folder().equals(folder) && !old.hasEnded()
                ? old.handOn()
                : Place.collect(handover, folder);
        BlackBox next = new BlackBox(context, settings, commands, files, old != null ? old : retired, place);
        retired = null;
        next.attach(registry);
        blackBox = next;
        if (old != null) {
            old.stop();
        }
        next.start();
        LOG.info(
                "The black box records to {}{}",
                Words.printable(settings.folder().toString()),
                settings.whenArmed() ? " while a vehicle is armed" : "");
    }

    synchronized void stopBlackBox() {
        BlackBox old = blackBox;
        blackBox = null;
        if (old != null) {
            old.stop();
            retired = old;
        }
    }

    /** Ends everything, and leaves the black box's place to this bundle's successor. The time holds for each of the two files. */
    void close(Duration timeout) throws InterruptedException {
        Recording last;
        synchronized (this) {
            BlackBox box = blackBox;
            if (box != null && !box.hasEnded()) {
                box.handOn().leave(handover, box.folder(), context.gateway());
            }
            stopBlackBox();
            last = retired;
        }
        stop(timeout);
        if (last != null) {
            last.awaitEnd(timeout);
        }
    }

    RecordingInfo status() {
        Recording recording = manual;
        return recording == null ? IDLE : recording.info();
    }

    @Nullable
    RecordingInfo blackBoxStatus() {
        BlackBox box = blackBox;
        return box == null ? null : box.info();
    }

    /** The names of the topics that the gateway has. */
    Set<String> topics() {
        return Stream.ofNullable(registry)
                .flatMap(known -> known.topics().stream())
                .map(node -> node.id().name())
                .collect(Collectors.toSet());
    }

    @Override
    public List<RecordingInfo> recordings() {
        return Stream.of(blackBox, manual)
                .filter(Objects::nonNull)
                .map(Recording::info)
                .toList();
    }

    @Override
    public List<Finding> findings() {
        BlackBox box = blackBox;
        return RecordingText.findings(recordings(), box != null && box.lacksArmingState(), this::topics);
    }

    private void attach(@Nullable Registry next) {
        registry = next;
        Stream.of(blackBox, manual).filter(Objects::nonNull).forEach(recording -> recording.attach(next));
    }

    private void refuseIfRecording() {
        Recording recording = manual;
        if (recording != null && !recording.hasEnded()) {
            throw new RefusedException(Words.printable(
                    "already recording to " + recording.info().file() + "; 'sky:record stop' ends that"));
        }
    }
}
