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
import org.skybridge.api.Threads;
import org.skybridge.api.UserFiles;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One file being written, by a thread of its own. One thread at a time calls {@link #use} and {@link #stop}. */
final class Recording {
    private static final Logger LOG = LoggerFactory.getLogger(Recording.class);
    private static final long FLUSH_PERIOD_NS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Path file;
    private final McapWriter writer;
    private final Losses losses = new Losses();
    private final Thread thread = Threads.daemon("skybridge-record", this::run);
    private final Spool spool;
    private final Scribe scribe;
    private final Tracks tracks = new Tracks();
    private final TopicFollower follower;
    private final AtomicBoolean refusalLogged = new AtomicBoolean();
    private final long startNs;
    private final long startWallNs;
    private volatile Status.State state = Status.State.RECORDING;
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
            Surroundings gateway) {
        this.file = file;
        this.writer = writer;
        startNs = loop.clockNs();
        startWallNs = loop.wallNs(startNs);
        spool = new Spool(buffers, () -> LockSupport.unpark(thread));
        scribe = new Scribe(writer, tracks, gateway);
        follower = new TopicFollower("sky:record", TopicFollower.matching(patterns), new Intake());
    }

    void start() {
        thread.start();
    }

    /** Moves to another registry, or with null waits for one. */
    void use(@Nullable Registry registry) {
        follower.attach(registry);
    }

    /** Takes no more samples, and has the file finished. */
    void stop() {
        follower.close();
        stopping = true;
        LockSupport.unpark(thread);
    }

    void awaitEnd(Duration patience) throws InterruptedException {
        thread.join(patience.toMillis());
    }

    boolean ended() {
        return state != Status.State.RECORDING;
    }

    Status status() {
        Status.State now = state;
        return new Status(
                now == Status.State.RECORDING && stopping ? Status.State.STOPPING : now,
                file.toString(),
                problem,
                follower.size(),
                samples,
                bytes,
                losses.counts(),
                scribe.undefined());
    }

    private void run() {
        try (writer) {
            try {
                writeUntilStopped();
            } catch (IOException | RuntimeException e) {
                fail(e);
            } finally {
                stop();
                spool.close();
                losses.writeFailed.set(spool.accepted() - writer.messages());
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
            state = problem.isEmpty() ? Status.State.STOPPED : Status.State.FAILED;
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
                spool.seal();
            }
            for (ByteBuffer block = spool.poll(); block != null; block = spool.poll()) {
                try {
                    scribe.write(block);
                } finally {
                    spool.recycle(block);
                }
                samples = writer.messages();
                bytes = writer.bytes();
            }
            if (due && syncedBytes != writer.bytes()) {
                writer.sync();
                syncedBytes = writer.bytes();
            }
        }
        scribe.markCommands();
    }

    private void fail(Exception cause) {
        if (problem.isEmpty()) {
            problem = "cannot write: " + UserFiles.reason(cause);
            LOG.warn("Recording to {} has stopped; {}. What was written can be read", file, problem);
        }
    }

    /** Copies each sample to the spool on its publisher's thread, so that no cursor waits for the disk. */
    private final class Intake implements TopicFollower.Listener {
        @Override
        public TopicFollower.Receiver onTopic(TopicId id, TopicSpec spec) {
            int channel = tracks.cdrChannel(new Tracks.Track(id, spec.type(), spec.qos()));
            return (sample, missed) -> {
                if (missed > 0) {
                    losses.overrun.addAndGet(missed);
                }
                // A retained sample is older than the recording, and is dated to its start.
                long wallNs = startWallNs + Math.max(0, sample.receivedNs() - startNs);
                if (channel == Tracks.NONE) {
                    losses.tooManyTopics.incrementAndGet();
                } else if (!spool.add(Tracks.channel(channel, sample.encoding()), wallNs, sample)) {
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
