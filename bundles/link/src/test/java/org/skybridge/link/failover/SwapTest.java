package org.skybridge.link.failover;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.link.LinkRig.MS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.core.LinkState;
import org.skybridge.link.FakeDevice;
import org.skybridge.link.LinkRig;
import org.skybridge.link.NumberProtocol;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** Sessions that outlive their wires. */
public class SwapTest {
    @Rule
    public final LinkRig rig = new LinkRig();

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private static String serial(Object path) {
        return "serial:" + path + "?pace=off";
    }

    private ServerSocket server(int port) throws IOException {
        ServerSocket server = rig.own(new ServerSocket(port, 1, InetAddress.getLoopbackAddress()));
        server.setSoTimeout(60_000);
        return server;
    }

    @Test
    public void aSessionMovesFromSerialToTcpAndBackInOrder() throws IOException {
        Pty pty = new Pty();
        rig.run(serial(pty.path()));
        FakeDevice uart = rig.hello(FakeDevice.of(pty, rig.serial), 1);
        ServerSocket forwarder = server(0);
        rig.swap("tcp://127.0.0.1:" + forwarder.getLocalPort() + "?framing=serial");
        FakeDevice tcp = rig.own(FakeDevice.of(forwarder.accept(), rig.serial));
        assertEquals(serial(pty.path()), rig.fc().planned());

        uart.send('N', 1, 1);
        rig.awaitNumber(1);
        rig.publish(10, 6);
        uart.await("N10");
        tcp.send('N', 1, 2);
        rig.awaitNumber(2);
        rig.publish(11, 6);
        tcp.await("N11");

        rig.passUntil("the port to be free", () -> {
            try {
                rig.swap(serial(pty.path()));
                return true;
            } catch (RefusedException e) {
                return false;
            }
        });
        uart.send('N', 1, 3);
        tcp.await("end");
        assertEquals(List.of(1, 2, 3), rig.protocol.got);
        assertEquals(List.of("hello 1"), rig.protocol.events);
        assertEquals("", rig.fc().planned());
    }

    @Test
    public void aSilentDeviceIsSoughtOnTheNewWireAtLengtheningIntervalsAndGetsNoSampleThere() throws IOException {
        Pty pty = new Pty();
        rig.run(serial(pty.path()));
        FakeDevice uart = rig.hello(FakeDevice.of(pty, rig.serial), 1);
        ServerSocket forwarder = server(0);
        rig.swap("tcp://127.0.0.1:" + forwarder.getLocalPort() + "?framing=serial");
        FakeDevice tcp = rig.own(FakeDevice.of(forwarder.accept(), rig.serial));
        rig.pass(30 * MS);
        tcp.await("S0");
        rig.publish(10, 6);
        uart.await("N10");
        rig.pass(2000 * MS);
        tcp.send('P', 1, 0);
        tcp.await("P0");
        assertEquals(Set.of("S0", "P0"), Set.copyOf(tcp.frames));
        assertTrue(tcp.frames.toString(), tcp.frames.size() <= 9);
    }

