package org.skybridge.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import org.junit.Assume;

/** Ports on this host for a test's own servers. */
public final class Loopback {
    private Loopback() {}

    public static int freeTcpPort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static int freeUdpPort() {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Skips the test on a host without {@code ::1}, as many containers are. */
    @SuppressWarnings("AddressSelection") // A literal has one address.
    public static void assumeIpv6() throws IOException {
        Assume.assumeNotNull(NetworkInterface.getByInetAddress(InetAddress.getByName("::1")));
    }
}
