package org.skybridge.link;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.link.Bench.MS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;
import org.skybridge.frame.ZenohSerialFraming;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** Slow lines, and lines on which nothing makes sense. */
public class LineTest {
    @Rule
    public final Bench bench = new Bench();

    private Far serial(String parameters) {
        Pty pty = new Pty();
        bench.run("serial:" + pty.path() + parameters);
        return bench.own(Far.of(pty, bench.serial));
    }

    private void assertFinding(String code, Far far, byte[] bytes) {
        bench.feed(far, bytes);
        bench.pass(2200 * MS);
        assertEquals(List.of(code), bench.findings());
    }

    private static byte[] mavlinkHeartbeats(int count) {
        ByteBuffer bytes = ByteBuffer.allocate(21 * count);
        for (int i = 0; i < count; i++) {
            bytes.put(HexFormat.of().parseHex("fd090000" + "000101000000" + "00000000020c1d0303" + "5ac1"));
        }
        return bytes.array();
    }

    @Test
    public void aSettledLinkIsLookedAtOnceASecond() {
        bench.hello(serial(""), 1);
        long before = supervisions();
        bench.pass(10_000 * MS);
        assertEquals(10, supervisions() - before);
    }

    private long supervisions() {
        bench.jump(0);
        return bench.loop.info().work().stream()
                .filter(work -> work.name().equals("fc supervision"))
                .mapToLong(LoopInfo.Work::runs)
                .sum();
    }

    @Test
    public void twiceALinesCapacityLeavesAtItsRateAndControlWaitsOneFrameAtMost() {
        Far far = bench.hello(serial("?baud=230400"), 1);
        int frameBytes = far.encode(Numbers.frame('N', 0, 1, 85)).length;
        assertEquals(92, frameBytes);
        for (int ms = 1; ms <= 2500; ms++) {
            if (ms % 2 == 0) {
                bench.publish(ms, 85);
            }
            bench.jump(MS);
            long ahead = bench.fc().bytesOut() - ms * 23_040L / 1000;
            assertTrue("at " + ms + " ms, ahead by " + ahead, ahead <= frameBytes + 46 && ahead >= -frameBytes);
        }
        long before = bench.fc().framesOut();
        far.send('P', 1, 0);
        far.await("P0");
        assertEquals(before, far.frames.indexOf("P0"));
        assertEquals(Set.of("too_old"), bench.fc().drops().keySet());
        assertEquals(List.of("dropped_for_device", "line_saturated"), bench.findings());
    }

    @Test
    public void aPeerThatStopsReadingIsDroppedAndNamedAndOthersDoNotNotice() throws IOException {
        int port = Loopback.freeTcpPort();
        bench.run("tcp-listen://:" + port);
        Far healthy = bench.hello(Far.tcp(port, bench.prefixed), 1);
        Socket stuck = bench.own(new Socket(InetAddress.getLoopbackAddress(), port));
        stuck.getOutputStream().write(healthy.encode(Numbers.frame('H', 2, 0, 6)));
        Await.until("the session", () -> bench.fc().sessions() == 2);
        int sent = 0;
        for (; sent < 5000 && !bench.protocol.events.contains("lost"); sent++) {
            bench.publish(sent, 50_000);
            healthy.await("N" + sent);
            bench.jump(100 * MS);
        }
        assertEquals(List.of("dropped_for_device", "stuck_peer"), bench.findings());
        assertTrue(bench.links.findings().get(1).problem().contains(":" + stuck.getLocalPort()));
        assertEquals(sent, healthy.frames.size());
    }

    /** Load slows some round trips, but only the kernel's delay of 40 ms slows them all. */
    @Test
    public void aPeerThatWritesLengthsApartDoesNotWaitForDelayedAcknowledgements() throws IOException {
        int port = Loopback.freeTcpPort();
        bench.run("tcp-listen://:" + port);
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        Far far = bench.hello(Far.of(socket, bench.prefixed), 1);
        socket.setTcpNoDelay(false);
        int quick = 0;
        for (int i = 0; i < 200 && quick < 30; i++) {
            byte[] ping = far.encode(Numbers.frame('P', 1, i, 6));
            long startNs = System.nanoTime();
            far.write(Arrays.copyOf(ping, 2));
            far.write(Arrays.copyOfRange(ping, 2, ping.length));
            far.await("P" + i);
            quick += System.nanoTime() - startNs < 35 * MS ? 1 : 0;
        }
        assertEquals(30, quick);
    }

    @Test
    public void silenceIsReportedUntilADeviceSpeaks() {
        Far far = serial("");
        bench.pass(6500 * MS);
        assertEquals(List.of("no_bytes"), bench.findings());
        bench.hello(far, 1);
        bench.pass(10_000 * MS);
        assertEquals(List.of(), bench.findings());
    }

    @Test
    public void noiseIsTakenForAWrongBaudRate() {
        Far far = serial("");
        for (long seed = 0; seed < 10; seed++) {
            byte[] noise = new byte[2000];
            new Random(seed).nextBytes(noise);
            assertFinding("noise", far, noise);
        }
    }

    @Test
    public void mavlinkIsNamedOnASerialPort() {
        byte[] stream = mavlinkHeartbeats(5);
        assertFinding("mavlink", serial(""), Arrays.copyOfRange(stream, 7, stream.length));
    }

    @Test
    public void mavlinkAndTheOtherProtocolAreNamedOnAUdpPort() throws IOException {
        int port = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + port);
        Far far = bench.own(Far.udp(port));
        assertFinding("mavlink", far, mavlinkHeartbeats(1));
        assertFinding("other_protocol", far, Numbers.frame('c', 0, 0, 6));
    }

    @Test
    public void theOtherProtocolsFramingIsNamedOnASerialPort() {
        assertFinding("other_protocol", serial(""), HexFormat.of().parseHex("020101010101010100"));
        assertTrue(bench.links.findings().get(0).problem().startsWith(new ZenohSerialFraming().name()));
    }

    @Test
    public void aPortWithoutPermissionSaysWhatToDo() {
        AtomicBoolean plugged = new AtomicBoolean();
        bench.links.add(new Transport() {
            @Override
            public Set<String> schemes() {
                return Set.of("locked");
            }

            @Override
            public Medium medium() {
                return Medium.SERIAL;
            }

            @Override
            public void check(LinkUri uri) {}

            @Override
            public Port open(LinkUri uri) throws IOException {
                throw plugged.get() ? new AccessDeniedException(uri.target()) : new PortAbsentException("absent");
            }
        });
        bench.run("locked:/dev/ttyACM9");
        plugged.set(true);
        bench.passUntil("the finding", () -> bench.findings().equals(List.of("no_permission")));
        assertTrue(bench.links.findings().get(0).advice().contains("dialout"));
    }

    @Test
    public void autoBaudTriesEachRateUntilAFramePassesAndThenStays() {
        Far far = serial("?baud=auto");
        assertEquals(92_160, bench.fc().bytesPerSecond());
        bench.passUntil("the third rate", () -> bench.fc().bytesPerSecond() == 5760);
        bench.hello(far, 1);
        bench.pass(20_000 * MS);
        assertTrue(bench.fc().at(), bench.fc().at().endsWith("?baud=57600"));
        assertEquals("", bench.fc().planned());
    }
}
