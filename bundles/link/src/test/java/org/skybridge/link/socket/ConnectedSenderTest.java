package org.skybridge.link.socket;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.api.link.Datagrams;
import org.skybridge.link.LinkRig;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.host.ThisHost;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Await;

public class ConnectedSenderTest {
    @Rule
    public final LinkRig rig = new LinkRig();

    private final LinkHealth health = new LinkHealth("ros");
    private final ByteBuffer datagram = ByteBuffer.wrap(new byte[] {1, 2, 3}).position(1);
    private OwnSockets sockets;
    private DatagramChannel far;
    private InetSocketAddress to;

    @Before
    public void listen() throws IOException {
        sockets = rig.own(new OwnSockets(new LinkServices(rig.loop, null, null, new ThisHost()), health));
        far = rig.own(DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
        to = (InetSocketAddress) far.getLocalAddress();
    }

    @Test(timeout = 30_000)
    public void itSendsAndCountsWithoutMovingThePositionOrAllocating() throws IOException {
        Datagrams.Sender sender = sockets.connect(to);
        assertTrue(sender.send(datagram));
        ByteBuffer got = ByteBuffer.allocate(8);
        far.receive(got);
        assertEquals(ByteBuffer.wrap(new byte[] {2, 3}), got.flip());
        assertEquals(1, datagram.position());
        assertEquals(List.of(1L, 2L), List.of(health.framesOut, health.bytesOut));
        assertEquals(0, Allocation.bytesPerRun(5000, () -> sender.send(datagram)));
    }

    @Test
    public void aPortThatHasClosedIsReportedAndNoDropIsCounted() throws IOException {
        Datagrams.Sender sender = sockets.connect(to);
        far.close();
        Await.until("the refusal", () -> !sender.send(datagram));
        assertEquals(1, datagram.position());
        assertEquals(Map.of(), health.dropped());
    }

    @Test
    public void theyAreLimitedAndGoWithTheirEngine() {
        List<Datagrams.Sender> senders = Stream.generate(() -> sockets.connect(to))
                .limit(OwnSockets.MAX_SENDERS)
                .toList();
        assertNull(sockets.connect(to));
        senders.get(0).close();
        assertNotNull(sockets.connect(to));
        sockets.close();
        senders.forEach(sender -> assertFalse(sender.send(datagram)));
    }
}
