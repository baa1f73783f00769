package org.skybridge.record;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.record.mcap.McapWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops recordings, one at a time. Its monitor is never held across I/O. Any thread but the loop's. */
final class Recorder {
    private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);

    private final Buffers buffers;
    private final Loop loop;
    private final GatewayView gateway;
    private @Nullable Registry registry;
    private volatile @Nullable Recording latest;

    Recorder(Buffers buffers, Loop loop, GatewayView gateway) {
        this.buffers = buffers;
        this.loop = loop;
        this.gateway = gateway;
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
    RecordingStatus start(Path file, List<TopicPattern> patterns) {
        refuseIfRecording();
        try {
            FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            try {
                return start(file, channel, patterns);
            } catch (IOException | RuntimeException e) {
                channel.close();
                Files.delete(file);
                throw e;
            }
        } catch (IOException e) {
            throw new RefusedException(Words.printable("cannot record to " + file + ": " + UserFiles.reason(e)), e);
        }
    }

    RecordingStatus start(Path file, SeekableByteChannel channel, List<TopicPattern> patterns) throws IOException {
        // On Unix it has no name from the moment that it is open, so a kill leaves nothing behind.
        FileChannel scratch = FileChannel.open(
                Files.createTempFile(file.toAbsolutePath().getParent(), ".skybridge-index", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        McapWriter writer = new McapWriter(channel, scratch);
        try {
            writer.header();
            return begin(new Recording(file, writer, patterns, buffers, loop, gateway));
        } catch (IOException | RuntimeException e) {
            writer.close();
            throw e;
        }
    }

    /** Waits for the file to be finished, though not for ever on a stuck disk. */
    RecordingStatus stop(Duration timeout) throws InterruptedException {
        Recording recording;
        synchronized (this) {
            recording = latest;
            if (recording == null) {
                return RecordingStatus.IDLE;
            }
            recording.stop();
        }
        recording.awaitEnd(timeout);
        return recording.status();
    }

    RecordingStatus status() {
        Recording recording = latest;
        return recording == null ? RecordingStatus.IDLE : recording.status();
    }

    private synchronized RecordingStatus begin(Recording recording) {
        refuseIfRecording();
        latest = recording;
        recording.start();
        recording.attach(registry);
        LOG.info("Recording to {}", recording.status().file());
        return recording.status();
    }

    private void attach(@Nullable Registry next) {
        registry = next;
        if (latest != null) {
            latest.attach(next);
        }
    }

    private void refuseIfRecording() {
        Recording recording = latest;
        if (recording != null && !recording.ended()) {
            throw new RefusedException(Words.printable(
                    "already recording to " + recording.status().file() + "; 'sky:record stop' ends that"));
        }
    }
}
