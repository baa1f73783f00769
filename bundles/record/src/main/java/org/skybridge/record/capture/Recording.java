package org.skybridge.record.capture;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.core.RecordingInfo;
import org.skybridge.internal.support.Threads;
import org.skybridge.record.mcap.McapWriter;

/**
 * Samples on their way to files, with a thread of their own that writes them. A subclass says which file takes them, and
 * when. One thread at a time calls {@link #attach} and {@link #stop}.
 */
public abstract class Recording {
    private static final long FLUSH_PERIOD_NS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The parts of the gateway that a recording works with. */
    public record Context(Loop loop, Buffers buffers, GatewayView gateway) {}

    final Context context;
    final MissedSamples missed = new MissedSamples();
    final BlockQueue queue;
    final TopicCapture capture;
    volatile RecordingInfo.State state = RecordingInfo.State.RECORDING;
    volatile String problem = "";
    volatile boolean stopping;

    /** The file that is being written. Only the recording's thread uses it. */
    @Nullable
    RecordingFile file;

    private final Thread thread = Threads.daemon("skybridge-record", this::run);
    private final Set<String> undefined = ConcurrentHashMap.newKeySet();
    private Map<String, Long> missedInEarlierFiles = Map.of();
    private long bytesOfEarlierFiles;
    private volatile String path = "";
    private volatile long samples;
    private volatile long bytes;
    private volatile boolean ended;

    Recording(Context context, Selection selection, @Nullable Place place) {
        this.context = context;
        queue = new BlockQueue(context.buffers(), () -> LockSupport.unpark(thread));
        capture = new TopicCapture(context, selection, queue, missed, place);
    }

    /** Runs first, on the recording's thread. */
    void begin() throws InterruptedException {}

    /**
     * Writes what waits. It runs for each full block, and twice a second with {@code flush}, when the open block is due
     * too. The last call is a flush.
     */
    abstract void step(boolean flush, boolean last);

    /** Runs last, when the queue has been closed. */
    abstract void end();

    /** The black box's folder, or empty. */
    abstract String folder();

    public final void start() {
        thread.start();
    }

    /** Moves to another registry, or with null waits for one. */
    public void attach(@Nullable Registry registry) {
        capture.attach(registry);
    }

    /** Takes no more samples, and has the file finished. */
    public void stop() {
        capture.close();
        stopping = true;
        LockSupport.unpark(thread);
    }

    public final void awaitEnd(Duration timeout) throws InterruptedException {
        thread.join(timeout.toMillis());
    }

    public final boolean hasEnded() {
        return ended;
    }

    public final RecordingInfo info() {
        RecordingInfo.State now = ended
                ? (problem.isEmpty() ? RecordingInfo.State.STOPPED : RecordingInfo.State.FAILED)
                : stopping ? RecordingInfo.State.STOPPING : state;
        return new RecordingInfo(
                now,
                path,
                folder(),
                problem,
                capture.topics(),
                samples,
                bytes,
                missed.counts(),
                undefined.stream().sorted().toList(),
                capture.unmatched());
    }

    /** The wall clock less the loop's, now. */
    final long wallOffsetNs() {
        long nowNs = context.loop().clockNs();
        return context.loop().wallNs(nowNs) - nowNs;
    }

    final RecordingFile open(Path at, McapWriter writer, long wallOffsetNs) {
        path = at.toString();
        file = new RecordingFile(at, writer, wallOffsetNs, context.gateway(), undefined);
        return file;
    }

    /** Writes a queue's oldest block and removes it. What does not reach the file is counted. */
    final void write(RecordingFile to, BlockQueue from) throws IOException {
        long before = to.writer.messages();
        AtomicLong reason = missed.writeFailed;
        try {
            to.write(Objects.requireNonNull(from.peek()));
            reason = missed.tooManyTopics;
        } finally {
            long written = to.writer.messages() - before;
            reason.addAndGet(from.remove() - written);
            count(to, written);
        }
    }

    /** Ends the file that is open, if one is. It gets the counts of what was missed since the file before. */
    final void finishFile() throws IOException {
        RecordingFile last = file;
        if (last == null) {
            return;
        }
        file = null;
        Map<String, Long> all = missed.counts();
        Map<String, Long> own = new HashMap<>(all);
        missedInEarlierFiles.forEach(
                (reason, count) -> own.merge(reason, count, (now, then) -> now > then ? now - then : null));
        missedInEarlierFiles = all;
        try {
            last.finish(own);
        } finally {
            count(last, 0);
            bytesOfEarlierFiles = bytes;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the recording's thread writes.
    private void count(RecordingFile current, long written) {
        bytes = bytesOfEarlierFiles + current.writer.bytes();
        samples += written;
    }

    private void run() {
        try {
            begin();
            long flushDueNs = System.nanoTime();
            for (boolean last = false; !last; ) {
                LockSupport.parkNanos(this, stopping ? 0 : flushDueNs - System.nanoTime());
                last = stopping;
                boolean flush = last || System.nanoTime() - flushDueNs >= 0;
                if (flush) {
                    flushDueNs = System.nanoTime() + FLUSH_PERIOD_NS;
                    capture.requestOffered();
                }
                step(flush, last);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            stop();
            missed.writeFailed.addAndGet(queue.close());
            end();
            ended = true;
        }
    }
}
