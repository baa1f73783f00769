package org.skybridge.sim.machine;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.skybridge.api.Handle;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.frame.LengthPrefixFraming;

/** A peer's end of one of the gateway's addresses. It sends and receives whole frames. */
public final class Plug implements Handle {
    /** The peer. */
    public interface Owner {
        void onFrame(ByteBuffer frame);

        /** Its TCP connection has ended, or its serial framing starts afresh. */
        void onReset();
    }

    final Line line;

    private final Wiring wiring;
    private final LinkUri uri;
    private final Framing framing;
    private final boolean dials;
    private final ByteBuffer encoded = ByteBuffer.allocate(16 << 10);
    private Owner owner;
    private FrameCodec codec;
    private VirtualStream stream;
    private Wiring.FarSocket socket;
    private InetSocketAddress gateway;

    /** {@code uri} is the address as the gateway's link has it. */
    public Plug(Wiring wiring, LinkUri uri, Framing serialFraming, Line line) {
        this.wiring = wiring;
        this.uri = uri;
        this.line = line;
        dials = !uri.scheme().equals("tcp") && !uri.scheme().equals("udp");
        framing =
                isSerial() || serialFraming.name().equals(Framing.MAVLINK) ? serialFraming : new LengthPrefixFraming();
        if (isSerial()) {
            wiring.waiting.put(uri.target(), this);
        }
    }

    public Medium medium() {
        return isSerial() ? Medium.SERIAL : uri.scheme().startsWith("udp") ? Medium.DATAGRAM : Medium.STREAM;
    }

    /** Starts with a new socket or a new decoder. With {@code greets}, a session may start. */
    public void open(Owner next, boolean greets) {
        close();
        owner = next;
        codec = framing.newCodec(dials, new Frames());
        switch (uri.scheme()) {
            case "udp-listen" -> {
                gateway = new InetSocketAddress(Wiring.LOOPBACK, port());
                bind(wiring.freePort());
            }
            case "udp" -> bind(port());
            case "tcp-listen" -> {
                VirtualListener listener = line.unplugged ? null : wiring.listeners.get(port());
                stream = listener == null ? null : listener.connect(this);
            }
            default -> wiring.waiting.put(uri.target(), this);
        }
        if (greets) {
            codec.greet();
        }
    }

    public void send(byte[] frame) {
        if (socket != null && gateway != null) {
            socket.send(frame, gateway);
        } else if (owner != null && socket == null) {
            if (!codec.encode(ByteBuffer.wrap(frame), FrameCodec.NO_ADDRESS, encoded.clear())) {
                throw new IllegalArgumentException("a frame of " + frame.length + " bytes is too long");
            }
            sendBytes(encoded.flip());
        }
    }

    /** The line has just been unplugged. Datagrams only go missing, but a port vanishes and a connection ends. */
    public void onUnplugged() {
        if (stream != null) {
            stream.end();
            onClosed(stream);
        }
    }

    /** A serial port stays, with a silent device behind it. */
    @Override
    public void close() {
        owner = null;
        if (socket != null) {
            socket.close();
            socket = null;
        }
        if (stream != null && !isSerial()) {
            stream.end();
            stream = null;
        }
    }

    /** The gateway opens the port, or connects. */
    VirtualStream accept() throws IOException {
        if (line.unplugged || (owner == null && !isSerial())) {
            throw new PortAbsentException("it is not there");
        }
        if (stream != null && isSerial() && stream.isOpen()) {
            throw new IOException("it is in use");
        }
        if (!isSerial()) {
            codec = framing.newCodec(dials, new Frames());
        }
        stream = new VirtualStream(wiring, this, isSerial());
        return stream;
    }

    void onBytes(VirtualStream from, byte[] bytes) {
        if (from.equals(stream) && owner != null) {
            codec.decode(Wiring.little(bytes), 0, bytes.length);
            if (codec.holdsFrame()) {
                codec.onPause();
            }
        }
    }

    void onClosed(VirtualStream closed) {
        if (closed.equals(stream)) {
            stream = null;
            if (!isSerial() && owner != null) {
                owner.onReset();
            }
        }
    }

    private void sendBytes(ByteBuffer bytes) {
        if (stream != null && bytes.hasRemaining()) {
            stream.carry(Wiring.copy(bytes));
        }
    }

    private void bind(int port) {
        socket = wiring.bind(new InetSocketAddress(Wiring.LOOPBACK, port), line, (bytes, from) -> {
            gateway = from;
            owner.onFrame(Wiring.little(bytes));
        });
    }

    private boolean isSerial() {
        return uri.scheme().equals("serial");
    }

    private int port() {
        return uri.hostAndPort().getPort();
    }

    private final class Frames implements FrameHandler {
        @Override
        public void onFrame(ByteBuffer frame, int address) {
            if (owner != null) {
                owner.onFrame(frame.slice().order(ByteOrder.LITTLE_ENDIAN));
            }
        }

        @Override
        public void onFault(Fault fault, int bytes) {}

        @Override
        public void onRestart() {
            if (owner != null) {
                owner.onReset();
            }
        }

        @Override
        public void sendRaw(ByteBuffer bytes) {
            sendBytes(bytes);
        }
    }
}
