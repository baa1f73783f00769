package org.skybridge.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/** The floor for a sample's cost in Java: one wait, one read and one send, on the ports of the C relay {@code floor}. */
public final class BareRelay {
    private BareRelay() {}

    public static void main(String[] args) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (Selector selector = Selector.open();
                DatagramChannel in = DatagramChannel.open().bind(new InetSocketAddress(loopback, 7001));
                DatagramChannel out = DatagramChannel.open().connect(new InetSocketAddress(loopback, 7002))) {
            in.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            out.configureBlocking(false);
            ByteBuffer buffer = ByteBuffer.allocateDirect(65_536);
            System.out.println("{\"event\":\"ready\",\"t_ns\":" + System.nanoTime() + "}");
            while (relayOne(selector, in, out, buffer)) {}
        }
    }

    /** A method of its own, so that it is compiled early. It returns false after 10 s of silence. */
    private static boolean relayOne(Selector selector, DatagramChannel in, DatagramChannel out, ByteBuffer buffer)
            throws IOException {
        boolean ready = selector.select(key -> {}, 10_000) > 0;
        if (ready && in.receive(buffer.clear()) != null) {
            out.write(buffer.flip());
        }
        return ready;
    }
}
