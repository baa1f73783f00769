package org.skybridge.sim.machine;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.skybridge.api.Handle;

/** The virtual sockets and serial ports. A port's number is unique among all hosts. */
public final class Wiring {
    public static final InetAddress LOOPBACK = address("127.0.0.1");

    /** The gateway's host, as other hosts reach it. */
    public static final InetAddress GATEWAY = address("192.0.2.1");

    public static final InetAddress OTHER_HOST = address("192.0.2.2");

    /** A peer's UDP socket. */
    public final class FarSocket implements Handle {
        private final InetSocketAddress address;
        private final BiConsumer<byte[], InetSocketAddress> receiver;
        private final Line.Way inward;
        private final Line.Way outward;

        private FarSocket(InetSocketAddress address, Line line, BiConsumer<byte[], InetSocketAddress> receiver) {
            this.address = address;
            this.receiver = receiver;
            inward = line.new Way();
            outward = line.new Way();
        }

        public void send(byte[] bytes, InetSocketAddress to) {
            if (sockets.containsKey(to.getPort()) && isRouted(address, to)) {
                inward.carryDatagram(() -> {
                    VirtualDatagramChannel socket = sockets.get(to.getPort());
                    if (socket != null) {
                        socket.arrive(bytes, address);
                    }
                });
            }
        }

        @Override
        public void close() {
            farSockets.remove(address.getPort(), this);
        }
    }

    final World world;
    final VirtualSelector selector;
    final Tap tap;
    final Map<Integer, VirtualDatagramChannel> sockets = new HashMap<>();
    final Map<Integer, VirtualListener> listeners = new HashMap<>();

    /** The far ends that the gateway opens, by their addresses' targets: serial devices and TCP servers. */
    final Map<String, Plug> waiting = new HashMap<>();

    private final Map<Integer, FarSocket> farSockets = new HashMap<>();
    private int lastPort = 40_000;

    Wiring(World world, VirtualSelector selector, Tap tap) {
        this.world = world;
        this.selector = selector;
        this.tap = tap;
    }

    public static byte[] copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }

    public static ByteBuffer little(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    public int freePort() {
        return ++lastPort;
    }

    /** Null if the port is taken. */
    public FarSocket bind(InetSocketAddress address, Line line, BiConsumer<byte[], InetSocketAddress> receiver) {
        if (isTaken(address.getPort())) {
            return null;
        }
        FarSocket socket = new FarSocket(address, line, receiver);
        farSockets.put(address.getPort(), socket);
        return socket;
    }

    boolean isTaken(int port) {
        return sockets.containsKey(port) || farSockets.containsKey(port);
    }

    /** From the gateway. */
    void send(byte[] bytes, int fromPort, InetSocketAddress to) {
        FarSocket socket = farSockets.get(to.getPort());
        if (socket != null && isRouted(socket.address, to)) {
            InetSocketAddress from =
                    new InetSocketAddress(to.getAddress().isLoopbackAddress() ? LOOPBACK : GATEWAY, fromPort);
            socket.outward.carryDatagram(() -> {
                if (socket.equals(farSockets.get(to.getPort()))) {
                    socket.receiver.accept(bytes, from);
                }
            });
        }
    }

    private static boolean isRouted(InetSocketAddress peer, InetSocketAddress to) {
        return peer.getAddress().isLoopbackAddress() == to.getAddress().isLoopbackAddress();
    }

    private static InetAddress address(String literal) {
        return new InetSocketAddress(literal, 0).getAddress();
    }
}
