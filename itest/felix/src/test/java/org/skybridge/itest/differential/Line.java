package org.skybridge.itest.differential;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import org.skybridge.itest.Rig;
import org.skybridge.itest.SerialFrames;
import org.skybridge.testkit.Pty;

/** The way between the device, which always speaks UDP, and the gateway's UDP or serial port. */
final class Line {
    private final Rig rig;
    private final Losses losses;
    private final DatagramSocket deviceSide;
    private volatile SocketAddress device;
    private volatile Consumer<byte[]> toGateway = message -> {};
    private Pty adapter;

    Line(Rig rig, Losses losses) throws IOException {
        this.rig = rig;
        this.losses = losses;
        deviceSide = listen(packet -> {
            device = packet.getSocketAddress();
            if (losses.passesUp(bytes(packet))) {
                toGateway.accept(bytes(packet));
            }
        });
    }

    /** Where the device finds its agent. */
    int port() {
        return deviceSide.getLocalPort();
    }

    void leadToUdp(int port) throws IOException {
        DatagramSocket gatewaySide = listen(packet -> toDevice(bytes(packet)));
        toGateway =
                message -> send(gatewaySide, message, new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }

    /** Makes a serial port appear under the name, as a USB adapter's does. */
    void plugIn(Path name) throws IOException {
        Pty pty = rig.own(new Pty());
        synchronized (this) {
            adapter = pty;
        }
        toGateway = this::toSerial;
        rig.threads.start("line serial", () -> new SerialFrames(pty.input()).forEach(this::toDevice));
        Files.createSymbolicLink(name, pty.path());
    }

    synchronized void unplug(Path name) throws IOException {
        Files.delete(name);
        adapter.close();
        adapter = null;
    }

    private synchronized void toSerial(byte[] message) {
        try {
            if (adapter != null) {
                adapter.output().write(SerialFrames.toAgent(message));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void toDevice(byte[] message) {
        if (losses.passesDown(message)) {
            send(deviceSide, message, device);
        }
    }

    private DatagramSocket listen(Consumer<DatagramPacket> handler) throws IOException {
        DatagramSocket socket = rig.own(new DatagramSocket(0, InetAddress.getLoopbackAddress()));
        rig.threads.start("line", () -> {
            byte[] buffer = new byte[2048];
            while (!socket.isClosed()) {
                DatagramPacket packet = new DatagramPacket(buffer, buffer.length);
                socket.receive(packet);
                handler.accept(packet);
            }
        });
        return socket;
    }

    private static byte[] bytes(DatagramPacket packet) {
        return Arrays.copyOf(packet.getData(), packet.getLength());
    }

    private static void send(DatagramSocket socket, byte[] message, SocketAddress to) {
        try {
            socket.send(new DatagramPacket(message, message.length, to));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
