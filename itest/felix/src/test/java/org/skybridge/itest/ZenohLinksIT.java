package org.skybridge.itest;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.itest.ZenohLab.PICO;
import static org.skybridge.itest.ZenohLab.assertOnceEach;
import static org.skybridge.itest.ZenohLab.copy;
import static org.skybridge.itest.ZenohLab.numbers;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Certificates;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;
import org.skybridge.testkit.Pty;
import org.skybridge.testkit.Transcript;

/** Zenoh on serial lines and TLS, the client role, and links that change under a session. */
public class ZenohLinksIT {
    private static final String ROUTER = "links: { mcus: { protocol: zenoh-router, at: '%s' } }";

    @Rule
    public final ZenohLab lab = new ZenohLab();

    private final int port = Loopback.freeTcpPort();
    private final String listen = "tcp-listen://127.0.0.1:" + port;
    private final String endpoint = "tcp/127.0.0.1:" + port;

    private Gateway serialAndTcp(Pty line, String route) throws IOException {
        return lab.gateway("""
                links:
                  uart: { protocol: zenoh-router, at: 'serial:%s?baud=115200' }
                  mcus: { protocol: zenoh-router, at: '%s' }
                routes: [ %s ]
                """.formatted(line.path(), listen, route));
    }

    @Test
    public void aWildcardRouteCarriesAKeyThatIsPutOnce() throws Exception {
        int from = Loopback.freeTcpPort();
        int to = Loopback.freeTcpPort();
        // A new process on a busy host may need more than the default max_age to make its first route.
        lab.gateway("""
                links:
                  a: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d', max_age: 30s }
                  b: { protocol: zenoh-router, at: 'tcp-listen://127.0.0.1:%d' }
                routes:
                  - { from: a, to: b, topic: 'demo/**', max_age: 30s }
                """.formatted(from, to));
        Launched subscriber = lab.pico(ZenohLab.PICO, "tcp/127.0.0.1:" + to, "z_sub", "-k", "demo/**");
        lab.pico(ZenohLab.PICO, "tcp/127.0.0.1:" + from, "z_pub", "-k", "demo/stream");
        Await.until("the subscriber", () -> subscriber.out().contains("demo/stream"));

        lab.pico(ZenohLab.PICO, "tcp/127.0.0.1:" + from, "z_put", "-k", "demo/once", "-v", "[   7]");
        Await.until(
                "the sample", () -> ZenohLab.numbers(subscriber, "demo/once").equals(List.of(7)));
    }

    @Test
    public void aSerialDevicePublishesAndSurvivesItsReboot() throws Exception {
        Needs.peer("zenoh-pico-main");
        Pty line = lab.keep(new Pty());
        String device = lab.serialPort(line.input(), line.output());
        serialAndTcp(line, "{ from: uart, to: mcus, topic: 'demo/**' }");
        Launched subscriber = lab.pico(PICO, endpoint, "z_sub", "-k", "demo/**");
        for (String key : List.of("demo/before", "demo/after")) {
            try (Launched publisher = lab.pico("main", device, "z_pub", "-k", key)) {
                publisher.awaitOutput("Putting");
                assertOnceEach(key, 2, () -> numbers(subscriber, key));
            }
        }
    }

    @Test
    public void aSerialDeviceSubscribes() throws Exception {
        Needs.peer("zenoh-pico-main");
        Pty line = lab.keep(new Pty());
        String device = lab.serialPort(line.input(), line.output());
        serialAndTcp(line, "{ from: mcus, to: uart, topic: 'demo/**' }");
        Launched subscriber = lab.pico("main", device, "z_sub", "-k", "demo/**");
        lab.pico(PICO, endpoint, "z_pub", "-k", "demo/down");
        assertOnceEach("samples on the serial line", 2, () -> numbers(subscriber, "demo/down"));
    }

    @Test
    public void aCapturedSerialSessionIsUnderstood() throws Exception {
        Pty line = lab.keep(new Pty());
        copy(line.input(), OutputStream.nullOutputStream());
        Gateway gateway = lab.gateway(ROUTER.formatted("serial:" + line.path() + "?baud=921600"));
        replay("serial-client-session", line.output());
        assertSessionWasReplayed(gateway);
    }

    @Test
    public void aCapturedTcpSessionIsUnderstood() throws Exception {
        Gateway gateway = lab.gateway(ROUTER.formatted(listen));
        replay(
                "tcp-client-session",
                lab.keep(new Socket(InetAddress.getLoopbackAddress(), port)).getOutputStream());
        assertSessionWasReplayed(gateway);
    }

    private static void replay(String capture, OutputStream to) throws IOException {
        for (Transcript.Line line : Transcript.read("zenoh/" + capture + ".txt")) {
            if (line.fromDevice()) {
                to.write(line.bytes());
            }
        }
    }

    private static void assertSessionWasReplayed(Gateway gateway) {
        Await.until(
                "its 15 samples",
                () -> gateway.shell("sky:links", "--json").matches("(?s).*\"no_subscriber\" ?: ?15\\b.*"));
        assertFalse(gateway.log(), gateway.log().contains("was dropped"));
    }

