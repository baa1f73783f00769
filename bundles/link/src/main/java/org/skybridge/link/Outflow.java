package org.skybridge.link;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.FrameCodec;

/** What a {@link Connection} has yet to write: paced, gathered into one write a turn, and given up when it is stuck. */
final class Outflow {
    static final long STUCK_NS = 5_000_000_000L;

    private static final long STALE_NS = 500_000_000;
    private static final int SAMPLE_BYTES = 64 << 10;

    private final Wire wire;
    private final Link link;
    private final String address;
    private final Conduit conduit;
    private final Runnable onBlockedChange;
    private final Consumer<String> onEnd;
    private final Pacer pacer;
    private final Task flush;
    private final GrowingBuffer out;
    private final Counter queueFull;
    private long blockedNs;
    private boolean hangingUp;

    Outflow(Wire wire, String address, Conduit conduit, Runnable onBlockedChange, Consumer<String> onEnd) {
        this.wire = wire;
        this.address = address;
        this.conduit = conduit;
        this.onBlockedChange = onBlockedChange;
        this.onEnd = onEnd;
        link = wire.link;
        Loop loop = link.shop.loop;
        pacer = new Pacer(loop, link.name(), link::resume);
        flush = loop.task(link.name() + " output", this::flush);
        out = new GrowingBuffer(wire.buffers);
        queueFull = link.health.drops("send_queue_full");
    }

    void followPace() {
        pacer.rate(wire.bytesPerSecond());
    }

    boolean isBlocked() {
        return blockedNs != 0;
    }

    boolean isHangingUp() {
        return hangingUp;
    }

    int room() {
        if (isBlocked() || hangingUp) {
            return 0;
        }
        return Math.min(pacer.room(), Math.max(0, SAMPLE_BYTES - out.buffer().position()));
    }

    /** With no codec, or no room, the frame is counted as dropped. */
    boolean send(@Nullable FrameCodec codec, ByteBuffer frame, int farAddress) {
        int before = out.buffer().position();
        boolean fits = false;
        if (codec != null) {
            do {
                fits = codec.encode(frame, farAddress, out.buffer());
            } while (!fits && out.grow());
        }
        if (!fits) {
            queueFull.increment();
            return false;
        }
        link.health.framesOut++;
        queued(out.buffer().position() - before);
        return true;
    }

    void sendRaw(ByteBuffer bytes) {
        int count = bytes.remaining();
        if (out.buffer().remaining() >= count || (out.grow() && out.buffer().remaining() >= count)) {
            ByteBuffer queue = out.buffer();
            queue.put(queue.position(), bytes, bytes.position(), count).position(queue.position() + count);
            queued(count);
        }
    }

    /** Ends the connection after one more write. */
    void hangUp() {
        hangingUp = true;
        flush.soon();
    }

    private void queued(int bytes) {
        pacer.spend(bytes);
        wire.line.wrote(bytes);
        if (!isBlocked()) {
            flush.soon();
        }
    }

    void flush() {
        long nowNs = link.shop.loop.nowNs();
        if (isBlocked() && nowNs - blockedNs >= STALE_NS && conduit.isDevice()) {
            // These would be old commands by the time that they left, and a serial framing survives the cut.
            discard();
        }
        int written;
        try {
            written = write();
        } catch (IOException e) {
            onEnd.accept(Workshop.describe(e));
            return;
        }
        if (hangingUp) {
            onEnd.accept("hung up");
        } else if (out.buffer().position() == 0 && conduit.isFlushed()) {
            if (isBlocked()) {
                blockedNs = 0;
                flush.cancel();
                onBlockedChange.run();
            }
            link.resume();
        } else if (!isBlocked() || (written > 0 && !conduit.isDevice())) {
            blockedNs = nowNs;
            flush.at(nowNs + (conduit.isDevice() ? STALE_NS : STUCK_NS));
            onBlockedChange.run();
        } else if (nowNs - blockedNs >= STUCK_NS) {
            link.health.drops("stuck_peer").increment();
            link.health.raise(
                    "stuck_peer",
                    address,
                    address + " read nothing for 5 s and was disconnected",
                    "See why that program stopped reading; it can connect again.");
            onEnd.accept("it stopped reading");
        }
    }

    private void discard() {
        link.health.drops("unsent_bytes").add(out.buffer().position());
        out.buffer().clear();
    }

    private int write() throws IOException {
        ByteBuffer queue = out.buffer().flip();
        try {
            int written = conduit.bytes().write(queue);
            link.health.bytesOut += written;
            return written;
        } finally {
            queue.compact();
        }
    }

    /** Writes what the channel takes at once, and counts the rest. */
    void close() {
        try {
            if (out.buffer().position() > 0 && !isBlocked()) {
                write();
            }
        } catch (IOException e) {
            // What is left is counted below.
        }
        discard();
        flush.close();
        pacer.close();
        out.close();
    }
}
