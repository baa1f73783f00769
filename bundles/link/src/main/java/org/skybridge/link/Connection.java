package org.skybridge.link;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Medium;

/** A stream of bytes, framed. It keeps the bytes of an unfinished frame, so that a new decoder can read them again. */
final class Connection extends Lane implements Watch.Handler, FrameHandler {
    private static final int FIRST_BYTES = 8 << 10;
    private static final int MAX_BYTES = 256 << 10;
    private static final int SAMPLE_BYTES = 64 << 10;
    private static final int READS_PER_TURN = 16;

    /** A read that gives less than this has emptied the channel; a terminal gives 4 kB at most. */
    private static final int FULL_READ = 2048;

    private static final long STALE_OUTPUT_NS = 500_000_000;
    private static final long STUCK_NS = 5_000_000_000L;

    private final Link link;
    private final String address;
    private final Conduit conduit;
    private final Consumer<String> onEnd;
    private final Arrival arrival;
    private final Pacer pacer;
    private final Watch watch;
    private final Task flush;
    private final Task readOn;
    private final GrowingBuffer in;
    private final GrowingBuffer out;
    private final Map<Fault, Counter> faults = new EnumMap<>(Fault.class);
    private final Counter sendQueueFull;
    private @Nullable Framing framing;
    private @Nullable FrameCodec codec;
    private int farAddress = FrameCodec.NO_ADDRESS;
    private long receivedNs;
    private long blockedNs;
    private boolean awaitsAcknowledgements;
    private boolean greeting;
    private boolean hangingUp;
    private boolean reading;
    private boolean closed;

    /** {@code onEnd} is given the reason when the far end or a fault ends it, and is to close it. */
    Connection(Wire wire, String address, Conduit conduit, Consumer<String> onEnd) throws IOException {
        super(wire);
        link = wire.link;
        this.address = address;
        this.conduit = conduit;
        this.onEnd = onEnd;
        Loop loop = link.shop.loop;

        arrival = new Arrival(loop);
        pacer = new Pacer(loop, link.name(), link::resume);
        readOn = loop.task(link.name() + " input", () -> read(READS_PER_TURN));
        flush = loop.task(link.name() + " output", this::flush);
        in = new GrowingBuffer(wire.buffers, FIRST_BYTES, MAX_BYTES);
        out = new GrowingBuffer(wire.buffers, FIRST_BYTES, MAX_BYTES);
        for (Fault fault : Fault.values()) {
            faults.put(
                    fault,
                    link.health.drops(
                            fault == Fault.NOISE ? "noise_bytes" : fault.name().toLowerCase(Locale.ROOT)));
        }
        sendQueueFull = link.health.drops("send_queue_full");
        watch = loop.watch(link.name() + " input", conduit.selectable(), this);
        try {
            reconfigure();
        } catch (RuntimeException | LinkageError fault) {
            close();
            throw new IOException("the framing failed: " + fault, fault);
        }
    }

    /** Takes up the wire's pace and framing. Without the framing, input stays in the kernel. */
    void reconfigure() {
        pacer.rate(wire.bytesPerSecond());
        Framing next = link.shop.providers.framing(wire.address.framing());
        if (next != framing) {
            framing = next;
            codec = next == null ? null : next.newCodec(link.dials(), this);
            if (codec != null) {
                decode(codec, 0, in.buffer().position());
                greetIfDue();
            }
        }
        if (codec == null) {
            arrival.pause();
        }
        watch.interest(codec != null, blockedNs != 0);
    }

    /** A session may start here. */
    void greet() {
        greeting = true;
        greetIfDue();
    }

    private void greetIfDue() {
        if (greeting && codec != null) {
            greeting = false;
            codec.greet();
        }
    }

    @Override
    public void onReady(boolean readable, boolean writable) {
        if (writable) {
            flush();
        }
        if (readable) {
            read(READS_PER_TURN);
        }
    }

    void read(int reads) {
        if (reading) {
            return;
        }
        reading = true;
        try {
            for (int left = reads; left > 0; left--) {
                if (closed || codec == null || !readOnce(codec)) {
                    return;
                }
            }
            if (conduit.buffers()) {
                // It may hold bytes that the selector knows nothing of.
                readOn.at(0);
            }
        } catch (IOException e) {
            onEnd.accept(Workshop.describe(e));
        } finally {
            reading = false;
        }
    }

