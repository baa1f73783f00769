package org.skybridge.link.output;

import static org.skybridge.link.output.SendQueue.NEVER;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkScope;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection's output: paced, gathered into one write a turn, and taken back when the line stops. */
public final class ConnectionOutput {
    public static final long STUCK_NS = 5_000_000_000L;

    private static final Logger LOG = LoggerFactory.getLogger(ConnectionOutput.class);
    private static final String STOPPED = "line_stopped";
    private static final int SAMPLE_BYTES = 64 << 10;
    private static final int LEAST_DEVICE_WINDOW = 256;

    /** More than two segments, which a TCP peer acknowledges at once. */
    private static final int LEAST_SOCKET_WINDOW = 4096;

    /** TCP sends a lost segment again after 200 ms, and one loss must not cost the connection. */
    private static final long RETRANSMISSION_NS = 250_000_000;

    private static final long SHORTEST_POLL_NS = 1_000_000;
    private static final long LONGEST_POLL_NS = 20_000_000;
    private static final long FINDING_NS = 60_000_000_000L;

    public final LinePacer pacer;

    private final IntConsumer onQueued;
    private final LinkScope link;
    private final Loop loop;
    private final String address;
    private final StreamChannels channels;
    private final Runnable onBlockedChange;
    private final Consumer<String> onEnd;

    private final Task flush;
    private final Task expiry;
    private final SendQueue queue;
    private final SendWindow window;
    private final Counter queueFull;
    private final Task clearFinding;

    /** Since when the channel has refused bytes without taking any. */
    private long blockedNs = NEVER;

    private long stuckNs = STUCK_NS;
    private boolean watchesKernel;
    private boolean hangingUp;
    private boolean closed;

    public ConnectionOutput(
            LinkScope link,
            Buffers buffers,
            IntConsumer onQueued,
            String address,
            StreamChannels channels,
            Runnable onBlockedChange,
            Consumer<String> onEnd) {
        this.link = link;
        this.onQueued = onQueued;
        this.address = address;
        this.channels = channels;
        this.onBlockedChange = onBlockedChange;
        this.onEnd = onEnd;

        loop = link.loop;
        pacer = new LinePacer(link);
        flush = link.task("output", this::flush);
        expiry = link.task("output", this::onExpiry);
        clearFinding = link.task("output", () -> link.health.clear(STOPPED, address));
        queue = new SendQueue(buffers);
        window = new SendWindow(queue, channels.isDevice() ? LEAST_DEVICE_WINDOW : LEAST_SOCKET_WINDOW);
        queueFull = link.health.drops("send_queue_full");
        if (channels.isDevice()) {
            watchKernel();
        }
    }

    /** A socket is watched from its first sample that can expire, so other links never load the native library. */
    private void watchKernel() {
        watchesKernel = true;
        link.offLoop(
                "output",
                () -> Optional.ofNullable(link.services.host.kernelQueue(channels.selectable(), channels.terminal())),
                found -> found.filter(unused -> !closed).ifPresent(kernel -> window.watch(kernel, loop.nowNs())),
                fault -> {
                    if (!closed) {
                        link.health.raise(
                                "queue_unseen",
                                link.name(),
                                "old commands cannot be taken back from the kernel: " + UserFiles.reason(fault),
                                "This needs Linux, and a jna.tmpdir that allows writing and execution.");
                    }
                });
    }

    public void allowStall(long nanos) {
        stuckNs = Math.max(STUCK_NS, nanos);
    }

    /** Whether to call {@link #flush} when the channel takes bytes again. */
    public boolean awaitsChannel() {
        return blockedNs != NEVER && !window.isOverdue();
    }

    private boolean isStopped() {
        return stoppedNs() != NEVER;
    }

    private long stoppedNs() {
        return window.isOverdue() ? window.stoppedNs() : blockedNs;
    }

    public boolean isHangingUp() {
        return hangingUp;
    }

    public int room() {
        if (closed || hangingUp || isStopped()) {
            return 0;
        }
        window.checkIfDue(loop.nowNs());
        int room = Math.min(window.room(), Math.max(0, SAMPLE_BYTES - queue.waitingBytes()));
        if (window.isOverdue()) {
            flush.soon();
        }
        return Math.min(pacer.room(), room);
    }

    /** With no codec, or no room, the frame is counted as dropped. */
    public boolean send(
            @Nullable FrameCodec codec,
            ByteBuffer frame,
            int station,
            long expiresNs,
            @Nullable DropReport report,
            int samples) {
        int before = queue.waitingBytes();
        boolean fits = false;
        if (codec != null) {
            do {
                fits = codec.encode(frame, station, queue.buffer());
            } while (!fits && queue.grow());
        }
        if (!fits) {
            queueFull.increment();
            return false;
        }
        link.health.framesOut++;
        queued(queue.waitingBytes() - before, expiresNs, report, samples);
        if (expiresNs != NEVER) {
            expiry.by(expiresNs);
            if (!watchesKernel) {
                watchKernel();
            }
        }
        return true;
    }

    public void sendRaw(ByteBuffer bytes) {
        int count = bytes.remaining();
        while (queue.buffer().remaining() < count) {
            if (!queue.grow()) {
                queueFull.increment();
                return;
            }
        }
        queue.buffer().put(bytes.duplicate());
        queued(count, NEVER, null, 0);
    }

