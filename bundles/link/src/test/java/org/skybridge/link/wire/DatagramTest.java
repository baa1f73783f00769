package org.skybridge.link.wire;

import static org.junit.Assert.assertEquals;
import static org.skybridge.link.LinkRig.MS;

import java.io.IOException;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.link.FakeDevice;
import org.skybridge.link.LinkRig;
import org.skybridge.testkit.Loopback;

/** What follows a datagram that came alone, after which the socket is not read until it is empty. */
public class DatagramTest {
    @Rule
    public final LinkRig rig = new LinkRig();

    private FakeDevice far;

    @Before
    public void sendOneAlone() throws IOException {
        int port = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + port);
        far = rig.hello(FakeDevice.udp(port), 1);
        rig.jump(MS);
    }

    @Test
    public void aBurstArrivesWhole() {
        rig.loop.run("burst", () -> List.of(1, 2, 3).forEach(number -> far.send('N', 1, number)));
        rig.awaitNumber(3);
        assertEquals(List.of(1, 2, 3), List.copyOf(rig.protocol.got));
    }

    @Test
    public void whatLayThroughAStallShowsItsAge() {
        rig.loop.run("stall", () -> {
            far.send('N', 1, 1);
            rig.jump(2000 * MS);
        });
        rig.awaitNumber(1);
        assertEquals(2000 * MS, rig.protocol.oldestNs.get());
    }
}