    /** Returns whether more may be waiting. */
    private boolean readOnce(FrameCodec decoder) throws IOException {
        if (in.buffer().remaining() < FULL_READ && !in.grow()) {
            throw new IOException("no buffer for a frame of over " + in.buffer().position() + " bytes");
        }
        ByteBuffer bytes = in.buffer();
        int start = bytes.position();
        int count = conduit.bytes().read(bytes);
        if (count < 0) {
            throw new IOException(conduit.isDevice() ? "the port is gone" : "closed by the other side");
        }
        receivedNs = arrival.stamp();
        boolean more = conduit.buffers() ? count > 0 : count >= FULL_READ;
        if (!more) {
            arrival.drained();
        }
        link.health.bytesIn += count;
        wire.line.read(bytes, start, count);
        decode(decoder, start, count);
        // eProsima's client writes each length apart, and Nagle's algorithm holds the rest until that is acknowledged.
        awaitsAcknowledgements |= start == 0 && count == Short.BYTES;
        if (awaitsAcknowledgements && !more) {
            conduit.acknowledge();
        }
        return more;
    }

    private void decode(FrameCodec decoder, int start, int count) {
        ByteBuffer bytes = in.buffer();
        int kept = 0;
        try {
            decoder.decode(bytes, start, count);
            kept = Math.min(decoder.pending(), start + count);
        } catch (RuntimeException | LinkageError fault) {
            // The decoder stopped half-way, so nothing is known of where the next frame starts.
            onEnd.accept("a fault while reading a frame: " + fault);
            throw fault;
        } finally {
            bytes.clear();
            if (kept > 0 && kept < start + count) {
                bytes.put(0, bytes, start + count - kept, kept);
            }
            bytes.position(kept);
        }
    }

    @Override
    public void onFrame(ByteBuffer frame, int from) {
        if (!closed && !hangingUp) {
            farAddress = from;
            link.deliver(this, frame, receivedNs);
        }
    }

    @Override
    public void onFault(Fault fault, int bytes) {
        Objects.requireNonNull(faults.get(fault)).add(fault == Fault.NOISE ? bytes : 1);
    }

    @Override
    public void onRestart() {
        link.peers.onRestart(this);
    }

    @Override
    public void sendRaw(ByteBuffer bytes) {
        int count = bytes.remaining();
        if (!closed
                && (out.buffer().remaining() >= count
                        || (out.grow() && out.buffer().remaining() >= count))) {
            ByteBuffer queue = out.buffer();
            queue.put(queue.position(), bytes, bytes.position(), count).position(queue.position() + count);
            queued(count);
        }
    }

    @Override
    int room() {
        if (codec == null || blockedNs != 0 || hangingUp) {
            return 0;
        }
        return Math.min(pacer.room(), Math.max(0, SAMPLE_BYTES - out.buffer().position()));
    }

    @Override
    boolean send(ByteBuffer frame) {
        int before = out.buffer().position();
        boolean fits = false;
        if (codec != null && !closed) {
            do {
                fits = codec.encode(frame, farAddress, out.buffer());
            } while (!fits && out.grow());
        }
        if (!fits) {
            sendQueueFull.increment();
            return false;
        }
        link.health.framesOut++;
        queued(out.buffer().position() - before);
        return true;
    }

    private void queued(int bytes) {
        pacer.spend(bytes);
        wire.line.wrote(bytes);
        if (blockedNs == 0) {
            flush.soon();
        }
    }

    private void flush() {
        long nowNs = link.shop.loop.nowNs();
        if (blockedNs != 0 && nowNs - blockedNs >= STALE_OUTPUT_NS && conduit.isDevice()) {
            // These would be old commands by the time that they left, and a serial framing survives the cut.
            discardOutput();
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
            if (blockedNs != 0) {
                blockedNs = 0;
                flush.cancel();
                watch.interest(codec != null, false);
            }
            link.resume();
        } else if (blockedNs == 0 || (written > 0 && !conduit.isDevice())) {
            blockedNs = nowNs;
            flush.at(nowNs + (conduit.isDevice() ? STALE_OUTPUT_NS : STUCK_NS));
            watch.interest(codec != null, true);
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

    private void discardOutput() {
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

    @Override
    void hangUp() {
        if (wire.address.medium() != Medium.SERIAL) {
            hangingUp = true;
            flush.soon();
        } else if (link.dials()) {
            // A serial line has no connection to end, but its framing may have a handshake to repeat.
            greet();
            link.later(() -> link.peers.onRestart(this));
        }
    }

    @Override
    String address() {
        return address;
    }

    Conduit conduit() {
        return conduit;
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (out.buffer().position() > 0 && blockedNs == 0) {
                write();
            }
        } catch (IOException e) {
            // What is left is counted below.
        }
        discardOutput();
        if (blockedNs != 0 || (peer != null && link.shop.loop.nowNs() - peer.heardNs > STUCK_NS)) {
            // The kernel would go on trying, and deliver old commands whenever the far end came back.
            conduit.discardOnClose();
        }
        watch.close();
        readOn.close();
        flush.close();
        pacer.close();
        in.close();
        out.close();
        framing = null;
        codec = null;
        conduit.close(link.shop);
    }
}
