package org.skybridge.transport.tls;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.security.cert.CertPathBuilderException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.wire.Port;

/** Plain bytes over a TLS connection that never blocks. It holds at most one record in each direction. */
final class TlsChannel implements Port.SecureChannel {
    /** Twice the largest record, which the JDK accepts from peers that overstep it. */
    private static final int BUFFER_BYTES = 2 * 16_709;

    /** More in a row than a handshake has. Such records would keep a read from returning. */
    private static final int MAX_RECORDS_WITHOUT_DATA = 32;

    private final SocketChannel socket;
    private final Supplier<SSLEngine> newEngine;
    private final ByteBuffer nothing = ByteBuffer.allocate(0);
    /** Each of these has its unused bytes between position and limit. */
    private ByteBuffer recordsIn = nothing;

    private ByteBuffer plainIn = nothing;
    private ByteBuffer recordsOut = nothing;

    /** Made with the buffers by the first step of the handshake, so that a silent connection costs neither. */
    private @Nullable SSLEngine engine;

    private String identity = "";
    private int recordsWithoutData;

    TlsChannel(SocketChannel socket, Supplier<SSLEngine> newEngine) throws IOException {
        this.socket = socket;
        this.newEngine = newEngine;
        socket.configureBlocking(false);
    }

    private SSLEngine engine() {
        return Objects.requireNonNull(engine);
    }

    /** Blocks until the peer is verified. */
    void handshake(Duration timeout) throws IOException {
        long deadlineNs = System.nanoTime() + timeout.toNanos();
        try (Selector selector = Selector.open()) {
            SelectionKey key = socket.register(selector, 0);
            while (!handshake()) {
                long leftMs = TimeUnit.NANOSECONDS.toMillis(deadlineNs - System.nanoTime());
                if (leftMs <= 0) {
                    throw new SSLException("it did not finish the handshake in " + timeout.toSeconds() + " s");
                }
                key.interestOps(isFlushed() ? SelectionKey.OP_READ : SelectionKey.OP_WRITE);
                selector.select(ready -> {}, leftMs);
            }
        }
    }

    @Override
    public boolean handshake() throws IOException {
        if (engine == null) {
            engine = newEngine.get();
            recordsIn = ByteBuffer.allocate(BUFFER_BYTES).flip();
            plainIn = ByteBuffer.allocate(BUFFER_BYTES).flip();
            recordsOut = ByteBuffer.allocate(BUFFER_BYTES).flip();
            engine.beginHandshake();
        }
        try {
            while (!answer() || engine().getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
                int progress = isFlushed() ? unwrap() : 0;
                if (progress < 0) {
                    throw new SSLException("it hung up during the handshake");
                } else if (progress == 0) {
                    return false;
                }
            }
        } catch (SSLException e) {
            // This sends the alert that tells the peer why.
            close();
            throw new SSLException(explain(e), e);
        }
        identity = Credentials.nameOf((X509Certificate) engine().getSession().getPeerCertificates()[0]);
        return true;
    }

    private static String explain(SSLException fault) {
        boolean untrusted = Stream.<Throwable>iterate(fault, Objects::nonNull, Throwable::getCause)
                .anyMatch(CertPathBuilderException.class::isInstance);
        return untrusted
                ? "its certificate is not signed by a trusted authority; name the authority's file with ?ca=FILE"
                : String.valueOf(fault.getMessage());
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        while (!plainIn.hasRemaining()) {
            int progress = unwrap();
            if (progress <= 0) {
                return progress;
            }
            // Its signatures would be made on the loop, as often as the peer likes. TLS 1.3 has no second handshake.
            if (engine().getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING
                    && engine().getSession().getProtocol().equals("TLSv1.2")) {
                throw new SSLException("it began a second handshake");
            }
            answer();
        }
        int count = Math.min(plainIn.remaining(), target.remaining());
        target.put(target.position(), plainIn, plainIn.position(), count).position(target.position() + count);
        plainIn.position(plainIn.position() + count);
        return count;
    }

    /** Decrypts one record, or reads more of one. Returns 0 if it has to wait, and -1 at the end of the connection. */
    private int unwrap() throws IOException {
        SSLEngineResult result;
        try {
            result = engine().unwrap(recordsIn, plainIn.compact());
        } finally {
            plainIn.flip();
        }
        if (result.getStatus() == SSLEngineResult.Status.CLOSED) {
            return -1;
        }
        if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
            throw new SSLException("it sent a record that is too large");
        }
        if (result.bytesConsumed() > 0) {
            recordsWithoutData = result.bytesProduced() > 0 ? 0 : recordsWithoutData + 1;
            if (recordsWithoutData > MAX_RECORDS_WITHOUT_DATA) {
                throw new SSLException("it sent over " + MAX_RECORDS_WITHOUT_DATA + " records with no data");
            }
            return result.bytesConsumed();
        }
        try {
            return socket.read(recordsIn.compact());
        } finally {
            recordsIn.flip();
        }
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        int before = source.remaining();
        while (answer() && source.hasRemaining() && wrap(source)) {
            // Each round sends one record.
        }
        return before - source.remaining();
    }

    /** Sends what the protocol itself owes, in the handshake or for a new key. False if the socket is full. */
    private boolean answer() throws IOException {
        while (flush()) {
            HandshakeStatus status = engine().getHandshakeStatus();
            if (status == HandshakeStatus.NEED_TASK) {
                engine().getDelegatedTask().run();
            } else if (status != HandshakeStatus.NEED_WRAP || !wrap(nothing)) {
                return true;
            }
        }
        return false;
    }

    /** Makes one record, when the last has left. False if the engine made none. */
    private boolean wrap(ByteBuffer source) throws IOException {
        try {
            SSLEngineResult result = engine().wrap(source, recordsOut.clear());
            if (result.getStatus() == SSLEngineResult.Status.CLOSED && source.hasRemaining()) {
                throw new ClosedChannelException();
            }
            return result.bytesProduced() > 0;
        } finally {
            recordsOut.flip();
        }
    }

    private boolean flush() throws IOException {
        if (!isFlushed()) {
            socket.write(recordsOut);
        }
        return isFlushed();
    }

    @Override
    public boolean isFlushed() {
        return !recordsOut.hasRemaining();
    }

    @Override
    public boolean isOpen() {
        return socket.isOpen();
    }

    /** Says goodbye if the socket takes it at once. */
    @Override
    public void close() {
        try (socket) {
            if (socket.isOpen() && engine != null) {
                engine.closeOutbound();
                answer();
            }
        } catch (IOException e) {
            // The other side has gone first.
        }
    }
}
