package org.skybridge.dds.transport;

import static org.junit.Assert.assertEquals;
import static org.skybridge.dds.fixture.FakeNetwork.MS;
import static org.skybridge.dds.fixture.FakeNetwork.SECOND;
import static org.skybridge.dds.fixture.Gateway.BEST_EFFORT;

import java.util.List;
import org.junit.Test;
import org.skybridge.api.route.Outlet;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.testkit.FakeExchange.FakeInlet;

/** The stream is best effort, so nothing repairs a datagram that goes astray between two sockets. */
public class ConnectedSocketTest {
    private static final int BUSY = ConnectedSocket.BUSY_DATAGRAMS;

    private final FakeNetwork network = new FakeNetwork();
    private final FakeNetwork.Host host = network.host();
    private final Gateway gateway = host.gateway("subnet");
    private final Outlet outlet = gateway.outlet("/a", BEST_EFFORT);
    private FakeInlet inlet;
    private int written;

    private void readAt(Gateway reader) {
        inlet = reader.subscribe("/a", BEST_EFFORT);
        network.run(SECOND);
    }

    private void stream(int samples) {
        for (int i = 0; i < samples; i++) {
            gateway.write(outlet, written++, 16);
            network.run(MS);
        }
        Gateway.assertNumbered(Gateway.bodies(inlet), 0, written, 16);
    }

    @Test
    public void aBusyPortHasASocketUntilItsParticipantLeaves() {
        Gateway reader = host.gateway();
        readAt(reader);
        stream(BUSY / 2);
        assertEquals(0, host.connects);
        stream(BUSY);
        assertEquals(1, host.senders.size());
        reader.engine.close();
        network.settle();
        assertEquals(List.of(), host.senders);
    }

    @Test
    public void aSocketThatFailsLosesNothingAndIsTriedEverMoreSeldom() {
        readAt(host.gateway());
        stream(BUSY);
        host.sendersFail = true;
        stream(10 * BUSY);
        assertEquals(4, host.connects);
        assertEquals(List.of(), host.senders);
    }

    @Test
    public void anotherHostGetsAllFromTheAnnouncedPort() {
        readAt(network.host().gateway("subnet"));
        stream(2 * BUSY);
        assertEquals(0, host.connects);
    }
}
