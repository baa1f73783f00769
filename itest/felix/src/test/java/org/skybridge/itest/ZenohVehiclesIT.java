package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.skybridge.itest.ZenohLab.numbers;

import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** Two zenoh-pico vehicles that want the same commands, and say nothing unasked. */
public class ZenohVehiclesIT {
    private static final String COMMANDS = "uav/fmu/in/command";

    @Rule
    public final ZenohLab lab = new ZenohLab();

    @Test
    public void theFirstKeepsThemUntilItFreezesThoughItsLeaseRunsOn() throws Exception {
        int port = Loopback.freeTcpPort();
        String endpoint = "tcp/127.0.0.1:" + port;
        Needs.peer("zenoh-pico-" + ZenohLab.PICO);
        Gateway gateway = lab.gateway(
                "links: { mcus: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:" + port + "', lease: 600s } }");
        lab.pico(ZenohLab.PICO, endpoint, "z_pub", "-k", COMMANDS);
        Launched first = lab.pico(ZenohLab.PICO, endpoint, "z_sub", "-k", COMMANDS);
        first.awaitOutput("Received");
        Launched second = lab.pico(ZenohLab.PICO, endpoint, "z_sub", "-k", COMMANDS);
        gateway.launched().awaitOutput("is refused");
        int before = numbers(first, COMMANDS).size();
        Await.until("commands for 8 s", () -> numbers(first, COMMANDS).size() >= before + 8);
        assertEquals(List.of(), numbers(second, COMMANDS));

        first.signal("STOP");
        second.awaitOutput("Received");
        assertFalse(gateway.log(), gateway.log().contains("ended"));
    }
}
