package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.call.Service;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** Devices with no reconnect code, on UDP and on a serial line, while the gateway is killed or its protocols updated. */
public class RestartIT extends WithRealDevice {
    private static final int PER_SECOND = 100;
    private static final int STEP = 20;

    private record Topic(String name, Flow flow, Supplier<List<byte[]>> received) {}

    private final int port = Loopback.freeUdpPort();
    private final int zenohPort = Loopback.freeTcpPort();
    private final Pty line = new Pty();
    private final List<XrceDevice> devices = new ArrayList<>();
    private final List<Topic> topics = new ArrayList<>();
    private final List<Endpoint> endpoints = new ArrayList<>();
    private Gateway gateway;

    @Before
    public void start() throws IOException {
        devices.add(rig.own(XrceDevice.onUdp(rig.threads, port)));
        devices.add(rig.own(XrceDevice.onSerial(rig.threads, line)));
        run();
        for (XrceDevice device : devices) {
            device.connect(1, "board").serve(new Service(0, "/echo", "test_msgs/srv/Echo"), request -> request);
        }
    }

    private void run() throws IOException {
        gateway = rig.own(Gateway.run(folder(), """
                links:
                  udp:   { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d', namespace: /d0, domain: %d }
                  uart:  { protocol: xrce-agent, at: 'serial:%s?baud=921600', namespace: /d1, domain: %2$d }
                  ros:   { protocol: dds, range: localhost, domain: %2$d }
                  zenoh: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: 0 }
                routes:
                  - { from: [udp, uart], to: ros, topic: '/**' }
                  - { from: [ros, zenoh], to: [udp, uart], topic: '/**' }
                """.formatted(port, domain, line.path(), zenohPort)));
    }

    private void startFlows() {
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        for (XrceDevice device : devices) {
            String namespace = "/d" + devices.indexOf(device);
            Endpoint reader = ros.reader(namespace + "/fmu/out/a", Flow.TYPE, DdsPeer.Policy.RELIABLE);
            // A writer that keeps all would block until a killed gateway's lease has run out.
            Endpoint writer = ros.writer(namespace + "/fmu/in/a", Flow.TYPE, DdsPeer.Policy.RELIABLE.keepLast(10));
            List<byte[]> commands = device.reader("/fmu/in/a", Flow.TYPE, true);
            Flow up = new Flow(device.writer("/fmu/out/a", Flow.TYPE, true), () -> Integer.MAX_VALUE);
            topics.add(new Topic(namespace + " up", up, reader::samples));
            topics.add(new Topic(
                    namespace + " down", new Flow(Flow.into(writer), () -> Integer.MAX_VALUE), () -> commands));
            endpoints.addAll(List.of(reader, writer));
        }
        topics.forEach(topic -> topic.flow().start(rig.threads, PER_SECOND));
        awaitFlowAndCalls("the start");
    }

    /** Samples that were sent after this call must arrive on every topic, and each device must answer a call. */
    private void awaitFlowAndCalls(String after) {
        for (Topic topic : topics) {
            int goal = topic.flow().sent() + STEP;
            rig.threads.await(
                    topic.name() + " after " + after,
                    () -> Flow.numbers(topic.received().get()).stream().anyMatch(number -> number >= goal));
        }
        try (Background threads = new Background()) {
            RmwZenohNode node = rig.own(new RmwZenohNode(threads, zenohPort));
            for (String namespace : List.of("/d0", "/d1")) {
                Service echo = new Service(0, namespace + "/echo", "test_msgs/srv/Echo");
                byte[] request = Flow.sample(0);
                assertArrayEquals(
                        request,
                        Callers.call(threads, after, Callers.on(threads, node, echo), request, expiredAt(gateway)));
            }
        } catch (IOException e) {
            throw new AssertionError(after, e);
        }
    }

    private void assertNoneTwiceOrOutOfOrder() {
        for (Topic topic : topics) {
            List<Integer> numbers = Flow.numbers(topic.received().get());
            assertEquals(topic.name(), numbers.stream().sorted().distinct().toList(), numbers);
        }
    }

    @Test
    public void sessionsOutliveKillsAndAStopAndNoCommandComesTwice() throws IOException {
        startFlows();
        for (String end : List.of("a kill", "a stop", "another kill")) {
            if (end.equals("a stop")) {
                gateway.close();
            } else {
                gateway.launched().close();
            }
            run();
            awaitFlowAndCalls(end);
            assertFalse(gateway.log(), gateway.log().contains("set aside"));
        }
        assertNoneTwiceOrOutOfOrder();
    }

    @Test
    public void updatesOfTheProtocolsLeaveTheSessions() throws Exception {
        startFlows();
        Changes.Shell shell = shellOf(gateway);
        List<Integer> firsts =
                topics.stream().map(topic -> topic.received().get().size() - 1).toList();
        for (String bundle : List.of("xrce", "zenoh", "dds", "xrce")) {
            shell.run("update org.skybridge." + bundle);
            awaitFlowAndCalls("an update of " + bundle);
        }
        for (Topic topic :
                topics.stream().filter(each -> each.name().endsWith("up")).toList()) {
            List<Integer> numbers = Flow.numbers(topic.received().get());
            int first = firsts.get(topics.indexOf(topic));
            expiredAt(gateway)
                    .assertAccountFor(
                            topic.name(),
                            numbers.get(numbers.size() - 1) - numbers.get(first) - (numbers.size() - 1 - first));
        }
        endpoints.forEach(endpoint -> assertEquals("changes of a DDS match", 1, endpoint.matchChanges()));

        assertNoneTwiceOrOutOfOrder();
        assertFalse(gateway.log(), gateway.log().matches("(?s).*xrce: [^\n]*(ended|set aside).*"));
    }

    @Test
    public void aDamagedFileIsSetAsideAndItsDeviceAloneIsToldThatItHasNoSession() throws IOException {
        gateway.close();
        try (Stream<Path> files = Files.list(gateway.state().resolve("sessions"))) {
            Path file = files.filter(each -> each.getFileName().toString().startsWith("udp."))
                    .findAny()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(file);
            bytes[bytes.length - 1] ^= 1;
            Files.write(file, bytes);
        }
        run();

        gateway.launched().awaitOutput("is set aside: it is damaged");
        assertFalse(devices.get(0).hasSession());
        assertTrue(devices.get(1).hasSession());
    }
}
