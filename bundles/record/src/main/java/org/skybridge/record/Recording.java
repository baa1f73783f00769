package org.skybridge.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.internal.support.Threads;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.record.mcap.ChunkQueue;
import org.skybridge.record.mcap.McapWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One file being written, by a thread of its own. One thread at a time calls {@link #attach} and {@link #stop}. */
final class Recording {
    private static final Logger LOG = LoggerFactory.getLogger(Recording.class);
    private static final long FLUSH_PERIOD_NS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Path file;
    private final McapWriter writer;
    private final MissedSamples losses = new MissedSamples();
    private final Thread thread = Threads.daemon("skybridge-record", this::run);
    private final ChunkQueue chunks;
    private final ChunkWriter chunkWriter;
    private final ChannelTable channels = new ChannelTable();
    private final TopicFollower follower;
    private final AtomicBoolean refusalLogged = new AtomicBoolean();
    private final long startNs;
    private final long startWallNs;
    private volatile RecordingStatus.State state = RecordingStatus.State.RECORDING;
    private volatile boolean stopping;
    private volatile String problem = "";
    private volatile long samples;
    private volatile long bytes;

    /** Owns the writer, whose header has been written. */
    Recording(
            Path file,
            McapWriter writer,
            List<TopicPattern> patterns,
            Buffers buffers,
            Loop loop,
            GatewayView gateway) {
        this.file = file;
        this.writer = writer;
        startNs = loop.clockNs();
        startWallNs = loop.wallNs(startNs);
        chunks = new ChunkQueue(buffers, () -> LockSupport.unpark(thread));
        chunkWriter = new ChunkWriter(writer, channels, gateway);
        follower = new TopicFollower("sky:record", TopicFollower.matching(patterns), new SampleCopier());
    }

    void start() {
        thread.start();
    }

    /** Moves to another registry, or with null waits for one. */
    void attach(@Nullable Registry registry) {
        follower.attach(registry);
    }

    /** Takes no more samples, and has the file finished. */
    void stop() {
        follower.close();
        stopping = true;
        LockSupport.unpark(thread);
    }

    void awaitEnd(Duration timeout) throws InterruptedException {
        thread.join(timeout.toMillis());
    }

    boolean ended() {
        return state != RecordingStatus.State.RECORDING;
    }

    RecordingStatus status() {
        RecordingStatus.State now = state;
        return new RecordingStatus(
                now == RecordingStatus.State.RECORDING && stopping ? RecordingStatus.State.STOPPING : now,
                file.toString(),
                problem,
                follower.size(),
                samples,
                bytes,
                losses.counts(),
                chunkWriter.undefined());
    }

    private void run() {
        try (writer) {
            try {
                writeUntilStopped();
            } catch (IOException | RuntimeException e) {
                fail(e);
            } finally {
                stop();
                chunks.close();
                losses.writeFailed.set(chunks.accepted() - writer.messages());
            }
            try {
                Map<String, String> missed = new HashMap<>();
                losses.counts().forEach((reason, count) -> missed.put(reason, count.toString()));
                writer.metadata("skybridge.missed", missed);
            } finally {
                writer.finish();
            }
        } catch (IOException e) {
            fail(e);
        } finally {
            samples = writer.messages();
            bytes = writer.bytes();
            state = problem.isEmpty() ? RecordingStatus.State.STOPPED : RecordingStatus.State.FAILED;
        }
        LOG.info("Recording {}", status().text());
    }

    private void writeUntilStopped() throws IOException {
        long flushDueNs = System.nanoTime() + FLUSH_PERIOD_NS;
        long syncedBytes = 0;
        boolean last = false;
        while (!last) {
            LockSupport.parkNanos(this, stopping ? 0 : flushDueNs - System.nanoTime());
            last = stopping;
            boolean due = last || System.nanoTime() - flushDueNs >= 0;
            if (due) {
                flushDueNs = System.nanoTime() + FLUSH_PERIOD_NS;
                chunks.seal();
            }
            for (ByteBuffer block = chunks.poll(); block != null; block = chunks.poll()) {
                try {
                    chunkWriter.write(block);
                } finally {
                    chunks.recycle(block);
                }
                samples = writer.messages();
                bytes = writer.bytes();
            }
            if (due && syncedBytes != writer.bytes()) {
                writer.sync();
                syncedBytes = writer.bytes();
            }
        }
        chunkWriter.markCommands();
    }

    private void fail(Exception cause) {
        if (problem.isEmpty()) {
            problem = "cannot write: " + UserFiles.reason(cause);
            LOG.warn("Recording to {} has stopped; {}. What was written can be read", file, problem);
        }
    }

    /** Copies each sample to the queue on its publisher's thread, so that no cursor waits for the disk. */
    private final class SampleCopier implements TopicFollower.Listener {
        @Override
        public TopicFollower.Receiver onTopic(TopicId id, TopicSpec spec) {
            int channel = channels.cdrChannel(new ChannelTable.Track(id, spec.type(), spec.qos()));
            return (sample, missed) -> {
                if (missed > 0) {
                    losses.overrun.addAndGet(missed);
                }
                // A retained sample is older than the recording, and is dated to its start.
                long wallNs = startWallNs + Math.max(0, sample.receivedNs() - startNs);
                if (channel == ChannelTable.NONE) {
                    losses.tooManyTopics.incrementAndGet();
                } else if (!chunks.add(ChannelTable.channel(channel, sample.encoding()), wallNs, sample)) {
                    losses.queueFull.incrementAndGet();
                }
            };
        }

        @Override
        public void onRefused(TopicId id, String reason) {
            if (!refusalLogged.getAndSet(true)) {
                LOG.warn("{} is not recorded, and more topics may follow: {}", id.name(), reason);
            }
        }
    }
}
