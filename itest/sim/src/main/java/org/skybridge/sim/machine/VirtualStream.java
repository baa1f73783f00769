package org.skybridge.sim.machine;

import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.skybridge.link.host.KernelQueue;

/** The gateway's end of a TCP connection or a serial line. Reads and writes are cut at random places. */
final class VirtualStream extends SocketChannel implements Ready, KernelQueue {
    private static final double CUTS = 0.1;
    private static final long PATIENCE_NS = 50 * World.MS;

    /** Bytes are overdue after the patience, counted from when the slowest line would have sent a whole frame. */
    private static final long NOTICE_NS = PATIENCE_NS + 60 * World.MS;

    /** {@code ends} is the frame that it completes, if that came whole. */
    private record Piece(ByteBuffer bytes, Optional<byte[]> ends) {}

    private final Wiring wiring;
    private final World world;
    private final Plug plug;
    private final SocketAddress remote;
    private final boolean serial;
    private final Line.Way inward;
    private final Line.Way outward;
    private final Queue<Piece> input = new ArrayDeque<>();
    /** What the kernel holds while the line has stopped. */
    private final ByteArrayOutputStream held = new ByteArrayOutputStream();

    /** When the link first asked what the kernel holds, which it does once it has sent a sample that can expire. */
    private long watchedNs;

    private boolean resets;
    private boolean lastWasDamaged;
    private int leftOver;
    private boolean full;
    private boolean ended;

    VirtualStream(Wiring wiring, Plug plug, boolean serial) {
        super(SelectorProvider.provider());
        this.wiring = wiring;
        this.plug = plug;
        this.serial = serial;
        world = wiring.world;
        remote = new InetSocketAddress(Wiring.LOOPBACK, wiring.freePort());
        inward = plug.line.new Way();
        outward = plug.line.new Way();
    }

    /** Takes one encoded frame from the far end. */
    void carry(byte[] frame) {
        byte[] bytes = serial ? inward.damage(frame) : frame;
        boolean damaged = !Arrays.equals(bytes, frame);
        // A frame that has lost its delimiter takes the next one with it.
        Optional<byte[]> whole = damaged || lastWasDamaged ? Optional.empty() : Optional.of(frame);
        lastWasDamaged = damaged;
        int cut = world.chance(CUTS) ? world.random.nextInt(bytes.length + 1) : 0;
        if (cut > 0 && cut < bytes.length) {
            inward.inOrder(() -> arrive(new Piece(ByteBuffer.wrap(bytes, 0, cut), Optional.empty())));
            inward.inOrder(() -> arrive(new Piece(ByteBuffer.wrap(bytes, cut, bytes.length - cut), whole)));
        } else {
            inward.inOrder(() -> arrive(new Piece(ByteBuffer.wrap(bytes), whole)));
        }
    }

    /** The far end has closed, or the port is gone. */
    void end() {
        inward.inOrder(() -> {
            ended = true;
            wiring.selector.stir();
        });
    }

    private void arrive(Piece piece) {
        piece.ends().ifPresent(wiring.tap::arrived);
        input.add(piece);
        wiring.selector.stir();
    }

    @Override
    public int readyOps() {
        return (input.isEmpty() && !ended ? 0 : SelectionKey.OP_READ) | (full ? 0 : SelectionKey.OP_WRITE);
    }

    @Override
    public int read(ByteBuffer into) {
        if (input.isEmpty() && ended) {
            return -1;
        }
        int start = into.position();
        while (!input.isEmpty() && into.hasRemaining()) {
            ByteBuffer bytes = input.element().bytes();
            int count = Math.min(bytes.remaining(), into.remaining());
            into.put(bytes.slice(bytes.position(), count));
            if (!bytes.position(bytes.position() + count).hasRemaining()) {
                input.remove().ends().ifPresent(wiring.tap::read);
            }
        }
        return into.position() - start;
    }

    @Override
    public int write(ByteBuffer from) {
        byte[] offered = Wiring.copy(from);
        // What a write has begun cannot be taken back, so it counts as written at the first attempt.
        wiring.tap.written(Arrays.copyOfRange(offered, Math.min(leftOver, offered.length), offered.length));
        leftOver = offered.length;
        if (full || offered.length == 0) {
            return 0;
        }
        if (plug.line.isStopped()) {
            hold(offered);
            from.position(from.limit());
            leftOver = 0;
            return offered.length;
        }
        full = offered.length > 1 && world.chance(CUTS);
        byte[] taken = full ? Arrays.copyOf(offered, world.random.nextInt(1, offered.length)) : offered;
        from.position(from.position() + taken.length);
        leftOver -= taken.length;
        // Two halves with a hole between them would pass a CRC of 16 bits now and then.
        byte[] bytes = serial && !full ? outward.damage(taken) : taken;
        outward.inOrder(() -> plug.onBytes(this, bytes));
        if (full) {
            world.after(Line.QUICKEST_NS, () -> {
                full = false;
                wiring.selector.stir();
            });
        }
        return taken.length;
    }

    private void hold(byte[] bytes) {
        if (held.size() == 0) {
            long stoppedNs = world.nowNs();
            plug.line.whenResumed(() -> {
                byte[] late = held.toByteArray();
                held.reset();
                wiring.tap.released(Math.max(stoppedNs, watchedNs) + NOTICE_NS);
                outward.inOrder(() -> plug.onBytes(this, late));
            });
        }
        held.writeBytes(bytes);
    }

    @Override
    public int bytes() {
        watchedNs = watchedNs == 0 ? world.nowNs() : watchedNs;
        return held.size();
    }

    @Override
    public long healthyDelayNs() {
        return PATIENCE_NS;
    }

    /** The link takes every virtual stream for a socket, which keeps its bytes. */
    @Override
    public void discard() {}

    @Override
    protected void implCloseSelectableChannel() {
        if (resets) {
            held.reset();
        }
        Runnable close = () -> outward.inOrder(() -> plug.onClosed(this));
        if (held.size() > 0) {
            plug.line.whenResumed(close);
        } else {
            close.run();
        }
    }

    @Override
    public SocketAddress getRemoteAddress() {
        return remote;
    }

    @Override
    public boolean isConnected() {
        return true;
    }

    @Override
    protected void implConfigureBlocking(boolean blocks) {}

    @Override
    public <T> SocketChannel setOption(SocketOption<T> name, T value) {
        resets |= name.equals(StandardSocketOptions.SO_LINGER);
        return this;
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return Set.of(StandardSocketOptions.SO_LINGER);
    }

    @Override
    public <T> T getOption(SocketOption<T> name) {
        throw new UnsupportedOperationException();
    }

    @Override
    public SocketAddress getLocalAddress() {
        throw new UnsupportedOperationException();
    }

    @Override
    public SocketChannel bind(SocketAddress local) {
        throw new UnsupportedOperationException();
    }

    @Override
    public SocketChannel shutdownInput() {
        throw new UnsupportedOperationException();
    }

    @Override
    public SocketChannel shutdownOutput() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket socket() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isConnectionPending() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean connect(SocketAddress address) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean finishConnect() {
        throw new UnsupportedOperationException();
    }

    @Override
    public long read(ByteBuffer[] into, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long write(ByteBuffer[] from, int offset, int length) {
        throw new UnsupportedOperationException();
    }
}