    @Test
    public void whatIsStillOnTheOldWireComesFirst() throws IOException {
        int from = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + from);
        FakeDevice old = rig.hello(FakeDevice.udp(from), 1);
        int to = Loopback.freeUdpPort();
        rig.swap("udp-listen://:" + to);
        FakeDevice next = rig.own(FakeDevice.udp(to));
        rig.loop.run("hold the loop", () -> {
            IntStream.range(0, 100).forEach(number -> old.send('N', 1, number));
            next.send('N', 1, 100);
        });
        rig.awaitNumber(100);
        assertEquals(IntStream.rangeClosed(0, 100).boxed().toList(), rig.protocol.got);
    }

    @Test
    public void eachOfSeveralDevicesKeepsItsOwnSessionAndAStrangerTakesNone() throws IOException {
        int from = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + from);
        FakeDevice unused = rig.hello(FakeDevice.udp(from), 1);
        FakeDevice second = rig.hello(FakeDevice.udp(from), 2);
        int to = Loopback.freeTcpPort();
        rig.swap("tcp-listen://:" + to);
        FakeDevice stranger = rig.own(FakeDevice.tcp(to, rig.prefixed));
        stranger.send('N', 3, 30);
        stranger.send('P', 3, 0);
        stranger.await("P0");
        FakeDevice first = rig.own(FakeDevice.tcp(to, rig.prefixed));
        first.send('N', 1, 10);
        rig.awaitNumber(10);
        rig.publish(7, 6);
        first.await("N7");
        second.await("N7");
        assertEquals(List.of("P0"), stranger.frames);

        rig.passUntil("the silent device to be given up", () -> rig.protocol.events.contains("lost"));
        new DatagramSocket(from, InetAddress.getLoopbackAddress()).close();
    }

    @Test
    public void aDeviceThatStaysBehindKeepsTheOldWireOpenAndIsNamed() throws IOException {
        int from = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + from);
        FakeDevice stays = rig.hello(FakeDevice.udp(from), 1);
        int to = Loopback.freeUdpPort();
        rig.swap("udp-listen://:" + to);
        FakeDevice unused = rig.hello(FakeDevice.udp(to), 2);
        for (int second = 0; second < 8; second++) {
            stays.send('N', 1, second);
            rig.awaitNumber(second);
            rig.pass(1000 * MS);
        }
        assertEquals(List.of("swap_unfinished"), rig.findings());
        rig.passUntil("the old wire to go", () -> rig.findings().isEmpty());
    }

    @Test
    public void aSwapBackEndsTheUnfinishedOneEvenWithOtherParameters() throws IOException {
        int from = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + from);
        FakeDevice stays = rig.hello(FakeDevice.udp(from), 1);
        int to = Loopback.freeUdpPort();
        rig.swap("udp-listen://:" + to);
        FakeDevice unused = rig.hello(FakeDevice.udp(to), 2);
        for (int second = 0; second < 8; second++) {
            stays.send('N', 1, second);
            rig.awaitNumber(second);
            rig.pass(1000 * MS);
        }
        assertEquals(List.of("swap_unfinished"), rig.findings());
        rig.swap("udp-listen://:" + from + "?pace=off");
        assertEquals(List.of(), rig.findings());
    }

    @Test
    public void theOldWireStaysOpenWhileTheProtocolIsAway() throws IOException {
        int from = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + from);
        FakeDevice far = rig.hello(FakeDevice.udp(from), 1);
        rig.links.remove(rig.protocol);
        rig.swap("udp-listen://:" + Loopback.freeUdpPort());
        rig.pass(500 * MS);
        far.send('N', 1, 1);
        rig.passUntil("the frame", () -> rig.fc().drops().containsKey("no_protocol"));
    }

    @Test
    public void inputOfAConnectionThatWaitedThroughAStallShowsItsAge() {
        int port = Loopback.freeTcpPort();
        rig.run("tcp-listen://:" + port);
        rig.loop.run("stall", () -> {
            try {
                FakeDevice far = rig.own(FakeDevice.tcp(port, rig.prefixed));
                far.send('H', 1, 0);
                far.send('N', 1, 1);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            rig.jump(2000 * MS);
        });
        rig.awaitNumber(1);
        assertTrue(rig.protocol.oldestNs.get() >= 2000 * MS);
    }

    @Test
    public void aSwapThatCannotOpenChangesNothing() throws IOException {
        int port = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + port);
        FakeDevice far = rig.hello(FakeDevice.udp(port), 1);
        for (String uri : List.of(
                "serial:/no/such/port",
                "tcp-listen://:" + server(0).getLocalPort(),
                "udq://:1",
                "tcp://:1?framing=cobs")) {
            assertThrows(uri, RefusedException.class, () -> rig.swap(uri));
        }
        far.send('N', 1, 1);
        rig.awaitNumber(1);
        assertEquals("udp-listen://:" + port, rig.fc().at());
    }

    @Test
    public void aBaudRateChangesInPlaceEvenInMidFrame() {
        Pty pty = new Pty();
        rig.run("serial:" + pty.path() + "?baud=115200");
        FakeDevice far = rig.hello(FakeDevice.of(pty, rig.serial), 1);
        byte[] frame = far.encode(NumberProtocol.frame('N', 1, 5, 6));
        rig.feed(far, Arrays.copyOf(frame, 4));
        rig.swap("serial:" + pty.path() + "?baud=230400");
        far.write(Arrays.copyOfRange(frame, 4, frame.length));
        rig.awaitNumber(5);
        assertEquals(23040, rig.fc().bytesPerSecond());
    }

    @Test
    public void aLinkWaitsForItsPortAndKeepsItsSessionThroughAnUnplug() throws IOException {
        Path stable = folder.getRoot().toPath().resolve("by-id");
        rig.run(serial(stable));
        assertTrue(rig.fc().status(), rig.fc().status().startsWith("waiting for " + stable));
        assertEquals(List.of("port_unavailable"), rig.findings());
        for (int plugged = 0; plugged < 3; plugged++) {
            Pty pty = new Pty();
            Files.createSymbolicLink(stable, pty.path());
            rig.passUntil("the port", () -> rig.fc().state() == LinkState.UP);
            FakeDevice far =
                    plugged == 0 ? rig.hello(FakeDevice.of(pty, rig.serial), 1) : FakeDevice.of(pty, rig.serial);
            far.send('N', 1, plugged);
            rig.awaitNumber(plugged);
            assertEquals(List.of(), rig.findings());
            Files.delete(stable);
            far.close();
            Await.until("the loss", () -> rig.fc().state() != LinkState.UP);
        }
        assertEquals(List.of("hello 1", "lost", "reopened", "lost", "reopened", "lost"), rig.protocol.events);
    }

    @Test
    public void aLinkFailsOverWhenItsWireIsLostAndReturnsWhenThatIsBack() throws IOException {
        ServerSocket primary = server(0);
        int primaryPort = primary.getLocalPort();
        ServerSocket fallback = server(0);
        rig.run("tcp://:" + primaryPort, "tcp://:" + fallback.getLocalPort());
        FakeDevice first = rig.hello(FakeDevice.of(primary.accept(), rig.prefixed), 1);
        primary.close();
        first.close();
        FakeDevice second = rig.own(FakeDevice.of(fallback.accept(), rig.prefixed));
        second.send('N', 1, 1);
        rig.awaitNumber(1);
        assertEquals("tcp://:" + primaryPort, rig.fc().planned());

        rig.passUntil("a failed attempt", () -> !rig.findings().isEmpty());
        ServerSocket back = server(primaryPort);
        rig.passUntil("the first address to open", () -> rig.findings().isEmpty());
        rig.own(FakeDevice.of(back.accept(), rig.prefixed)).send('N', 1, 2);
        second.await("end");
        assertEquals(List.of(1, 2), rig.protocol.got);
        assertEquals(List.of("hello 1"), rig.protocol.events);
        assertEquals("", rig.fc().planned());
    }

    @Test
    public void aLinkAlsoFailsOverWhenItsWireFallsSilent() throws IOException {
        Pty pty = new Pty();
        ServerSocket fallback = server(0);
        rig.run(serial(pty.path()), "tcp://:" + fallback.getLocalPort());
        FakeDevice unused = rig.hello(FakeDevice.of(pty, rig.serial), 1);
        rig.pass(1800 * MS);
        FakeDevice second = rig.own(FakeDevice.of(fallback.accept(), rig.prefixed));
        second.send('N', 1, 1);
        rig.awaitNumber(1);
        rig.publish(2, 6);
        second.await("N2");
    }

    @Test
    public void aDiallingLinkLeavesADeadUdpAddressAndTriesItAgainWhenItsFallbackIsLost() throws IOException {
        int port = Loopback.freeUdpPort();
        ServerSocket fallback = server(0);
        rig.apply(LinkRig.link("fc", "client", "udp://:" + port, "tcp://:" + fallback.getLocalPort()));
        FakeDevice second = FakeDevice.of(fallback.accept(), rig.prefixed);
        second.await("H0");
        rig.own(new DatagramSocket(port, InetAddress.getLoopbackAddress()));
        fallback.close();
        second.close();
        rig.passUntil(
                "the first address",
                () -> rig.fc().state() == LinkState.UP && rig.fc().planned().isEmpty());
    }

    @Test
    public void aDiallingLinkRedialsAfterALossButKeepsItsSessionThroughASwap() throws IOException {
        ServerSocket server = server(0);
        rig.apply(LinkRig.link("fc", "client", "tcp://:" + server.getLocalPort()));
        FakeDevice first = FakeDevice.of(server.accept(), rig.prefixed);
        first.await("H0");
        first.close();
        rig.passUntil("the second dial", () -> rig.client.events.size() == 3);
        FakeDevice second = rig.own(FakeDevice.of(server.accept(), rig.prefixed));
        ServerSocket other = server(0);
        rig.swap("tcp://:" + other.getLocalPort());
        FakeDevice third = rig.own(FakeDevice.of(other.accept(), rig.prefixed));
        second.send('P', 1, 4);
        third.await("P4");
        third.send('N', 1, 5);
        second.await("end");
        assertEquals(List.of("up", "lost", "up"), rig.client.events);
    }
}
