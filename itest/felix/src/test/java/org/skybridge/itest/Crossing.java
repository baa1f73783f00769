package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsPeer.Policy;
import org.skybridge.testkit.DdsVendor;

/** The least that any installation must do: carry samples both ways between a device and Fast DDS. */
final class Crossing {
    private Crossing() {}

    static String yaml(int port, int domain) {
        return """
                links:
                  fc: { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', domain: %d }
                  ros: { protocol: dds, range: localhost, domain: %2$d }
                """.formatted(port, domain);
    }

    static void require(int port, int domain) throws Exception {
        try (Rig rig = new Rig()) {
            XrceDevice device = rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1);
            Predicate<byte[]> status = device.writer("/fmu/out/status", Flow.TYPE, false);
            List<byte[]> commands = device.reader("/fmu/in/command", Flow.TYPE, true);
            DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain));
            Endpoint reader = ros.reader("/fmu/out/status", Flow.TYPE, Policy.RELIABLE);
            Endpoint writer = ros.writer("/fmu/in/command", Flow.TYPE, Policy.RELIABLE);
            sendUntilOneArrives(rig, "ROS 2", status, reader::samples);
            sendUntilOneArrives(rig, "the device", Flow.into(writer), () -> commands);
        }
    }

    private static void sendUntilOneArrives(
            Rig rig, String where, Predicate<byte[]> sender, Supplier<List<byte[]>> inbox) {
        rig.threads.every("samples for " + where, 50, () -> assertTrue(sender.test(Flow.sample(7))));
        rig.threads.await("a sample at " + where, () -> !inbox.get().isEmpty());
        assertEquals(7, (int) Flow.numbers(inbox.get()).get(0));
    }
}
