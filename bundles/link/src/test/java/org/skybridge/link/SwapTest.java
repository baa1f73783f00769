package org.skybridge.link;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.link.Bench.MS;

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
import org.skybridge.api.link.LinkState;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** Sessions that outlive their wires. */
public class SwapTest {
    @Rule
    public final Bench bench = new Bench();

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private static String serial(Object path) {
        return "serial:" + path + "?pace=off";
    }

    private ServerSocket server(int port) throws IOException {
        ServerSocket server = bench.own(new ServerSocket(port, 1, InetAddress.getLoopbackAddress()));
        server.setSoTimeout(60_000);
        return server;
    }

    @Test
    public void aSessionMovesFromSerialToTcpAndBackInOrder() throws IOException {
        Pty pty = new Pty();
        bench.run(serial(pty.path()));
        Far uart = bench.hello(Far.of(pty, bench.serial), 1);
        ServerSocket forwarder = server(0);
        bench.swap("tcp://127.0.0.1:" + forwarder.getLocalPort() + "?framing=serial");
        Far tcp = bench.own(Far.of(forwarder.accept(), bench.serial));
        assertEquals(serial(pty.path()), bench.fc().planned());

        uart.send('N', 1, 1);
        bench.awaitNumber(1);
        bench.publish(10, 6);
        uart.await("N10");
        tcp.send('N', 1, 2);
        bench.awaitNumber(2);
        bench.publish(11, 6);
        tcp.await("N11");

        bench.passUntil("the port to be free", () -> {
            try {
                bench.swap(serial(pty.path()));
                return true;
            } catch (RefusedException e) {
                return false;
            }
        });
        uart.send('N', 1, 3);
        tcp.await("end");
        assertEquals(List.of(1, 2, 3), bench.protocol.got);
        assertEquals(List.of("hello 1"), bench.protocol.events);
        assertEquals("", bench.fc().planned());
    }

    @Test
    public void aSilentDeviceIsSoughtOnTheNewWireAtLengtheningIntervalsAndGetsNoSampleThere() throws IOException {
        Pty pty = new Pty();
        bench.run(serial(pty.path()));
        Far uart = bench.hello(Far.of(pty, bench.serial), 1);
        ServerSocket forwarder = server(0);
        bench.swap("tcp://127.0.0.1:" + forwarder.getLocalPort() + "?framing=serial");
        Far tcp = bench.own(Far.of(forwarder.accept(), bench.serial));
        bench.pass(30 * MS);
        tcp.await("S0");
        bench.publish(10, 6);
        uart.await("N10");
        bench.pass(2000 * MS);
        tcp.send('P', 1, 0);
        tcp.await("P0");
        assertEquals(Set.of("S0", "P0"), Set.copyOf(tcp.frames));
        assertTrue(tcp.frames.toString(), tcp.frames.size() <= 9);
    }

