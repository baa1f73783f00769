package org.skybridge.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SocketChannel;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Assume;

/**
 * Ports on this host for a test's own servers. They lie above those that Linux gives to sockets which name no port, and
 * are handed out in turn, so that nothing else in a test takes one before its server binds it, or while that restarts.
 */
public final class Loopback {
    private static final int FIRST_PORT = 61_000;
    private static final int PORTS = 65_536 - FIRST_PORT;
    /** Test processes that run side by side start in different places. */
    private static final AtomicInteger NEXT = new AtomicInteger(new Random().nextInt(PORTS));

    private interface Opener {
        NetworkChannel open() throws IOException;
    }

    private Loopback() {}

    public static int freeTcpPort() {
        return freePort(SocketChannel::open);
    }

    public static int freeUdpPort() {
        return freePort(DatagramChannel::open);
    }

    private static int freePort(Opener opener) {
        BindException taken = null;
        for (int i = 0; i < PORTS; i++) {
            int port = FIRST_PORT + NEXT.getAndIncrement() % PORTS;
            try (NetworkChannel probe = opener.open()) {
                probe.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
                return port;
            } catch (BindException e) {
                taken = e;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        throw new AssertionError("no port is free", taken);
    }

    /** Skips the test on a host without {@code ::1}, as many containers are. */
    @SuppressWarnings("AddressSelection") // A literal has one address.
    public static void assumeIpv6() throws IOException {
        Assume.assumeNotNull(NetworkInterface.getByInetAddress(InetAddress.getByName("::1")));
    }
}
