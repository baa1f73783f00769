package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.itest.FarHost.FAR;
import static org.skybridge.itest.FarHost.NEAR;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Pty;
import org.skybridge.testkit.XrceWire;

/** This host and a far one, joined by a virtual cable. {@link IsolatedIT} runs it. */
public class TwoHosts extends BesideAVehicle {
    private String onFar;

    @Before
    public void layCable() throws IOException {
        onFar = String.join(" ", rig.own(new FarHost(folder())).wrapper());
    }

    @Test
    public void theFarHostGetsInOnlyWhenAsked() throws Exception {
        must("ip route add default dev near");
        rig.own(new Launched(
                folder(), Map.of(), List.of((onFar + " ddsperf -D 120 -i " + domain + " pong").split(" "))));
        String[] agent = {"udp4", "-p", "" + udpPort};
        try (Gateway closed = Gateway.start(folder(), environment(), agent)) {
            closed.launched().awaitOutput("a DDS participant at " + FAR + " is ignored");
            assertFalse(closed.log(), closed.log().contains("found participant"));
            assertFalse(answersDevice());
            assertFalse(accepts(metricsPort));
            assertEquals("TCP ports beyond loopback", "", must("ss -Hltn 'not src 127.0.0.1'"));
        }
        try (Gateway open = Gateway.start(
                folder(),
                environment(),
                (String.join(" ", agent) + " --bind 0.0.0.0 --ros-range subnet --metrics 0.0.0.0:" + metricsPort)
                        .split(" "))) {
            open.launched().awaitOutput("found participant");
            assertTrue(answersDevice());
            assertTrue(accepts(metricsPort));
        }
    }

    @Test
    public void anAddressIsWaitedForAndAnswersComeFromTheOneThatWasAsked() throws Exception {
        String second = "192.0.2.50";
        Files.writeString(folder().resolve("gateway.yaml"), """
            links:
              any: { protocol: xrce-agent, at: 'udp-listen://0.0.0.0:%d' }
              udp: { protocol: xrce-agent, at: 'udp-listen://%s:7001' }
              tcp: { protocol: xrce-agent, at: 'tcp-listen://%s:7002' }
            """.formatted(udpPort, second, second));
        Gateway gateway = rig.own(Gateway.start(folder(), environment(), "run", "gateway.yaml"));
        gateway.launched().awaitOutput("this host does not have that address. The link waits");

        must("ip address add " + second + "/24 dev near");
        gateway.launched().awaitOutput("udp: xrce-agent at");
        gateway.launched().awaitOutput("tcp: xrce-agent at");
        assertTrue(answersDevice(second, 7001));
        assertTrue(fromFar("exec 3<>/dev/tcp/" + second + "/7002"));
        Await.until("an answer from the second address", () -> answersDevice(second, udpPort));
        assertTrue(answersDevice());
    }

    private boolean answersDevice() {
        return answersDevice(NEAR, udpPort);
    }

    private boolean answersDevice(String host, int port) {
        String hello = HexFormat.of().withPrefix("\\x").formatHex(XrceWire.hello(1));
        return fromFar(
                "exec 3<>/dev/udp/%s/%d; printf \"%s\" >&3; timeout 10 head -c 1 <&3".formatted(host, port, hello));
    }

    private boolean accepts(int port) {
        return fromFar("exec 3<>/dev/tcp/" + NEAR + "/" + port);
    }

    private boolean fromFar(String script) {
        return shell(onFar + " bash -c '" + script + "'").status() == 0;
    }

    @Test
    public void anInterfaceGoesDownAndComesBack() throws Exception {
        range = "subnet";
        serve(
                "base: { protocol: zenoh-router, at: 'tcp-listen://" + NEAR + ":7447' },",
                "{ from: base, to: fc, topic: '/**' },");
        Pty line = new Pty();
        XrceDevice sender = rig.own(XrceDevice.onSerial(rig.threads, line));
        Path farFolder = scratch.newFolder().toPath();
        Files.writeString(farFolder.resolve("gateway.yaml"), """
                links:
                  fc: { protocol: xrce-agent, at: 'serial:%s?baud=921600' }
                  ros: { protocol: dds, range: subnet }
                  base: { protocol: zenoh-client, at: 'tcp://%s:7447' }
                routes:
                  - { from: fc, to: ros, topic: /by_dds }
                  - { from: fc, to: base, topic: /by_zenoh }
                """.formatted(line.path(), NEAR));
        rig.own(Gateway.start(List.of(onFar.split(" ")), farFolder, environment(), "run", "gateway.yaml"));
        sender.connect(1);
        XrceDevice receiver = device(rig, udpPort).connect(2);
        rig.threads.every("ping", 1000, receiver::ping);
        List<String> topics = List.of("/by_dds", "/by_zenoh");
        List<Predicate<byte[]>> writers = topics.stream()
                .map(topic -> sender.writer(topic, Flow.TYPE, false))
                .toList();
        List<List<byte[]>> inboxes = topics.stream()
                .map(topic -> receiver.reader(topic, Flow.TYPE, false))
                .toList();

        // The long outages outlast every lease.
        List<Integer> outagesMs = LONG ? List.of(0, 500, 4000, 25_000, 25_000) : List.of(0, 500);
        for (int round = 0; round < outagesMs.size(); round++) {
            if (round > 0) {
                must("ip link set near down" + (round % 2 == 0 ? " && ip address flush dev near" : ""));
                healthy.awaitProgress("the interface went down", outagesMs.get(round));
                must("ip address replace " + NEAR + "/24 dev near && ip link set near up");
            }
            for (int i = 0; i < topics.size(); i++) {
                List<byte[]> inbox = inboxes.get(i);
                sendUntilItArrives(writers.get(i), () -> List.copyOf(inbox), round);
            }
        }
    }
}
