package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.Test;
import org.skybridge.api.call.Service;
import org.skybridge.itest.Callers.Caller;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsService;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/** Calls through the distribution, between XRCE, Fast DDS, Cyclone DDS and Zenoh. */
public class ServicesIT extends WithRealDevice {
    private static final int CALLS = 5;
    private static final int BYTES = 16;

    private final int xrcePort = Loopback.freeUdpPort();
    private final int zenohPort = Loopback.freeTcpPort();

    /** A protocol's way to serve and to call. */
    private record End(BiConsumer<Service, UnaryOperator<byte[]>> serve, Function<Service, Caller> client) {}

    private record Call(String label, int number, Supplier<byte[]> reply) {}

    private End dds(DdsVendor vendor, int inDomain) {
        DdsPeer peer = rig.own(DdsPeer.start(vendor, inDomain));
        return new End(
                (service, answer) -> new DdsService.Server(peer, service, answer),
                service -> Callers.on(rig.threads, peer, service));
    }

    private XrceDevice device(int key) throws IOException {
        return rig.own(XrceDevice.onUdp(rig.threads, xrcePort)).connect(key, "board");
    }

    @Test
    public void callersOfEachProtocolGetTheirOwnRepliesFromServersOfEachOther() throws IOException {
        int otherDomain = rig.own(DdsDomain.free()).id;
        rig.own(Gateway.run(folder(), """
                links:
                  xrce:    { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d' }
                  zenoh:   { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', domain: 0, max_age: 60s }
                  fast:    { protocol: dds, range: localhost, domain: %d }
                  cyclone: { protocol: dds, range: localhost, domain: %d }
                routes:
                  - { from: [xrce, zenoh, fast, cyclone], to: [xrce, zenoh, fast, cyclone], topic: '/**', max_age: 60s }
                """.formatted(xrcePort, zenohPort, domain, otherDomain)));
        XrceDevice replier = device(1);
        XrceDevice requester = device(2);
        RmwZenohNode node = rig.own(new RmwZenohNode(rig.threads, zenohPort));
        Map<String, End> ends = new LinkedHashMap<>();
        ends.put("fast", dds(DdsVendor.FAST_DDS, domain));
        ends.put("cyclone", dds(DdsVendor.CYCLONE, otherDomain));
        ends.put("zenoh", new End(node::serve, service -> Callers.on(rig.threads, node, service)));
        ends.put("xrce", new End(replier::serve, service -> Callers.on(requester, service)));

        List<Integer> served = new CopyOnWriteArrayList<>();
        ends.forEach((name, end) -> end.serve().accept(serviceOf(name), request -> {
            served.add(DdsPeer.numberOf(request));
            return DdsPeer.numbered(-DdsPeer.numberOf(request), BYTES);
        }));
        Map<String, Caller> callers = new LinkedHashMap<>();
        // XRCE comes last, by when the others have shown that the gateway knows every server.
        ends.forEach((from, end) -> ends.keySet().stream()
                .filter(to -> !to.equals(from) || to.equals("xrce"))
                .forEach(to -> List.of(1, 2)
                        .forEach(n -> callers.put(
                                from + " " + n + " to " + to, end.client().apply(serviceOf(to))))));

        List<Call> calls = new ArrayList<>();
        for (int round = 0; round < CALLS; round++) {
            callers.forEach((label, caller) -> {
                int number = calls.size() + 1;
                calls.add(new Call(label, number, caller.apply(DdsPeer.numbered(number, BYTES))));
            });
        }
        for (Call call : calls) {
            assertArrayEquals(
                    call.label(),
                    DdsPeer.numbered(-call.number(), BYTES),
                    Callers.await(rig.threads, call.label(), call.reply()));
        }
        assertEquals(13 * 2 * CALLS, calls.size());
        assertEquals(
                calls.stream().map(Call::number).toList(),
                served.stream().sorted().toList());
    }

