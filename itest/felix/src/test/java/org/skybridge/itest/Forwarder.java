package org.skybridge.itest;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.skybridge.testkit.Gaps;
import org.skybridge.testkit.Pty;
import org.skybridge.testkit.XrceWire;

/**
 * Offers a device's serial stream as a pseudo-terminal or over TCP, one at a time. A move cuts the old wire: the
 * device's next frame goes down with it, and so does all that the gateway still writes there.
 */
final class Forwarder implements AutoCloseable {
    /** The best-effort samples that went down with a wire. */
    final List<byte[]> cutFromDevice = new CopyOnWriteArrayList<>();

    final List<byte[]> cutToDevice = new CopyOnWriteArrayList<>();
    final AtomicInteger handshakes = new AtomicInteger();
    final Gaps gapsToDevice = new Gaps();

    private final Background threads;
    private final OutputStream device;
    private final Pty serial = new Pty();
    private final OutputStream serialOut = serial.output();
    private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final AtomicReference<OutputStream> tcpOut = new AtomicReference<>();
    private int framesToDevice;

    /** Where the stream is asked to be; {@link #current} follows with the device's next frame. */
    private volatile OutputStream wanted = serialOut;

    private volatile OutputStream current = serialOut;

    /** The device is at the other end of these streams. */
    Forwarder(Background threads, InputStream fromDevice, OutputStream toDevice) throws IOException {
        this.threads = threads;
        device = toDevice;
        threads.start("forwarder device", () -> new SerialFrames(fromDevice).forEach(this::fromDevice));
        threads.start("forwarder serial", () -> readGateway(serial.input(), serialOut));
        threads.start("forwarder tcp", () -> {
            while (!server.isClosed()) {
                try (Socket socket = server.accept()) {
                    socket.setTcpNoDelay(true);
                    OutputStream out = socket.getOutputStream();
                    tcpOut.set(out);
                    readGateway(socket.getInputStream(), out);
                    tcpOut.set(null);
                }
            }
        });
    }

    Path serialPort() {
        return serial.path();
    }

    String uri(boolean tcp, int baud) {
        return tcp
                ? "tcp://127.0.0.1:" + server.getLocalPort() + "?framing=serial&pace=" + baud
                : "serial:" + serial.path() + "?baud=" + baud;
    }

    /** Moves to a wire that the gateway has opened, and returns once the gateway speaks there. */
    void moveTo(boolean tcp) {
        threads.await("the gateway's connection", () -> tcpOut.get() != null);
        wanted = tcp ? tcpOut.get() : serialOut;
        threads.await("the device's next frame", () -> current == wanted);
        int before = framesToDevice();
        threads.await("the gateway on the new wire", () -> framesToDevice() > before);
        threads.await("the gateway to close the old wire", () -> tcp || tcpOut.get() == null);
    }

    private synchronized int framesToDevice() {
        return framesToDevice;
    }

    private void fromDevice(byte[] message) {
        if (XrceWire.parts(message).get(0).id() == XrceWire.CREATE_CLIENT) {
            handshakes.incrementAndGet();
        }
        if (current == wanted) {
            write(current, SerialFrames.toAgent(message));
        } else {
            cut(message, cutFromDevice);
            current = wanted;
        }
    }

    private void readGateway(InputStream in, OutputStream wire) throws IOException {
        new SerialFrames(in).forEach(message -> fromGateway(wire, message));
    }

    private synchronized void fromGateway(OutputStream wire, byte[] message) {
        if (wire != current) {
            cut(message, cutToDevice);
            return;
        }
        if (XrceWire.parts(message).stream().anyMatch(XrceWire.Part::isSample)) {
            gapsToDevice.mark();
        }
        write(device, SerialFrames.toDevice(message));
        framesToDevice++;
    }

    private static void cut(byte[] message, List<byte[]> lost) {
        XrceWire.parts(message).stream()
                .filter(part -> part.isSample() && part.stream() == XrceWire.BEST_EFFORT)
                .forEach(part -> lost.add(part.content()));
    }

    private static void write(OutputStream out, byte[] frame) {
        try {
            out.write(frame);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        serial.close();
        server.close();
    }
}