    /** Ends the connection after one more write. */
    public void hangUp() {
        hangingUp = true;
        flush.soon();
    }

    private void queued(int bytes, long expiresNs, @Nullable DropReport report, int samples) {
        queue.added(bytes, expiresNs, report, samples);
        pacer.spend(bytes);
        onQueued.accept(bytes);
        if (!isStopped()) {
            flush.soon();
        }
    }

    public void flush() {
        long nowNs = loop.nowNs();
        boolean awaited = awaitsChannel();
        if (queue.waitingBytes() == 0) {
            window.check(nowNs);
        } else {
            window.checkIfDue(nowNs);
        }
        queue.dropWaiting(nowNs, channels.isDevice(), isStopped() ? DropReason.LINE_STOPPED : DropReason.TOO_OLD);
        try {
            if (!window.isOverdue()) {
                write(nowNs);
            }
        } catch (IOException e) {
            onEnd.accept(UserFiles.reason(e));
            return;
        }
        if (hangingUp) {
            onEnd.accept("hung up");
            return;
        }
        if (awaited != awaitsChannel()) {
            onBlockedChange.run();
        }
        if (isStopped()) {
            onStopped(nowNs, nowNs - stoppedNs());
        } else if (window.room() == 0) {
            flush.at(nowNs + SHORTEST_POLL_NS);
        } else {
            flush.cancel();
            link.resume();
        }
    }

    private void write(long nowNs) throws IOException {
        int written = queue.write(channels.bytes(), pacer.freeAtNs() + window.healthyDelayNs());
        link.health.bytesOut += written;
        window.onWrite(nowNs);
        if (queue.waitingBytes() == 0 && channels.isFlushed()) {
            blockedNs = NEVER;
        } else if (blockedNs == NEVER || written > 0) {
            blockedNs = nowNs;
        }
    }

    /** No event says that the kernel's queue has moved, so a stopped line is polled. */
    private void onStopped(long nowNs, long forNs) {
        flush.at(nowNs + Math.max(SHORTEST_POLL_NS, Math.min(forNs / 4, LONGEST_POLL_NS)));
        boolean holdsOldSample = queue.writtenExpiresNs() <= nowNs;
        if (channels.isDevice()) {
            if (holdsOldSample) {
                window.discard();
                queue.giveUpWritten(DropReason.LINE_STOPPED);
                raiseStopped("Samples that its driver or adapter could not drop arrive late.");
            }
            if (forNs >= STUCK_NS) {
                dropAllWaiting(DropReason.LINE_STOPPED);
            }
        } else if (forNs >= stuckNs) {
            link.health.drops("stuck_peer").increment();
            link.health.raise(
                    "stuck_peer",
                    address,
                    address + " took nothing for " + stuckNs / 1_000_000_000 + " s and was disconnected",
                    "Check the network, and see why that program stopped reading; it can connect again.");
            onEnd.accept("it stopped reading");
        } else if (holdsOldSample && forNs >= RETRANSMISSION_NS) {
            if (link.protocol.has(ProtocolInfo.Trait.PEERS_RECONNECT)) {
                LOG.warn("{}: reset the connection with {}, which held samples past max_age", link.name(), address);
                onEnd.accept("it held samples past max_age");
            } else {
                raiseStopped("Samples that TCP had taken arrive late; over UDP they would not.");
            }
        }
    }

    private void raiseStopped(String consequence) {
        link.health.raise(
                STOPPED,
                address,
                "the line to " + address + " took no bytes for longer than max_age. " + consequence,
                DropReason.LINE_STOPPED.remedy());

        clearFinding.at(loop.nowNs() + FINDING_NS);
    }

    /** Finds a line that stopped after the last write. On a healthy line it runs once for each max_age. */
    private void onExpiry() {
        flush();
        long nextNs = Math.min(queue.waitingExpiresNs(), queue.writtenExpiresNs());
        if (!closed && nextNs != NEVER) {
            expiry.at(nextNs > loop.nowNs() ? nextNs : loop.nowNs() + LONGEST_POLL_NS);
        }
    }

    private void dropAllWaiting(DropReason reason) {
        queue.dropWaiting(NEVER - 1, true, reason);
        link.health.drops("unsent_bytes").add(queue.waitingBytes());
        queue.dropWaiting(NEVER, true, reason);
    }

    /** Writes what the channel takes at once, and counts the rest. A stopped line gives up what the kernel has too. */
    public void close() {
        closed = true;
        long nowNs = loop.nowNs();
        window.checkIfDue(nowNs);
        try {
            if (!isStopped()) {
                queue.dropWaiting(nowNs, false, DropReason.TOO_OLD);
                if (queue.waitingBytes() > 0) {
                    write(nowNs);
                }
            }
        } catch (IOException e) {
            // What is left is counted below.
        }
        if (isStopped()) {
            window.discard();
            channels.discardOnClose();
            queue.giveUpWritten(DropReason.LINE_STOPPED);
        }
        dropAllWaiting(DropReason.LINE_STOPPED);
        link.health.clear(STOPPED, address);
        clearFinding.close();
        flush.close();
        expiry.close();
        pacer.close();
        queue.close();
    }
}
