package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.itest.ZenohLab.numbers;

import java.io.IOException;
import java.util.Collections;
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

    private final int port = Loopback.freeTcpPort();
    private final String endpoint = "tcp/127.0.0.1:" + port;

    /** The long lease keeps a frozen vehicle's session open, so that only the probes can find it out. */
    private Gateway gatewayWithCommands() throws IOException {
        Needs.peer("zenoh-pico-" + ZenohLab.PICO);
        Gateway gateway = lab.gateway(
                "links: { mcus: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:" + port + "', lease: 600s } }");
        lab.pico(ZenohLab.PICO, endpoint, "z_pub", "-k", COMMANDS);
        return gateway;
    }

    @Test
    public void aFrozenVehicleIsNamedAndAWildcardTwinThenTakesOverForGood() throws Exception {
        Gateway gateway = gatewayWithCommands();
        Launched first = lab.pico(ZenohLab.PICO, endpoint, "z_sub", "-k", COMMANDS);
        Await.until("two commands", () -> numbers(first, COMMANDS).size() >= 2);
        first.signal("STOP");
        gateway.launched().awaitOutput("has not answered");

        Launched second = lab.pico(ZenohLab.PICO, endpoint, "z_sub", "-k", "uav/fmu/in/**");
        second.awaitOutput("Received");
        first.signal("CONT");
        gateway.launched().awaitOutput("is refused");
        int before = numbers(second, COMMANDS).size();
        Await.until("commands for 3 s", () -> numbers(second, COMMANDS).size() >= before + 3);
        assertTrue(Collections.max(numbers(first, COMMANDS))
                < numbers(second, COMMANDS).get(0));
    }

    @Test
    public void theFirstKeepsThemUntilItFreezesThoughItsLeaseRunsOn() throws Exception {
        Gateway gateway = gatewayWithCommands();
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
