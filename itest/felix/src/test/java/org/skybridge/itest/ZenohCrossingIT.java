package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.itest.ZenohLab.PICO;
import static org.skybridge.itest.ZenohLab.assertOnceEach;
import static org.skybridge.itest.ZenohLab.numbers;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** Samples between Zenoh, DDS and XRCE, each spoken by a real implementation. */
public class ZenohCrossingIT {
    private static final String STRING = "std_msgs/msg/String";
    private static final DdsPeer.Policy RELIABLE = DdsPeer.Policy.RELIABLE;

    @Rule
    public final ZenohLab lab = new ZenohLab();

    private final int port = Loopback.freeTcpPort();
    private final String endpoint = "tcp/127.0.0.1:" + port;
    private int domain;
    private DdsPeer ros;

    @Before
    public void startRos() {
        domain = lab.keep(DdsDomain.free()).id;
        ros = lab.keep(DdsPeer.start(DdsVendor.CYCLONE, domain));
    }

    /** A String as {@code z_pub} would number it, of a length that needs no padding. */
    private static byte[] text(int number) {
        byte[] letters = "[%4d] from the DDS\0".formatted(number).getBytes(StandardCharsets.US_ASCII);
        return ByteBuffer.allocate(4 + letters.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(letters.length)
                .put(letters)
                .array();
    }

    private static List<Integer> numbersAt(DdsPeer.Endpoint reader) {
        return reader.samples().stream()
                .map(body -> Integer.valueOf(new String(body, 5, 4, StandardCharsets.US_ASCII).strip()))
                .toList();
    }

    /** Writes numbered samples until the condition holds. */
    private static void writeUntil(
            DdsPeer.Endpoint writer, AtomicInteger next, String what, BooleanSupplier condition) {
        AtomicLong dueNs = new AtomicLong(System.nanoTime());
        Await.until(what, () -> {
            if (System.nanoTime() - dueNs.get() >= 0) {
                dueNs.set(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(50));
                writer.write(text(next.getAndIncrement()));
            }
            return condition.getAsBoolean();
        });
    }

    @Test
    public void aSampleCrossesEveryPairOfProtocolsOnceInEachDirection() throws Exception {
        Path px4like = Needs.peer("bin/px4like");
        int xrcePort = Loopback.freeUdpPort();
        lab.gateway("""
                links:
                  fc:   { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', domain: %d }
                  mcus: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: %2$d }
                  ros:  { protocol: dds, domain: %2$d, range: localhost }
                routes:
                  - { from: mcus, to: ros,  topic: z/source, as: /z, type: std_msgs/msg/String }
                  - { from: ros,  to: mcus, topic: /d, as: d/direct }
                  - { from: mcus, to: fc,   topic: z/source, as: /fmu/in/z, type: std_msgs/msg/String }
                  - { from: fc,   to: ros,  topic: /fmu/out/z }
                  - { from: ros,  to: fc,   topic: /d, as: /fmu/in/d }
                  - { from: fc,   to: mcus, topic: /fmu/out/d, as: d/echoed }
                """.formatted(xrcePort, domain, port));
        Path topics = Files.writeString(
                lab.newFile().toPath(),
                java.util.stream.Stream.of("in z", "in d", "out z", "out d")
                        .map(topic -> topic + " std_msgs::msg::dds_::String_ 64\n")
                        .collect(Collectors.joining()));
        lab.run(List.of(
                        px4like.toString(),
                        "--port",
                        "" + xrcePort,
                        "--topics",
                        topics.toString(),
                        "--echo",
                        "--no-replier",
                        "--sync",
                        "0",
                        "--depth",
                        "10",
                        "--duration",
                        "120"))
                .awaitOutput("\"ready\"");
        Launched subscriber = lab.pico(PICO, endpoint, "z_sub", "-k", "d/*");
        lab.pico(PICO, endpoint, "z_pub", "-k", "z/source");
        DdsPeer.Endpoint direct = ros.reader("/z", STRING, RELIABLE);
        DdsPeer.Endpoint echoed = ros.reader("/fmu/out/z", STRING, DdsPeer.Policy.BEST_EFFORT);
        writeUntil(
                ros.writer("/d", STRING, RELIABLE),
                new AtomicInteger(),
                "DDS samples in Zenoh",
                () -> numbers(subscriber, "d/direct").size() >= 20
                        && numbers(subscriber, "d/echoed").size() >= 20);
        assertOnceEach("DDS to Zenoh", 20, () -> numbers(subscriber, "d/direct"));
        assertOnceEach("DDS to XRCE to Zenoh", 20, () -> numbers(subscriber, "d/echoed"));
        assertOnceEach("Zenoh to DDS", 3, () -> numbersAt(direct));
        assertOnceEach("Zenoh to XRCE to DDS", 3, () -> numbersAt(echoed));
    }

    @Test
    public void aTransientLocalSampleCrossesFromOneDomainToAnotherThroughZenoh() throws Exception {
        int farDomain = lab.keep(DdsDomain.free()).id;
        ros.writer("/latched", STRING, RELIABLE.transientLocal().keepLast(1)).write(text(7));
        Gateway near = lab.gateway("""
                links:
                  zenoh: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: 0 }
                  ros:   { protocol: dds, domain: %d, range: localhost }
                routes: [ { from: ros, to: zenoh, topic: '/**' } ]
                """.formatted(port, domain));
        Await.until(
                "the sample in the cache",
                () -> near.shell("sky:routes", "--json").matches("(?s).*\"forwarded\" ?: ?1\\b.*"));
        lab.gateway("""
                links:
                  zenoh: { protocol: zenoh-client, at: 'tcp://127.0.0.1:%d', domain: 0 }
                  ros:   { protocol: dds, domain: %d, range: localhost }
                routes: [ { from: zenoh, to: ros, topic: '/**' } ]
                """.formatted(port, farDomain));
        DdsPeer.Endpoint reader = lab.keep(DdsPeer.start(DdsVendor.CYCLONE, farDomain))
                .reader("/latched", STRING, RELIABLE.transientLocal());
        reader.awaitSamples(1);
        assertEquals(List.of(7), numbersAt(reader));
    }

    @Test
    public void twoGatewaysJoinedByZenohAndDdsCarryEachSampleOnce() throws Exception {
        Needs.peer("zenoh-pico-" + PICO);
        String file = """
                links:
                  zenoh: { protocol: %s, at: '%s://127.0.0.1:%d', domain: %d }
                  ros:   { protocol: dds, domain: %4$d, range: localhost }
                  mcus:  { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: %4$d }
                routes:
                  - { from: ros, to: zenoh, topic: '/**' }
                  - { from: zenoh, to: ros, topic: '/**' }
                  - { from: mcus, to: [ros, zenoh], topic: own, as: /own, type: std_msgs/msg/String }
                  - { from: [ros, zenoh], to: mcus, topic: '/*', as: 'seen/*' }
                """;
        List<Integer> devicePorts = List.of(Loopback.freeTcpPort(), Loopback.freeTcpPort());
        List<Gateway> gateways = List.of(
                lab.gateway(file.formatted("zenoh-router", "tcp-listen", port, domain, devicePorts.get(0))),
                lab.gateway(file.formatted("zenoh-client", "tcp", port, domain, devicePorts.get(1))));
        for (Gateway gateway : gateways) {
            gateway.launched().awaitOutput("name skybridge");
            gateway.launched().awaitOutput(" opened");
        }
        Launched onZenoh = lab.pico(PICO, endpoint, "z_sub", "-k", domain + "/**");
        List<Launched> devices = devicePorts.stream()
                .map(devicePort -> lab.pico(PICO, "tcp/127.0.0.1:" + devicePort, "z_sub", "-k", "seen/*"))
                .toList();
        lab.pico(PICO, "tcp/127.0.0.1:" + devicePorts.get(0), "z_pub", "-k", "own");
        DdsPeer.Endpoint own = ros.reader("/own", STRING, RELIABLE);
        DdsPeer.Endpoint back = ros.reader("/d", STRING, RELIABLE);
        DdsPeer.Endpoint writer = ros.writer("/d", STRING, RELIABLE);
        LongSupplier inZenoh = () -> onZenoh.out()
                .lines()
                .filter(line -> line.contains(domain + "/d/"))
                .count();
        AtomicInteger written = new AtomicInteger();
        writeUntil(
                writer,
                written,
                "all paths to carry",
                () -> inZenoh.getAsLong() >= 40
                        && own.sampleCount() >= 4
                        && devices.stream()
                                .allMatch(device -> numbers(device, "seen/d").size() >= 40));
        assertOnceEach("DDS to DDS", written.get(), () -> numbersAt(back));
        assertOnceEach("a device to DDS", 4, () -> numbersAt(own));
        assertOnceEach("a device to the other gateway's", 3, () -> numbers(devices.get(1), "seen/own"));
        devices.forEach(device -> assertOnceEach("DDS to a device", 40, () -> numbers(device, "seen/d")));
        assertTrue(inZenoh.getAsLong() + " of " + written, inZenoh.getAsLong() <= written.get());
        assertEquals(List.of(), numbers(devices.get(0), "seen/own"));
    }
}
