package org.skybridge.link;

import static org.junit.Assert.assertEquals;
import static org.skybridge.link.Bench.MS;

import java.io.IOException;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.testkit.Loopback;

/** What follows a datagram that came alone, after which the socket is not read until it is empty. */
public class DatagramTest {
    @Rule
    public final Bench bench = new Bench();

    private Far far;

    @Before
    public void sendOneAlone() throws IOException {
        int port = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + port);
        far = bench.hello(Far.udp(port), 1);
        bench.jump(MS);
    }

    @Test
    public void aBurstArrivesWhole() {
        bench.loop.run("burst", () -> List.of(1, 2, 3).forEach(number -> far.send('N', 1, number)));
        bench.awaitNumber(3);
        assertEquals(List.of(1, 2, 3), List.copyOf(bench.protocol.got));
    }

    @Test
    public void whatLayThroughAStallShowsItsAge() {
        bench.loop.run("stall", () -> {
            far.send('N', 1, 1);
            bench.jump(2000 * MS);
        });
        bench.awaitNumber(1);
        assertEquals(2000 * MS, bench.protocol.oldestNs.get());
    }
}