    @Test
    public void whatIsStillOnTheOldWireComesFirst() throws IOException {
        int from = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + from);
        Far old = bench.hello(Far.udp(from), 1);
        int to = Loopback.freeUdpPort();
        bench.swap("udp-listen://:" + to);
        Far next = bench.own(Far.udp(to));
        bench.loop.run("hold the loop", () -> {
            IntStream.range(0, 100).forEach(number -> old.send('N', 1, number));
            next.send('N', 1, 100);
        });
        bench.awaitNumber(100);
        assertEquals(IntStream.rangeClosed(0, 100).boxed().toList(), bench.protocol.got);
    }

    @Test
    public void eachOfSeveralDevicesKeepsItsOwnSessionAndAStrangerTakesNone() throws IOException {
        int from = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + from);
        Far unused = bench.hello(Far.udp(from), 1);
        Far second = bench.hello(Far.udp(from), 2);
        int to = Loopback.freeTcpPort();
        bench.swap("tcp-listen://:" + to);
        Far stranger = bench.own(Far.tcp(to, bench.prefixed));
        stranger.send('N', 3, 30);
        stranger.send('P', 3, 0);
        stranger.await("P0");
        Far first = bench.own(Far.tcp(to, bench.prefixed));
        first.send('N', 1, 10);
        bench.awaitNumber(10);
        bench.publish(7, 6);
        first.await("N7");
        second.await("N7");
        assertEquals(List.of("P0"), stranger.frames);

        bench.passUntil("the silent device to be given up", () -> bench.protocol.events.contains("lost"));
        new DatagramSocket(from, InetAddress.getLoopbackAddress()).close();
    }

    @Test
    public void aDeviceThatStaysBehindKeepsTheOldWireOpenAndIsNamed() throws IOException {
        int from = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + from);
        Far stays = bench.hello(Far.udp(from), 1);
        int to = Loopback.freeUdpPort();
        bench.swap("udp-listen://:" + to);
        Far unused = bench.hello(Far.udp(to), 2);
        for (int second = 0; second < 8; second++) {
            stays.send('N', 1, second);
            bench.awaitNumber(second);
            bench.pass(1000 * MS);
        }
        assertEquals(List.of("swap_unfinished"), bench.findings());
        bench.passUntil("the old wire to go", () -> bench.findings().isEmpty());
    }

    @Test
    public void theOldWireStaysOpenWhileTheProtocolIsAway() throws IOException {
        int from = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + from);
        Far far = bench.hello(Far.udp(from), 1);
        bench.links.remove(bench.protocol);
        bench.swap("udp-listen://:" + Loopback.freeUdpPort());
        bench.pass(500 * MS);
        far.send('N', 1, 1);
        bench.passUntil("the frame", () -> bench.fc().drops().containsKey("no_protocol"));
    }

    @Test
    public void inputOfAConnectionThatWaitedThroughAStallShowsItsAge() {
        int port = Loopback.freeTcpPort();
        bench.run("tcp-listen://:" + port);
        bench.loop.run("stall", () -> {
            try {
                Far far = bench.own(Far.tcp(port, bench.prefixed));
                far.send('H', 1, 0);
                far.send('N', 1, 1);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            bench.jump(2000 * MS);
        });
        bench.awaitNumber(1);
        assertTrue(bench.protocol.oldestNs.get() >= 2000 * MS);
    }

    @Test
    public void aSwapThatCannotOpenChangesNothing() throws IOException {
        int port = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + port);
        Far far = bench.hello(Far.udp(port), 1);
        for (String uri : List.of(
                "serial:/no/such/port",
                "tcp-listen://:" + server(0).getLocalPort(),
                "udq://:1",
                "tcp://:1?framing=cobs")) {
            assertThrows(uri, RefusedException.class, () -> bench.swap(uri));
        }
        far.send('N', 1, 1);
        bench.awaitNumber(1);
        assertEquals("udp-listen://:" + port, bench.fc().at());
    }

    @Test
    public void aBaudRateChangesInPlaceEvenInMidFrame() {
        Pty pty = new Pty();
        bench.run("serial:" + pty.path() + "?baud=115200");
        Far far = bench.hello(Far.of(pty, bench.serial), 1);
        byte[] frame = far.encode(Numbers.frame('N', 1, 5, 6));
        bench.feed(far, Arrays.copyOf(frame, 4));
        bench.swap("serial:" + pty.path() + "?baud=230400");
        far.write(Arrays.copyOfRange(frame, 4, frame.length));
        bench.awaitNumber(5);
        assertEquals(23040, bench.fc().bytesPerSecond());
    }

    @Test
    public void aLinkWaitsForItsPortAndKeepsItsSessionThroughAnUnplug() throws IOException {
        Path stable = folder.getRoot().toPath().resolve("by-id");
        bench.run(serial(stable));
        assertTrue(bench.fc().status(), bench.fc().status().startsWith("waiting for " + stable));
        assertEquals(List.of("port_unavailable"), bench.findings());
        for (int plugged = 0; plugged < 3; plugged++) {
            Pty pty = new Pty();
            Files.createSymbolicLink(stable, pty.path());
            bench.passUntil("the port", () -> bench.fc().state() == LinkState.UP);
            Far far = plugged == 0 ? bench.hello(Far.of(pty, bench.serial), 1) : Far.of(pty, bench.serial);
            far.send('N', 1, plugged);
            bench.awaitNumber(plugged);
            assertEquals(List.of(), bench.findings());
            Files.delete(stable);
            far.close();
            Await.until("the loss", () -> bench.fc().state() != LinkState.UP);
        }
        assertEquals(List.of("hello 1", "lost", "reopened", "lost", "reopened", "lost"), bench.protocol.events);
    }

    @Test
    public void aLinkFailsOverWhenItsWireIsLostAndReturnsWhenThatIsBack() throws IOException {
        ServerSocket primary = server(0);
        int primaryPort = primary.getLocalPort();
        ServerSocket fallback = server(0);
        bench.run("tcp://:" + primaryPort, "tcp://:" + fallback.getLocalPort());
        Far first = bench.hello(Far.of(primary.accept(), bench.prefixed), 1);
        primary.close();
        first.close();
        Far second = bench.own(Far.of(fallback.accept(), bench.prefixed));
        second.send('N', 1, 1);
        bench.awaitNumber(1);
        assertEquals("tcp://:" + primaryPort, bench.fc().planned());

        bench.passUntil("a failed attempt", () -> !bench.findings().isEmpty());
        ServerSocket back = server(primaryPort);
        bench.passUntil("the first address to open", () -> bench.findings().isEmpty());
        bench.own(Far.of(back.accept(), bench.prefixed)).send('N', 1, 2);
        second.await("end");
        assertEquals(List.of(1, 2), bench.protocol.got);
        assertEquals(List.of("hello 1"), bench.protocol.events);
        assertEquals("", bench.fc().planned());
    }

    @Test
    public void aLinkAlsoFailsOverWhenItsWireFallsSilent() throws IOException {
        Pty pty = new Pty();
        ServerSocket fallback = server(0);
        bench.run(serial(pty.path()), "tcp://:" + fallback.getLocalPort());
        Far unused = bench.hello(Far.of(pty, bench.serial), 1);
        bench.pass(1800 * MS);
        Far second = bench.own(Far.of(fallback.accept(), bench.prefixed));
        second.send('N', 1, 1);
        bench.awaitNumber(1);
        bench.publish(2, 6);
        second.await("N2");
    }

    @Test
    public void aDiallingLinkLeavesADeadUdpAddressAndTriesItAgainWhenItsFallbackIsLost() throws IOException {
        int port = Loopback.freeUdpPort();
        ServerSocket fallback = server(0);
        bench.apply(Bench.link("fc", "client", "udp://:" + port, "tcp://:" + fallback.getLocalPort()));
        Far second = Far.of(fallback.accept(), bench.prefixed);
        second.await("H0");
        bench.own(new DatagramSocket(port, InetAddress.getLoopbackAddress()));
        fallback.close();
        second.close();
        bench.passUntil(
                "the first address",
                () -> bench.fc().state() == LinkState.UP && bench.fc().planned().isEmpty());
    }

    @Test
    public void aDiallingLinkRedialsAfterALossButKeepsItsSessionThroughASwap() throws IOException {
        ServerSocket server = server(0);
        bench.apply(Bench.link("fc", "client", "tcp://:" + server.getLocalPort()));
        Far first = Far.of(server.accept(), bench.prefixed);
        first.await("H0");
        first.close();
        bench.passUntil("the second dial", () -> bench.client.events.size() == 3);
        Far second = bench.own(Far.of(server.accept(), bench.prefixed));
        ServerSocket other = server(0);
        bench.swap("tcp://:" + other.getLocalPort());
        Far third = bench.own(Far.of(other.accept(), bench.prefixed));
        second.send('P', 1, 4);
        third.await("P4");
        third.send('N', 1, 5);
        second.await("end");
        assertEquals(List.of("up", "lost", "up"), bench.client.events);
    }
}
