package org.skybridge.link.diagnosis;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.link.LinkRig.MS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.link.FakeDevice;
import org.skybridge.link.LinkRig;
import org.skybridge.link.NumberProtocol;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;
import org.skybridge.transport.udp.UdpTransport;

/** Slow lines, and lines on which nothing makes sense. */
public class LineTest {
    @Rule
    public final LinkRig rig = new LinkRig();

    private FakeDevice serial(String parameters) {
        Pty pty = new Pty();
        rig.run("serial:" + pty.path() + parameters);
        return rig.own(FakeDevice.of(pty, rig.serial));
    }

    private void assertFinding(String code, FakeDevice far, byte[] bytes) {
        rig.feed(far, bytes);
        rig.pass(2200 * MS);
        assertEquals(List.of(code), rig.findings());
    }

    private static byte[] mavlinkHeartbeats(int count) {
        ByteBuffer bytes = ByteBuffer.allocate(21 * count);
        for (int i = 0; i < count; i++) {
            ByteBuffer frame = Frames.begin(ByteBuffer.allocate(21).order(ByteOrder.LITTLE_ENDIAN), i, 0x0101, 0);
            bytes.put(Frames.finish(frame.put(HexFormat.of().parseHex("00000000020c1d0303")), 50));
        }
        return bytes.array();
    }

    @Test
    public void aSettledLinkIsLookedAtOnceASecond() {
        rig.hello(serial(""), 1);
        long before = supervisions();
        rig.pass(10_000 * MS);
        assertEquals(10, supervisions() - before);
    }

    private long supervisions() {
        rig.jump(0);
        return rig.loop.info().work().stream()
                .filter(work -> work.name().equals("fc supervision"))
                .mapToLong(LoopInfo.Work::runs)
                .sum();
    }

    @Test
    public void twiceALinesCapacityLeavesAtItsRateAndControlWaitsOneFrameAtMost() {
        FakeDevice far = rig.hello(serial("?baud=230400"), 1);
        int frameBytes = far.encode(NumberProtocol.frame('N', 0, 1, 85)).length;
        assertEquals(92, frameBytes);
        for (int ms = 1; ms <= 2500; ms++) {
            if (ms % 2 == 0) {
                rig.publish(ms, 85);
            }
            rig.jump(MS);
            long ahead = rig.fc().bytesOut() - ms * 23_040L / 1000;
            assertTrue("at " + ms + " ms, ahead by " + ahead, ahead <= frameBytes + 46 && ahead >= -frameBytes);
        }
        long before = rig.fc().framesOut();
        far.send('P', 1, 0);
        far.await("P0");
        assertEquals(before, far.frames.indexOf("P0"));
        assertEquals(Set.of("too_old"), rig.fc().drops().keySet());
        assertEquals(List.of("dropped_for_device", "line_saturated"), rig.findings());
    }

    @Test
    public void aProviderThatArrivesDoesNotLetALineRunAheadOfItsRate() {
        FakeDevice far = rig.hello(serial("?baud=9600"), 1);
        rig.publish(1, 85);
        rig.publish(2, 85);
        far.await("N1");
        rig.links.add(new UdpTransport());
        rig.jump(MS);
        assertEquals(1, rig.fc().framesOut());
        rig.jump(100 * MS);
        far.await("N2");
    }

    @Test
    public void aPeerThatStopsReadingIsDroppedAndNamedAndOthersDoNotNotice() throws IOException {
        int port = Loopback.freeTcpPort();
        rig.run("tcp-listen://:" + port);
        FakeDevice healthy = rig.hello(FakeDevice.tcp(port, rig.prefixed), 1);
        Socket stuck = rig.own(new Socket(InetAddress.getLoopbackAddress(), port));
        stuck.getOutputStream().write(healthy.encode(NumberProtocol.frame('H', 2, 0, 6)));
        Await.until("the session", () -> rig.fc().sessions() == 2);
        int sent = 0;
        for (; sent < 5000 && !rig.protocol.events.contains("lost"); sent++) {
            rig.publish(sent, 50_000);
            healthy.await("N" + sent);
            rig.jump(100 * MS);
        }
        assertEquals(List.of("dropped_for_device", "stuck_peer"), rig.findings());
        assertTrue(rig.links.findings().get(1).problem().contains(":" + stuck.getLocalPort()));
        assertEquals(sent, healthy.frames.size());
    }

    /** Load slows some round trips, but only the kernel's delay of 40 ms slows them all. */
    @Test
    public void aPeerThatWritesLengthsApartDoesNotWaitForDelayedAcknowledgements() throws IOException {
        int port = Loopback.freeTcpPort();
        rig.run("tcp-listen://:" + port);
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        FakeDevice far = rig.hello(FakeDevice.of(socket, rig.prefixed), 1);
        socket.setTcpNoDelay(false);
        int quick = 0;
        for (int i = 0; i < 200 && quick < 30; i++) {
            byte[] ping = far.encode(NumberProtocol.frame('P', 1, i, 6));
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
        FakeDevice far = serial("");
        rig.pass(6500 * MS);
        assertEquals(List.of("no_bytes"), rig.findings());
        rig.hello(far, 1);
        rig.pass(10_000 * MS);
        assertEquals(List.of(), rig.findings());
    }

    @Test
    public void noiseIsTakenForAWrongBaudRate() {
        FakeDevice far = serial("");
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
        rig.run("udp-listen://:" + port);
        FakeDevice far = rig.own(FakeDevice.udp(port));
        assertFinding("mavlink", far, mavlinkHeartbeats(1));
        assertFinding("other_protocol", far, NumberProtocol.frame('c', 0, 0, 6));
    }

    @Test
    public void theOtherProtocolsFramingIsNamedOnASerialPort() {
        assertFinding("other_protocol", serial(""), HexFormat.of().parseHex("020101010101010100"));
        assertTrue(rig.links.findings().get(0).problem().startsWith(new ZenohSerialFraming().name()));
    }

    @Test
    public void aHandshakeOfTheOtherFramingIsNamedThoughBootMessagesCameBeforeIt() {
        assertFinding("other_protocol", serial(""), HexFormat.of().parseHex("626f6f740a" + "020101010101010100"));
    }

    @Test
    public void aPortWithoutPermissionSaysWhatToDo() {
        AtomicBoolean plugged = new AtomicBoolean();
        rig.links.add(new Transport() {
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
        rig.run("locked:/dev/ttyACM9");
        plugged.set(true);
        rig.passUntil("the finding", () -> rig.findings().equals(List.of("no_permission")));
        assertTrue(rig.links.findings().get(0).advice().contains("dialout"));
    }

    @Test
    public void autoBaudTriesEachRateUntilAFramePassesAndThenStays() {
        FakeDevice far = serial("?baud=auto");
        assertEquals(92_160, rig.fc().bytesPerSecond());
        rig.passUntil("the third rate", () -> rig.fc().bytesPerSecond() == 5760);
        rig.hello(far, 1);
        rig.pass(20_000 * MS);
        assertTrue(rig.fc().at(), rig.fc().at().endsWith("?baud=57600"));
        assertEquals("", rig.fc().planned());
    }
}
