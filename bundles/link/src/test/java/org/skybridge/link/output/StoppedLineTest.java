package org.skybridge.link.output;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.link.LinkRig.MS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.wire.Framing;
import org.skybridge.link.FakeDevice;
import org.skybridge.link.LinkRig;
import org.skybridge.link.NumberProtocol;
import org.skybridge.link.host.KernelQueue;
import org.skybridge.link.host.LinuxQueues;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** Lines that stop taking bytes. The channels are real; what their kernel still holds is the test's to say. */
public class StoppedLineTest {
    @Rule
    public final LinkRig rig = new LinkRig();

    private final Driver driver = new Driver();

    private static final class Driver implements KernelQueue {
        final AtomicInteger questions = new AtomicInteger();
        final AtomicInteger discards = new AtomicInteger();
        volatile int bytes;
        volatile long healthyDelayNs = 5 * MS;

        @Override
        public int bytes() {
            questions.incrementAndGet();
            return bytes;
        }

        @Override
        public long healthyDelayNs() {
            return healthyDelayNs;
        }

        @Override
        public void discard() {
            discards.incrementAndGet();
        }
    }

    private FakeDevice serial() {
        rig.kernel = driver;
        rig.protocol.expiring = true;
        Pty pty = new Pty();
        rig.run("serial:" + pty.path() + "?pace=off");
        FakeDevice far = rig.hello(FakeDevice.of(pty, rig.serial), 1);
        Await.until("the watch", () -> driver.questions.get() > 0);
        return far;
    }

    private FakeDevice tcp(NumberProtocol protocol) throws IOException {
        rig.kernel = driver;
        protocol.expiring = true;
        rig.links.add(protocol);
        int port = Loopback.freeTcpPort();
        rig.apply(LinkRig.link("fc", protocol.info().name(), "tcp-listen://:" + port));
        FakeDevice far = rig.own(FakeDevice.tcp(port, rig.prefixed));
        far.send('H', 1, 0);
        Await.until("the session", () -> protocol.events.contains("hello 1"));
        rig.publish(0, 6);
        far.await("N0");
        Await.until("the watch", () -> driver.questions.get() > 0);
        return far;
    }

    /** Publishes 50 commands a second, numbered from 1. The kernel keeps all that it is given meanwhile. */
    private void stopFor(int ms) {
        driver.bytes = Integer.MAX_VALUE;
        for (int i = 1; i <= ms / 20; i++) {
            rig.publish(i, 6);
            rig.jump(20 * MS);
        }
    }

    private static NumberProtocol protocol(ProtocolInfo.Trait... traits) {
        return new NumberProtocol("other", Framing.XRCE_SERIAL, traits);
    }

    @Test
    public void aStoppedDriverGetsOneCommandWhichIsFlushedWhenItExpires() {
        FakeDevice far = serial();
        stopFor(480);
        assertEquals(0, driver.discards.get());
        rig.pass(40 * MS);
        assertEquals(1, rig.fc().framesOut());
        assertEquals(1, driver.discards.get());
        assertEquals(List.of(DropReason.LINE_STOPPED), rig.protocol.takenBack);
        assertTrue(rig.findings().contains("line_stopped"));

        rig.pass(1000 * MS);
        driver.bytes = 0;
        rig.publish(999, 6);
        rig.pass(20 * MS);
        far.await("N999");
        assertEquals(List.of("N1", "N999"), far.frames);
        rig.pass(61_000 * MS);
        assertFalse(rig.findings().contains("line_stopped"));
    }

    @Test
    public void aShortStopLosesNothing() {
        FakeDevice far = serial();
        stopFor(300);
        driver.bytes = 0;
        rig.pass(20 * MS);
        far.await("N15");
        assertEquals(15, far.frames.size());
        assertEquals(List.of(), rig.protocol.takenBack);
    }

    @Test
    public void aLastCommandIsFlushedThoughNothingFollowsIt() {
        serial();
        stopFor(20);
        rig.pass(500 * MS);
        assertEquals(1, driver.discards.get());
    }

    @Test
    public void aHealthyLineIsAskedOncePerHealthyDelayAndNotPerSample() {
        FakeDevice far = serial();
        for (int i = 1; i <= 500; i++) {
            rig.publish(i, 6);
            rig.jump(MS / 10);
        }
        far.await("N500");
        assertTrue("asked " + driver.questions, driver.questions.get() <= 12);
    }

    @Test
    public void aPeerThatReconnectsIsResetWhenACommandExpiresInItsConnection() throws IOException {
        NumberProtocol protocol = protocol(ProtocolInfo.Trait.SERVES_DEVICES, ProtocolInfo.Trait.PEERS_RECONNECT);
        FakeDevice far = tcp(protocol);
        rig.pass(600 * MS);
        stopFor(480);
        assertEquals(List.of("hello 1"), protocol.events);
        rig.pass(40 * MS);
        far.await("end");
        assertEquals(List.of("hello 1", "lost"), protocol.events);
        assertEquals(List.of(DropReason.LINE_STOPPED), protocol.takenBack);
    }

    @Test
    public void aPeerThatWouldNeverReconnectKeepsItsConnectionThroughAFade() throws IOException {
        FakeDevice far = tcp(protocol(ProtocolInfo.Trait.SERVES_DEVICES));
        rig.pass(600 * MS);
        stopFor(3000);
        assertTrue(rig.findings().contains("line_stopped"));
        driver.bytes = 0;
        rig.pass(20 * MS);
        far.await("N150");
        assertEquals(List.of("N0", "N1"), far.frames.subList(0, 2));
        assertTrue(far.frames.toString(), far.frames.size() <= 2 + 25);
    }

    @Test
    public void aPathWithALongDelayIsNeitherHeldUpNorReset() throws IOException {
        driver.healthyDelayNs = 750 * MS;
        NumberProtocol protocol = protocol(ProtocolInfo.Trait.SERVES_DEVICES, ProtocolInfo.Trait.PEERS_RECONNECT);
        FakeDevice far = tcp(protocol);
        rig.pass(600 * MS);
        int frameBytes = far.encode(NumberProtocol.frame('N', 0, 0, 1000)).length;
        for (int i = 1; i <= 500; i++) {
            // 700 ms of traffic is always on its way.
            driver.bytes = Math.min(i, 7) * frameBytes;
            rig.publish(i, 1000);
            far.await("N" + i);
            rig.jump(100 * MS);
        }
        assertEquals(List.of("hello 1"), protocol.events);
    }

    @Test
    public void linuxTellsWhatASocketStillHolds() throws IOException {
        try (ServerSocketChannel server =
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                SocketChannel near = SocketChannel.open(server.getLocalAddress());
                SocketChannel far = server.accept()) {
            KernelQueue queue = LinuxQueues.ofSocket(near);
            assertEquals(0, queue.bytes());
            near.configureBlocking(false);
            long written = 0;
            for (int count = 1; count > 0; written += count) {
                count = near.write(ByteBuffer.allocate(1 << 16));
            }
            assertTrue(queue.bytes() > 0);
            assertTrue(
                    "delay " + queue.healthyDelayNs(),
                    queue.healthyDelayNs() > 50 * MS && queue.healthyDelayNs() < 1000 * MS);
            while (written > 0) {
                written -= far.read(ByteBuffer.allocate(1 << 16));
            }
            Await.until("the acknowledgement", () -> queue.bytes() == 0);
        }
    }
}
