package org.skybridge.transport.tcp;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.testkit.Loopback;

public class TcpTransportTest {
    private final TcpTransport transport = new TcpTransport();

    private ServerSocketChannel listen(String place) throws IOException {
        return ((Port.Listener) transport.open(LinkUri.parse("tcp-listen://" + place))).channel();
    }

    private SocketChannel dial(String place) throws IOException {
        return (SocketChannel) ((Port.Stream) transport.open(LinkUri.parse("tcp://" + place))).bytes();
    }

    @Test(timeout = 60_000)
    public void connectsOverIpv4WithoutNagle() throws IOException {
        connectOver("127.0.0.1");
    }

    @Test(timeout = 60_000)
    public void connectsOverIpv6WithoutNagle() throws IOException {
        Loopback.assumeIpv6();
        connectOver("[::1]");
    }

    private void connectOver(String host) throws IOException {
        String place = host + ":" + Loopback.freeTcpPort();
        try (ServerSocketChannel listener = listen(place);
                SocketChannel dialler = dial(place);
                SocketChannel accepted = listener.accept()) {
            assertTrue(dialler.getOption(StandardSocketOptions.TCP_NODELAY));
            dialler.write(ByteBuffer.allocate(1));
            assertEquals(1, accepted.read(ByteBuffer.allocate(16)));
        }
    }

    @Test(timeout = 60_000)
    public void aRestartedListenerBindsLoopbackAgainAtOnce() throws IOException {
        int port = Loopback.freeTcpPort();
        try (ServerSocketChannel listener = listen(":" + port);
                SocketChannel dialler = dial("localhost:" + port)) {
            // The side that closes first is left in TIME_WAIT.
            listener.accept().close();
            assertEquals(-1, dialler.read(ByteBuffer.allocate(1)));
        }
        try (ServerSocketChannel again = listen(":" + port)) {
            assertEquals(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), again.getLocalAddress());
        }
    }

    @Test
    public void aSecondListenerIsToldThatThePortIsInUse() throws IOException {
        int port = Loopback.freeTcpPort();
        try (ServerSocketChannel first = listen(":" + port)) {
            IOException busy = assertThrows(BindException.class, () -> listen(":" + port));
            assertTrue(busy.getMessage().startsWith("TCP port " + port + " on 127.0.0.1 is already in use"));
            assertTrue(first.isOpen());
        }
    }

    @Test
    public void aServerThatRefusesIsAbsent() throws IOException {
        try (SocketChannel notListening =
                SocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            int port = notListening.socket().getLocalPort();
            IOException absent = assertThrows(PortAbsentException.class, () -> dial("127.0.0.1:" + port));
            assertTrue(absent.getMessage().startsWith("nobody answers at TCP port " + port));
        }
    }

    @Test
    public void anUnknownHostIsAbsent() {
        // The JDK rejects this one without asking a name server.
        IOException absent = assertThrows(PortAbsentException.class, () -> dial("[::1::1]:7447"));
        assertEquals("no address is known for host '::1::1'", absent.getMessage());
    }

    @Test
    public void wrongAddressesAreRefused() {
        transport.check(LinkUri.parse("tcp://base.example:7447?framing=serial"));
        for (String uri : List.of("tcp://host", "tcp://host:65536", "tcp-listen://:7447?nodelay=1")) {
            assertThrows(uri, RefusedException.class, () -> transport.check(LinkUri.parse(uri)));
        }
    }
}