    @Test
    public void aSwapAndAReloadKeepASerialSession() throws Exception {
        Needs.peer("zenoh-pico-main");
        Pty first = lab.keep(new Pty());
        Pty second = lab.keep(new Pty());
        Pty deviceSide = lab.keep(new Pty());
        AtomicReference<Pty> plugged = new AtomicReference<>(first);
        copy(first.input(), deviceSide.output());
        copy(second.input(), deviceSide.output());
        copy(deviceSide.input(), new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                plugged.get().output().write(bytes, offset, length);
            }
        });
        Gateway gateway = serialAndTcp(first, "{ from: uart, to: mcus, topic: 'demo/**' }");
        Launched subscriber = lab.pico(PICO, endpoint, "z_sub", "-k", "**");
        lab.pico("main", "serial/" + deviceSide.path() + "#baudrate=115200", "z_pub", "-k", "demo/a");
        assertOnceEach("samples before the swap", 1, () -> numbers(subscriber, "demo/a"));
        gateway.shell("sky:swap", "uart", "serial:" + second.path() + "?baud=115200");
        plugged.set(second);
        gateway.launched().awaitOutput("carries on at");
        Files.writeString(
                gateway.file(),
                Files.readString(gateway.file())
                        .replace("routes: [", "routes: [ { from: uart, to: mcus, topic: demo/a, as: more/a },"));
        gateway.shell("sky:reload");
        assertOnceEach("samples by the new route", 2, () -> numbers(subscriber, "more/a"));
        assertOnceEach("samples throughout", 3, () -> numbers(subscriber, "demo/a"));
        assertFalse(gateway.log(), gateway.log().contains(" ended: "));
    }

    @Test
    public void theShellEchoesAKeyThatNobodyElseWants() throws Exception {
        Needs.peer("zenoh-pico-" + PICO);
        Gateway gateway = lab.gateway(ROUTER.formatted(listen));
        lab.pico(PICO, endpoint, "z_pub", "-k", "demo/a", "-v", "hello").awaitOutput("Putting");
        String echoed = gateway.shell("sky:echo", "--json", "-n", "1", "demo/a");
        assertTrue(echoed, echoed.contains(HexFormat.of().formatHex("hello".getBytes(StandardCharsets.US_ASCII))));
    }

    private Gateway client(String at) throws IOException {
        return lab.gateway("""
                links:
                  mcus:  { protocol: zenoh-router, at: '%s' }
                  fleet: { protocol: zenoh-client, at: '%s' }
                routes:
                  - { from: mcus, to: fleet, topic: demo/up, as: uav/up }
                  - { from: fleet, to: mcus, topic: uav/down, as: demo/down, type: std_msgs/msg/String }
                """.formatted(listen, at));
    }

    @Test
    public void theClientWorksAgainstAListeningPicoPeerAndItsSuccessor() throws Exception {
        Needs.peer("zenoh-pico-" + PICO);
        int peerPort = Loopback.freeTcpPort();
        List<String> listening = List.of("-m", "peer", "-l", "tcp/127.0.0.1:" + peerPort);
        client("tcp://127.0.0.1:" + peerPort);
        lab.pico(PICO, endpoint, "z_pub", "-k", "demo/up");
        Launched device = lab.pico(PICO, endpoint, "z_sub", "-k", "demo/down");
        try (Launched subscriber = lab.example(PICO, listening, "z_sub", "-k", "uav/**")) {
            assertOnceEach("samples going up", 2, () -> numbers(subscriber, "uav/up"));
        }
        lab.example(PICO, listening, "z_pub", "-k", "uav/down");
        assertOnceEach("samples coming down", 2, () -> numbers(device, "demo/down"));
    }

    @Test
    public void theClientReachesOurRouterThroughOpenSslWithBothCertificatesVerified() throws Exception {
        Needs.peer("zenoh-pico-" + PICO);
        org.junit.Assume.assumeTrue("socat is absent", Files.exists(Path.of("/usr/bin/socat")));
        Certificates made = new Certificates(lab.newFolder().toPath());
        int basePort = Loopback.freeTcpPort();
        int tlsPort = Loopback.freeTcpPort();
        String base = "tcp/127.0.0.1:" + basePort;
        lab.gateway(ROUTER.formatted("tcp-listen://127.0.0.1:" + basePort));
        lab.run(List.of(
                "socat",
                "OPENSSL-LISTEN:%d,bind=127.0.0.1,reuseaddr,verify=1,cafile=%s,cert=%s,key=%s"
                        .formatted(tlsPort, made.file("ca.pem"), made.file("server.pem"), made.file("server.key")),
                "TCP:127.0.0.1:" + basePort));
        client("tls://127.0.0.1:%d?ca=%s&cert=%s&key=%s"
                .formatted(tlsPort, made.file("ca.pem"), made.file("client.pem"), made.file("client.key")));
        lab.pico(PICO, endpoint, "z_pub", "-k", "demo/up");
        lab.pico(PICO, base, "z_pub", "-k", "uav/down");
        Launched operator = lab.pico(PICO, base, "z_sub", "-k", "uav/up");
        Launched device = lab.pico(PICO, endpoint, "z_sub", "-k", "demo/down");
        assertOnceEach("samples going up", 2, () -> numbers(operator, "uav/up"));
        assertOnceEach("samples coming down", 2, () -> numbers(device, "demo/down"));
    }
}
