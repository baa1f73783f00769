package org.skybridge.itest;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.After;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/**
 * Tests that do harm to a gateway while a healthy vehicle exchanges samples with a DDS peer through it. Each also
 * requires that the vehicle loses none but {@link ExpiredSamples}, and that the gateway logs no error.
 */
public abstract class BesideAVehicle extends WithRealDevice {
    static final String HEALTHY = "/healthy/out/reliable";

    /** Of the link {@code fc}, which has the healthy vehicle, and of the Zenoh router {@code mcus}. */
    final int udpPort = Loopback.freeUdpPort();

    final int tcpPort = Loopback.freeTcpPort();
    final int metricsPort = Loopback.freeTcpPort();

    final ExpiredSamples expired = new ExpiredSamples(() -> scrape().lines()
            .filter(line -> line.startsWith("skybridge_link_drops"))
            .toList()
            .toString());

    Gateway gateway;
    DdsPeer ros;
    Traffic healthy;
    String range = "localhost";

    /** Matches the errors that a test causes on purpose. */
    String expectedErrors = "";

    private int newcomers;

    /** Each argument is empty, or one or more items of a YAML flow collection, with a comma after them. */
    String yaml(String links, String routes) {
        return """
                links: {
                  %s
                  fc: { protocol: xrce-agent, at: 'udp-listen://:%d' },
                  mcus: { protocol: zenoh-router, at: 'tcp-listen://:%d' },
                  ros: { protocol: dds, range: %s } }
                routes: [
                  %s
                  { from: [fc, mcus], to: ros, topic: '/**' },
                  { from: ros, to: [fc, mcus], topic: '/**' } ]
                """.formatted(links, udpPort, tcpPort, range, routes);
    }

    void serve(String links, String routes) throws IOException {
        save(yaml(links, routes));
        gateway = rig.own(Gateway.start(folder(), environment(), "run", "gateway.yaml"));
        ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        healthy = new Traffic(rig.threads, device(rig, udpPort).connect(1), ros)
                .up(HEALTHY, true, 50, 32)
                .up("/healthy/out/best_effort", false, 50, 48)
                .down("/healthy/in/reliable", true, 50, 32)
                .down("/healthy/in/best_effort", false, 50, 48)
                .start();
    }

    Map<String, String> environment() {
        return Map.of("ROS_DOMAIN_ID", "" + domain, "SKYBRIDGE_METRICS", "" + metricsPort);
    }

    void save(String yaml) throws IOException {
        Gateway.save(folder().resolve("gateway.yaml"), yaml);
    }

    @After
    public void nothingWasLost() {
        if (healthy != null) {
            healthy.awaitProgress("the test", 100);
            gateway.log()
                    .lines()
                    .filter(line -> line.contains("blocked the loop"))
                    .forEach(System.out::println);
            healthy.finish(expired);
            gateway.errors().forEach(line -> assertTrue(line, line.matches(expectedErrors)));
            System.out.println("the healthy vehicle: " + healthy.sent() + " samples");
        }
    }

    static XrceDevice device(Rig owner, int port) throws IOException {
        return owner.own(XrceDevice.onUdp(owner.threads, port));
    }

    /** Requires that a device which comes now gets a session and a topic, and that its sample reaches ROS. */
    void assertANewcomerIsServed() throws Exception {
        try (Rig visit = new Rig()) {
            String topic = "/newcomer" + ++newcomers;
            Endpoint reader = ros.reader(topic, Flow.TYPE, DdsPeer.Policy.RELIABLE);
            sendUntilItArrives(
                    device(visit, udpPort).connect(1_000_000 + newcomers).writer(topic, Flow.TYPE, false),
                    reader::samples,
                    newcomers);
        }
    }

    void sendUntilItArrives(Predicate<byte[]> sender, Supplier<List<byte[]>> inbox, int number) {
        rig.threads.await("sample " + number, () -> {
            assertTrue(sender.test(Flow.sample(number)));
            List<byte[]> samples = inbox.get();
            return !samples.isEmpty()
                    && Flow.numbers(samples.subList(samples.size() - 1, samples.size()))
                            .contains(number);
        });
    }

    void awaitLog(String text) {
        gateway.launched().awaitOutput(text);
    }

    String scrape() {
        try {
            return MetricsIT.get(metricsPort, "/metrics");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void awaitDrop(String link, String reason) {
        String series = "skybridge_link_drops_total{link=\"%s\",reason=\"%s\"}".formatted(link, reason);
        rig.threads.await(series, () -> scrape().contains(series));
    }
}
