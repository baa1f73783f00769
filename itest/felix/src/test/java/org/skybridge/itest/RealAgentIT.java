package org.skybridge.itest;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.Test;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** The client role: a device reaches Fast DDS through the gateway and then MicroXRCEAgent. */
public class RealAgentIT extends WithRealDevice {
    private static final int COUNT = 500;

    @Test
    public void samplesCrossOverUdpAndAgainAfterTheAgentRestarts() throws Exception {
        crossTwice("udp", Loopback.freeUdpPort());
    }

    @Test
    public void samplesCrossOverTcpAndAgainAfterTheAgentRestarts() throws Exception {
        crossTwice("tcp", Loopback.freeTcpPort());
    }

    private void crossTwice(String scheme, int agentPort) throws Exception {
        Path program = Needs.peer("bin/MicroXRCEAgent");
        assumeOnlyLoopback();
        int port = Loopback.freeUdpPort();
        Gateway gateway = rig.own(Gateway.run(folder(), """
                links:
                  fc: { protocol: xrce-agent, at: "udp-listen://:%1$d", domain: %2$d }
                  up: { protocol: xrce-client, at: "%3$s://:%4$d", domain: %2$d }
                routes:
                  - { from: fc, to: up, topic: "/**" }
                  - { from: up, to: fc, topic: "/**" }
                """.formatted(port, domain, scheme, agentPort)));
        ExpiredSamples expired = expiredAt(gateway);
        XrceDevice device = rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1);
        Predicate<byte[]> writer = device.writer("/fmu/out/t", Flow.TYPE, true);
        List<byte[]> received = device.reader("/fmu/in/t", Flow.TYPE, true);

        for (int run = 0; run < 2; run++) {
            try (Launched agent = launch(program, Map.of(), scheme + "4 -p " + agentPort);
                    DdsPeer ros = DdsPeer.start(DdsVendor.FAST_DDS, domain)) {
                Endpoint fromDevice = ros.reader("/fmu/out/t", Flow.TYPE, WithRos.policy(true));
                Endpoint toDevice = ros.writer("/fmu/in/t", Flow.TYPE, WithRos.policy(true));
                fromDevice.awaitMatches(1);
                toDevice.awaitMatches(1);
                received.clear();
                // In step, since the Agent overwrites what it has not passed on within the topic's depth.
                for (int i = 0; i < COUNT; i++) {
                    byte[] sample = Flow.sample(i);
                    int sent = i + 1;
                    rig.threads.await("room at the device", () -> writer.test(sample));
                    toDevice.write(sample);
                    rig.threads.await(
                            "sample " + i + " at both ends",
                            () -> expired.accountFor(2L * sent - fromDevice.sampleCount() - received.size()));
                }
                String report = drops(gateway) + agent.out();
                Flow.assertWhole("to ROS; " + report, COUNT, fromDevice.samples(), List.of(), expired);
                Flow.assertWhole("to the device; " + report, COUNT, received, List.of(), expired);
            }
        }
    }
}
