package org.skybridge.link;

import static org.junit.Assert.assertTrue;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.api.wire.Framing;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Pty;

/** The device's end of a wire. A thread of its own gathers the frames that the gateway sends. */
public final class FakeDevice implements AutoCloseable, FrameHandler {
    private interface Output {
        void write(byte[] bytes) throws IOException;
    }

    public final List<String> frames = Collections.synchronizedList(new ArrayList<>());

    private final Closeable channel;
    private final Output output;
    private final FrameCodec codec;

    private FakeDevice(Closeable channel, Output output, Framing framing) {
        this.channel = channel;
        this.output = output;
        codec = framing == null ? null : framing.newCodec(true, this);
    }

    public static FakeDevice udp(int port) throws IOException {
        return udp("127.0.0.1", port);
    }

    /** It hears only the address that it asks. */
    public static FakeDevice udp(String host, int port) throws IOException {
        DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        socket.connect(new InetSocketAddress(host, port));
        FakeDevice far = new FakeDevice(socket, bytes -> socket.send(new DatagramPacket(bytes, bytes.length)), null);
        return far.reading(bytes -> {
            DatagramPacket packet = new DatagramPacket(bytes, bytes.length);
            socket.receive(packet);
            far.onFrame(ByteBuffer.wrap(bytes, 0, packet.getLength()), 0);
        });
    }

    public static FakeDevice tcp(int port, Framing framing) throws IOException {
        return of(new Socket(InetAddress.getLoopbackAddress(), port), framing);
    }

    public static FakeDevice of(Socket socket, Framing framing) throws IOException {
        socket.setTcpNoDelay(true);
        return stream(socket, socket.getInputStream(), socket.getOutputStream(), framing);
    }

    public static FakeDevice of(Pty pty, Framing framing) {
        return stream(pty::close, pty.input(), pty.output(), framing);
    }

    private static FakeDevice stream(Closeable channel, InputStream in, OutputStream out, Framing framing) {
        FakeDevice far = new FakeDevice(channel, out::write, framing);
        return far.reading(bytes -> {
            int count = in.read(bytes);
            if (count < 0) {
                throw new IOException("ended");
            }
            far.codec.decode(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), 0, count);
        });
    }

    private FakeDevice reading(Output readInto) {
        Thread thread = new Thread(() -> {
            byte[] bytes = new byte[4096];
            try {
                while (true) {
                    readInto.write(bytes);
                }
            } catch (IOException e) {
                frames.add("end");
            }
        });
        thread.setDaemon(true);
        thread.start();
        return this;
    }

    public byte[] encode(byte[] frame) {
        if (codec == null) {
            return frame;
        }
        ByteBuffer out = ByteBuffer.allocate(2 * frame.length + 64).order(ByteOrder.LITTLE_ENDIAN);
        assertTrue(codec.encode(ByteBuffer.wrap(frame), FrameCodec.NO_ADDRESS, out));
        return Arrays.copyOf(out.array(), out.position());
    }

    /** Writes a frame from a serial address. The check sum does not cover the addresses. */
    public static void sendFrom(Pty pty, Framing framing, int station, byte[] frame) throws IOException {
        byte[] bytes = new FakeDevice(pty::close, unused -> {}, framing).encode(frame);
        bytes[1] = (byte) station;
        pty.output().write(bytes);
    }

    public void send(char kind, int id, int number) {
        write(encode(NumberProtocol.frame(kind, id, number, 6)));
    }

    public void write(byte[] bytes) {
        try {
            output.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void await(String frame) {
        Await.until(frame, () -> frames.contains(frame));
    }

    @Override
    public void onFrame(ByteBuffer frame, int address) {
        frames.add((char) frame.get(frame.position()) + "" + NumberProtocol.number(frame));
    }

    @Override
    public void onFault(Fault fault, int bytes) {
        frames.add(fault.name());
    }

    @Override
    public void onRestart() {}

    @Override
    public void sendRaw(ByteBuffer bytes) {}

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
