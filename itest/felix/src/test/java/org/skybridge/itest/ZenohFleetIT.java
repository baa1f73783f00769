package org.skybridge.itest;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.itest.ZenohLab.PICO;

import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Certificates;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** Gateways of the built distribution, joined by TLS, and zenoh-pico across their restarts. */
public class ZenohFleetIT {
    @Rule
    public final ZenohLab lab = new ZenohLab();

    @Test
    public void aCertificateIsNeededAndOpensOnlyItsOwnNames() throws Exception {
        Certificates made = new Certificates(lab.newFolder().toPath());
        String files = "?ca=" + made.file("ca.pem") + "&cert=" + made.file("WHO.pem") + "&key=" + made.file("WHO.key");
        int port = Loopback.freeTcpPort();
        int deskPort = Loopback.freeTcpPort();
        int boardPort = Loopback.freeTcpPort();
        Gateway base = lab.gateway("""
                links:
                  fleet: { protocol: zenoh-router, at: 'tls-listen://127.0.0.1:%d%s', allow: ['{name}/**'] }
                  desk:  { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d' }
                routes: [ { from: fleet, to: desk, topic: '**' } ]
                """.formatted(port, files.replace("WHO", "server"), deskPort));
        try (Socket plain = new Socket(InetAddress.getLoopbackAddress(), port)) {
            plain.getOutputStream().write(new byte[64]);
            base.launched().awaitOutput("a connection from 127.0.0.1 was refused");
        }
        lab.gateway("""
                links:
                  fleet: { protocol: zenoh-client, at: 'tls://127.0.0.1:%d%s' }
                  board: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d' }
                routes:
                  - { from: board, to: fleet, topic: out, type: std_msgs/msg/String, as: other/out }
                  - { from: board, to: fleet, topic: out, type: std_msgs/msg/String, as: client/out }
                """.formatted(port, files.replace("WHO", "client"), boardPort));
        ZenohDevice desk = lab.keep(new ZenohDevice(deskPort, 1));
        desk.subscribe("**");
        ZenohDevice board = lab.keep(new ZenohDevice(boardPort, 2));
        Background threads = lab.keep(new Background());
        threads.every("the board", 50, () -> board.put("out", "report"));
        StringBuilder heard = new StringBuilder();
        for (int batches = 0; batches < 100 && heard.toString().split("report", -1).length <= 5; batches++) {
            heard.append(new String(desk.read(), StandardCharsets.ISO_8859_1));
        }
        threads.close();
        assertTrue(heard.toString(), heard.toString().matches("(?s).*client/out.*report.*"));
        assertFalse(heard.toString().contains("other/out"));
        assertTrue(base.shell("sky:doctor").contains("may not use"));
        assertTrue(base.shell("sky:sessions").contains("certificate=client"));
    }

    @Test
    public void zenohPicoOnUdpReturnsAfterAnUpdateAndAfterARestart() throws Exception {
        int port = Loopback.freeUdpPort();
        Path folder = lab.newFolder().toPath();
        String yaml = "links: { mcus: { protocol: zenoh-router, at: 'udp-listen://127.0.0.1:" + port + "' } }\n";
        Needs.peer("zenoh-pico-" + PICO);
        Gateway first = lab.keep(Gateway.run(folder, yaml));
        Launched subscriber = lab.pico(PICO, "udp/127.0.0.1:" + port, "z_sub", "-k", "k");
        lab.pico(PICO, "udp/127.0.0.1:" + port, "z_pub", "-k", "k");
        awaitMore(subscriber);
        first.shell("update", "org.skybridge.zenoh");
        awaitMore(subscriber);
        first.close();
        lab.keep(Gateway.run(folder, yaml));
        awaitMore(subscriber);
    }

    private static void awaitMore(Launched subscriber) {
        int before = ZenohLab.numbers(subscriber, "k").size();
        Await.until("samples", () -> ZenohLab.numbers(subscriber, "k").size() > before + 1);
    }
}
