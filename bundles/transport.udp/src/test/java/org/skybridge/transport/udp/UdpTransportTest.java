package org.skybridge.transport.udp;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;
import org.skybridge.testkit.Loopback;

public class UdpTransportTest {
    private final UdpTransport transport = new UdpTransport();

    private DatagramChannel open(String uri) throws IOException {
        return ((Port.Datagram) transport.open(LinkUri.parse(uri))).channel();
    }

    @Test(timeout = 60_000)
    public void aDiallerAndAListenerTalkOverIpv4() throws IOException {
        talkOver("127.0.0.1");
    }

    @Test(timeout = 60_000)
    public void aDiallerAndAListenerTalkOverIpv6() throws IOException {
        Loopback.assumeIpv6();
        talkOver("[::1]");
    }

    private void talkOver(String host) throws IOException {
        String place = host + ":" + Loopback.freeUdpPort();
        try (DatagramChannel listener = open("udp-listen://" + place);
                DatagramChannel dialler = open("udp://" + place)) {
            assertFalse(listener.isConnected());
            dialler.write(ByteBuffer.allocate(3));
            listener.send(ByteBuffer.allocate(5), listener.receive(ByteBuffer.allocate(16)));
            assertEquals(5, dialler.read(ByteBuffer.allocate(16)));
        }
    }

    @Test
    public void aListenerWithoutAHostBindsLoopback() throws IOException {
        int port = Loopback.freeUdpPort();
        try (DatagramChannel listener = open("udp-listen://:" + port)) {
            assertEquals(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), listener.getLocalAddress());
        }
    }

    @Test
    public void theReceiveBufferIsTheKernelsLargest() throws IOException {
        Path limit = Path.of("/proc/sys/net/core/rmem_max");
        assumeTrue(Files.exists(limit));
        long largest = Math.min(Long.parseLong(Files.readAllLines(limit).get(0)), Integer.MAX_VALUE / 2);
        try (DatagramChannel listener = open("udp-listen://:" + Loopback.freeUdpPort())) {
            assertTrue(listener.getOption(StandardSocketOptions.SO_RCVBUF) >= largest);
        }
    }

    @Test
    public void aSecondListenerIsToldThatThePortIsInUse() throws IOException {
        int port = Loopback.freeUdpPort();
        try (DatagramChannel first = open("udp-listen://:" + port)) {
            IOException busy = assertThrows(BindException.class, () -> open("udp-listen://:" + port));
            assertTrue(busy.getMessage().startsWith("UDP port " + port + " on 127.0.0.1 is already in use"));
            assertTrue(first.isOpen());
        }
    }

    @Test
    public void wrongAddressesAreRefused() {
        transport.check(LinkUri.parse("udp://base.example:7447?pace=1000"));
        for (String uri : List.of("udp://host", "udp://host:0", "udp://::1:7447", "udp-listen://:8888?baud=9600")) {
            assertThrows(uri, RefusedException.class, () -> transport.check(LinkUri.parse(uri)));
        }
    }
}
