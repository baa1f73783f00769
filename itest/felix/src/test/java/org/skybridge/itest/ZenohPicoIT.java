package org.skybridge.itest;

import static org.junit.Assert.assertFalse;
import static org.skybridge.itest.ZenohLab.PICO;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.After;
import org.junit.Assume;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;

/** zenoh-pico's own examples reach each other through the distribution, with no routes. */
@RunWith(Parameterized.class)
public class ZenohPicoIT {
    @Rule
    public final ZenohLab lab = new ZenohLab();

    private final String version;
    private final String transport;
    private final List<Socket> forwarders = new ArrayList<>();
    private int port;
    private Gateway gateway;

    public ZenohPicoIT(String version, String transport) {
        this.version = version;
        this.transport = transport;
    }

    @Parameterized.Parameters(name = "{0} on {1}")
    public static Object[][] peers() {
        return new Object[][] {{PICO, "tcp"}, {PICO, "udp"}, {"1.4.0", "tcp"}, {"main", "serial"}};
    }

    @Before
    public void startGateway() throws IOException {
        Needs.peer("zenoh-pico-" + version);
        port = transport.equals("udp") ? Loopback.freeUdpPort() : Loopback.freeTcpPort();
        String at =
                transport.equals("serial") ? "tcp-listen://127.0.0.1:%2$d?framing=serial" : "%s-listen://127.0.0.1:%d";
        gateway = lab.gateway(
                "links: { mcus: { protocol: zenoh-router, at: '%s' } }".formatted(at.formatted(transport, port)));
    }

    @After
    public void nothingWasMalformed() {
        String log = gateway == null ? "" : gateway.log();
        assertFalse(log, log.contains("was dropped"));
    }

    private Launched pico(String example, String... arguments) {
        return connect(endpoint -> lab.pico(version, endpoint, example, arguments));
    }

    /** A serial line holds one device, so each has a terminal of its own behind a TCP forwarder. */
    private Launched connect(Function<String, Launched> start) {
        if (!transport.equals("serial")) {
            return start.apply(transport + "/127.0.0.1:" + port);
        }
        try {
            Socket forwarder = lab.keep(new Socket(InetAddress.getLoopbackAddress(), port));
            forwarders.add(forwarder);
            forwarder.setTcpNoDelay(true);
            return start.apply(lab.serialPort(forwarder.getInputStream(), forwarder.getOutputStream()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    public void samplesAndAttachmentsArrive() {
        Launched subscriber = pico("z_sub_attachment", "-k", "demo/**");
        pico("z_pub", "-k", "demo/plain");
        pico("z_pub_attachment", "-k", "demo/attached");
        for (String key : List.of("demo/plain", "demo/attached")) {
            ZenohLab.assertOnceEach(key, 2, () -> ZenohLab.numbers(subscriber, key));
        }
        subscriber.awaitOutput("0: source, C");
    }

    @Test
    public void aGetIsAnsweredAndEnded() {
        pico("z_queryable", "-k", "demo/service", "-v", "answer");
        Await.until("a reply", () -> {
            // It may miss its own signal to end, so it is not waited for.
            try (Launched get = pico("z_get", "-k", "demo/**", "-v", "question")) {
                get.awaitOutput("final notification");
                return get.out().contains("'answer')");
            }
        });
    }

    @Test
    public void aTokenIsSeenToComeAndGo() throws Exception {
        Launched holder = pico("z_liveliness", "-k", "group/one");
        Launched watcher = pico("z_sub_liveliness", "-k", "group/**", "-h");
        watcher.awaitOutput("New alive token ('group/one')");
        pico("z_get_liveliness", "-k", "group/**").awaitOutput("Alive token ('group/one')");
        holder.close();
        if (!forwarders.isEmpty()) {
            // Or it would take the three leases that a serial device is given.
            forwarders.get(0).close();
        }
        watcher.awaitOutput("Dropped token ('group/one')");
    }

    @Test
    public void pingsComeBackWholeOrInFragments() {
        Assume.assumeTrue("strace is absent", Files.exists(Path.of("/usr/bin/strace")));
        pico("z_pong");
        Await.until("the ponger", () -> gateway.shell("sky:sessions", "--json").matches("(?s).*\"readers\" ?: ?1.*"));
        for (String bytes : List.of("8", "3000")) {
            try (Launched ping = connect(
                    endpoint -> lab.unhurried(version, endpoint, "z_ping", "-s", bytes, "-n", "50", "-w", "0"))) {
                Await.until(
                        "50 round trips of " + bytes + " bytes",
                        () -> ping.out()
                                        .lines()
                                        .filter(line -> line.matches("\\d+"))
                                        .count()
                                == 50);
            }
        }
    }

    @Test
    public void aFloodFlows() {
        Launched subscriber = pico("z_sub_thr");
        pico("z_pub_thr");
        Await.until(
                "three rates",
                () -> subscriber
                                .out()
                                .lines()
                                .filter(line -> line.matches("[1-9][\\d.]*.*"))
                                .count()
                        >= 3);
    }
}