    @Test
    public void theShellCallsADeviceAndARosNodeAndTheBlackBoxHasTheDevicesCall() throws IOException {
        Files.writeString(
                Files.createDirectories(folder().resolve("test_msgs/srv")).resolve("Negate.srv"),
                "int32 ONE = 1\nint32 number\n---\nint32 result\nint32 RESULT_ONE = 1\n");
        Gateway gateway = rig.own(Gateway.run(folder(), """
                links:
                  fc:  { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d' }
                  ros: { protocol: dds, range: localhost, domain: %d }
                max_age: 60s
                types: [test_msgs]
                record: { folder: flights }
                """.formatted(xrcePort, domain)));
        device(1).serve(serviceOf("fc"), request -> request);
        dds(DdsVendor.CYCLONE, domain).serve().accept(serviceOf("ros"), request -> request);
        Await.until(
                "both servers",
                () -> gateway.shell("sky:services /*/negate").lines().count() == 3);
        assertEquals("result: 1 # RESULT_ONE\n", gateway.shell("sky:call /fc/negate {number: ONE}"));
        assertEquals("{\"result\":7}\n", gateway.shell("sky:call /ros/negate {number: 7} --json --timeout 60s"));
        assertTrue(gateway.shell("sky:type /fc/negate").contains("int32 RESULT_ONE = 1"));
        assertTrue(gateway.startShell("sky:pub /fc/negate {}")
                .await()
                .err()
                .contains("is a service, not a topic; use sky:call"));
        List<byte[]> heard = device(2).reader("/only_read", "std_msgs/msg/Int32", true);
        gateway.shell("sky:pub /only_read {data: 5}");
        Await.until("the sample whose type only its reader has told", () -> heard.size() == 1);
        gateway.shell("stop org.skybridge.record; sky:call /fc/negate '{number: 2}'; start org.skybridge.record");
        Await.until(
                "the new bundle's black box", () -> gateway.shell("sky:record").startsWith("black box recording"));
        gateway.close();
        assertEquals(
                "log_time,/fc/negate/_request/number,/fc/negate/_response/result\n,1,\n,,1\n,2,\n,,2\n",
                Launched.skybridge(folder(), Map.of(), "bag", "export", "flights", "--topics=/*/negate/*")
                        .await()
                        .out()
                        .replaceAll("\\d+\\.\\d{9}", ""));
    }

    private static Service serviceOf(String name) {
        return new Service(0, "/" + name + "/negate", "test_msgs/srv/Negate");
    }

    @Test
    public void routesGovernCallsAndOneToADeviceThatHasGoneIsNeverDelivered() throws IOException {
        rig.own(Gateway.run(folder(), """
                links:
                  fc:  { protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d' }
                  ros: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', max_age: 60s }
                routes:
                  - { from: ros, to: fc, topic: '/uav/**', as: '/**', max_age: 60s }
                  - { from: ros, to: fc, deny: /uav/secret/negate }
                """.formatted(xrcePort, zenohPort)));
        RmwZenohNode node = rig.own(new RmwZenohNode(rig.threads, zenohPort));
        Service open = serviceOf("uav/open");
        Service secret = serviceOf("uav/secret");
        List<Integer> served = new CopyOnWriteArrayList<>();
        XrceDevice device = device(1);
        device.serve(serviceOf("secret"), request -> request);
        device.serve(serviceOf("open"), request -> {
            served.add(DdsPeer.numberOf(request));
            return null;
        });
        Caller caller = Callers.on(rig.threads, node, open);
        assertEquals(List.of("/uav/board /uav/open/negate"), node.graph("SS"));
        assertNull(node.call(secret, DdsPeer.numbered(0, BYTES)).join());

        // The device takes four at once, and answers none; the others wait in the gateway.
        List<CompletableFuture<byte[]>> unanswered = new ArrayList<>();
        for (int i = 1; i <= 6; i++) {
            unanswered.add(node.call(open, DdsPeer.numbered(i, BYTES)));
        }
        rig.threads.await("four calls", () -> served.size() >= 4);
        assertEquals(0, device.greet(1));
        unanswered.forEach(call -> assertNull(call.join()));
        rig.threads.await("the service to go", () -> !node.seesServer(open));

        List<Integer> servedLater = new CopyOnWriteArrayList<>();
        device(1).serve(serviceOf("open"), request -> {
            servedLater.add(DdsPeer.numberOf(request));
            return request;
        });
        rig.threads.await("the service to return", () -> node.seesServer(open));
        Callers.await(rig.threads, "a fresh call", caller.apply(DdsPeer.numbered(7, BYTES)));
        assertEquals(List.of(7), servedLater);
        assertFalse(node.seesServer(secret));
    }
}
