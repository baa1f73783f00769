package org.skybridge.link.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.FrameHandler.Fault;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.output.ConnectionOutput;
import org.skybridge.link.output.GrowingBuffer;
import org.skybridge.link.output.StreamChannels;
import org.skybridge.link.socket.Arrival;

/** A stream of bytes, framed. It keeps the bytes of an unfinished frame, so that a new decoder can read them again. */
public final class Connection extends PeerPath implements Watch.Handler, FrameHandler {
    private static final int READS_PER_TURN = 16;

    /** A read that gives less than this has emptied the channel; a terminal gives 4 kB at most. */
    private static final int FULL_READ = 2048;
    /** A line that is silent for this long is between frames. A USB adapter holds bytes back for 16 ms. */
    private static final long PAUSE_NS = 20_000_000;

    private final String address;
    private final StreamChannels channels;
    private final Consumer<String> onEnd;
    private final Arrival arrival;
    private final Watch watch;
    private final ConnectionOutput out;
    private final Task acknowledge;
    private final Task readOn;
    private final GrowingBuffer in;

    private final Task pause;
    private @Nullable Framing framing;
    private @Nullable FrameCodec codec;

    private long receivedNs;
    private boolean awaitsAcknowledgements;
    private boolean greeting;
    private boolean reading;
    private boolean paused;
    private boolean closed;

    /** {@code owner} is given the reason when the far end or a fault ends it, and is to close it. */
    Connection(Wire wire, String address, StreamChannels channels, BiConsumer<Connection, String> owner)
            throws IOException {
        super(wire);

        this.address = address;
        this.channels = channels;
        onEnd = reason -> owner.accept(this, reason);
        arrival = new Arrival(link.loop);
        out = new ConnectionOutput(link, wire.buffers, wire.monitor::wrote, address, channels, this::watchAgain, onEnd);
        readOn = link.task("input", () -> read(READS_PER_TURN));
        acknowledge = link.task("input", channels::acknowledge);
        in = new GrowingBuffer(wire.buffers);

        pause = link.task("input", this::onPause);
        watch = link.watch("input", channels.selectable(), this);
        // A session that is moving here must not be told to start again.
        greeting = !link.dials && !wire.peers.hasSessions();
        try {
            reconfigure();
        } catch (RuntimeException | LinkageError fault) {
            close();
            throw new IOException("the framing failed: " + fault, fault);
        }
    }

    /** Without the framing, input stays in the kernel. */
    @Override
    void reconfigure() {
        out.pacer.rate(wire.bytesPerSecond());
        if (framing != wire.framing) {
            framing = wire.framing;
            codec = framing == null ? null : framing.newCodec(link.dials, this);
            if (codec != null) {
                decode(codec, 0, in.buffer().position());
                greetIfDue();
            }
        }
        followInput();
    }

    @Override
    public void pauseInput(boolean pause) {
        if (paused != pause && !closed) {
            paused = pause;
            followInput();
            readSoon();
        }
    }

    /** For bytes that a buffering channel holds, of which the selector knows nothing. */
    void readSoon() {
        readOn.at(0);
    }

    @Override
    public void allowStall(long nanos) {
        out.allowStall(nanos);
    }

    @Override
    public String identity() {
        return channels.bytes() instanceof Port.SecureChannel secure ? secure.identity() : "";
    }

    private void followInput() {
        if (codec == null || paused) {
            arrival.pause();
        } else {
            arrival.resume();
        }
        watchAgain();
    }

    private void watchAgain() {
        watch.interest(codec != null && !paused, out.awaitsChannel());
    }

    @Override
    public void greet() {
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
            out.flush();
        }
        if (readable) {
            read(READS_PER_TURN);
        }
    }

    @Override
    void drain() {
        read(Wire.DRAIN_READS);
    }

    private void read(int reads) {
        if (reading) {
            return;
        }
        reading = true;
        try {
            for (int left = reads; left > 0; left--) {
                if (closed || paused || codec == null || !readOnce(codec)) {
                    return;
                }
            }
            if (channels.buffers()) {
                readSoon();
            }
        } catch (IOException e) {
            onEnd.accept(UserFiles.reason(e));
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
        int count = channels.bytes().read(bytes);
        if (count < 0) {
            throw new IOException(channels.isDevice() ? "the port is gone" : "closed by the other side");
        }
        long stampNs = arrival.stamp();
        // Frames that were held back keep the time of the read that brought them.
        receivedNs = count > 0 ? stampNs : receivedNs;
        boolean more = channels.buffers() ? count > 0 : count >= FULL_READ;
        if (!more) {
            arrival.drained();
        }
        link.health.bytesIn += count;
        wire.monitor.read(bytes, start, count);
        decode(decoder, start, count);
        // eProsima's client writes each length apart, and Nagle's algorithm holds the rest until that is acknowledged.
        awaitsAcknowledgements |= start == 0 && count == Short.BYTES;
        if (awaitsAcknowledgements && !more) {
            // After the samples that were read have left.
            acknowledge.soon();
        }
        return more;
    }

    private void onPause() {
        long before = link.health.bytesIn;
        // The loop may have been busy, and not the line silent.
        read(1);
        FrameCodec decoder = codec;
        if (decoder != null && link.health.bytesIn == before && decoder.holdsFrame()) {
            decoder.onPause();
            decode(decoder, in.buffer().position(), 0);
        }
    }

    private void decode(FrameCodec decoder, int start, int count) {
        ByteBuffer bytes = in.buffer();
        int kept = 0;
        try {
            decoder.decode(bytes, start, count);
            kept = Math.min(decoder.pending(), start + count);
            if (decoder.holdsFrame()) {
                pause.at(link.loop.nowNs() + PAUSE_NS);
            }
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
        if (!closed && !out.isHangingUp()) {

            wire.peers.onFrame(this, frame, from, receivedNs);
        }
    }

    @Override
    public void onFault(Fault fault, int bytes) {
        link.health.count(fault, bytes);
    }

    @Override
    public void onRestart() {
        wire.peers.onRestart(this);
    }

    @Override
    public void sendRaw(ByteBuffer bytes) {
        if (!closed) {
            out.sendRaw(bytes);
        }
    }

    @Override
    public int room() {
        return codec == null ? 0 : out.room();
    }

    @Override
    public boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples) {
        return out.send(closed ? null : codec, frame, station, expiresNs, report, samples);
    }

    @Override
    public void hangUp() {
        if (wire.address.medium() != Medium.SERIAL) {
            out.hangUp();
        } else if (link.dials) {
            // A serial line has no connection to end, but its framing may have a handshake to repeat.
            greet();
            super.hangUp();
        }
    }

    @Override
    public String address() {
        return address;
    }

    @Override
    void close() {
        if (closed) {
            return;
        }
        closed = true;
        out.close();
        if (peer != null && link.loop.nowNs() - peer.heardNs() > ConnectionOutput.STUCK_NS) {
            // The kernel would go on trying, and deliver old commands whenever the far end came back.
            channels.discardOnClose();
        }
        watch.close();
        readOn.close();
        pause.close();
        acknowledge.close();
        in.close();
        framing = null;
        codec = null;
        channels.close(link.services);
    }
}
