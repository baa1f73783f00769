package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.Test;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Pty;
import org.skybridge.testkit.XrceWire;

/** Ports, peers and plug-ins that misbehave. */
public class FaultsIT extends BesideAVehicle {
    private static final String FAULTY = "/faulty/out/status";
    private static final String UART_ROUTES = "{ from: uart, to: ros, topic: '/**' },";

    private static String uart(Path port) {
        return "uart: { protocol: xrce-agent, at: 'serial:" + port + "?baud=921600' },";
    }

    @Test
    public void aPortVanishesAndReturns() throws Exception {
        Path port = folder().resolve("ttyACM0");
        serve(uart(port), UART_ROUTES);
        Endpoint reader = ros.reader(FAULTY, Flow.TYPE, DdsPeer.Policy.RELIABLE);
        long descriptors = 0;
        for (int plug = 0; plug < (LONG ? 200 : 4); plug++) {
            try (Rig boot = new Rig()) {
                Pty pty = new Pty();
                XrceDevice device = boot.own(XrceDevice.onSerial(boot.threads, pty));
                Files.createSymbolicLink(port, pty.path());
                sendUntilItArrives(
                        device.awaitAgent().connect(1).writer(FAULTY, Flow.TYPE, false), reader::samples, plug);
                descriptors = plug == 0 ? descriptors().others() : descriptors;
                pty.output().write(SerialFrames.toAgent(XrceWire.hello(1)), 0, plug % 20);
                Files.delete(port);
            }
        }
        long before = descriptors;
        rig.threads.await("the old ports to be closed", () -> descriptors().others() < before);
        assertEquals("changes of the DDS match", 1, reader.matchChanges());
    }

    @Test
    public void aBusyReaderHasASocketOfItsOwnUntilItLeaves() throws Exception {
        serve("", "");
        XrceDevice device = device(rig, udpPort).connect(2);
        rig.threads.await(
                "a socket for the healthy vehicle's reader", () -> descriptors().connectedUdp() == 1);
        for (DdsVendor vendor : DdsVendor.values()) {
            try (DdsPeer visitor = DdsPeer.start(vendor, domain)) {
                Traffic busy = new Traffic(rig.threads, device, visitor)
                        .up("/busy/" + vendor.name(), false, 500, 64)
                        .start();
                rig.threads.await("a socket for " + vendor, () -> descriptors().connectedUdp() == 2);
                busy.awaitProgress("the change of socket", 200);
                busy.finish(expired);
            }
            rig.threads.await("it to be closed", () -> descriptors().connectedUdp() == 1);
        }
    }

    private Descriptors descriptors() {
        return new Descriptors(gateway.launched().process().pid());
    }

    @Test
    public void bootTextBetweenFramesCostsNoFrame() throws Exception {
        Pty pty = new Pty();
        XrceDevice device = rig.own(XrceDevice.onSerial(rig.threads, pty));
        serve(uart(pty.path()), UART_ROUTES);
        // Both the flag and the escape byte are printable, and a line may end in either.
        List<String> lines = List.of(
                "\r\nNuttShell (NSH) NuttX-11.0.0\r\nnsh> \033[K",
                "INFO  [param] loading ~/fs/mtd_params",
                "{\"board\": \"FMU_V6X\"}",
                "\0\0\0\377 ~",
                "~~ WARN [mavlink] ~}");
        OutputStream line = pty.output();
        AtomicInteger written = new AtomicInteger();
        rig.threads.every("boot text", 2, () -> {
            synchronized (device) {
                line.write(lines.get(written.getAndIncrement() % lines.size()).getBytes(StandardCharsets.ISO_8859_1));
            }
        });
        Traffic noisy = new Traffic(rig.threads, device.connect(1), ros)
                .up(FAULTY, false, 500, 64)
                .start();
        noisy.awaitProgress("boot text", LONG ? 20_000 : 500);
        noisy.finish(expired);
        System.out.println(noisy.sent() + " samples between " + written + " pieces of text");
        awaitDrop("uart", "noise_bytes");
    }

    @Test
    public void aTcpPeerThatStopsReadingIsNamedAndDropped() throws Exception {
        serve("", "");
        ZenohDevice stuck = rig.own(new ZenohDevice(tcpPort, 1));
        stuck.subscribe(ZenohDevice.key(domain, "/camera"));
        stuck.subscribe(ZenohDevice.key(domain, "/healthy/in/reliable"));
        ros.writer("/camera", Flow.TYPE, DdsPeer.Policy.RELIABLE).awaitMatches(1).stream(3000, 200, 10_000);
        // Which comes first depends on when the kernel's buffers fill.
        Pattern named = Pattern.compile("127.0.0.1:\\d+(, which held samples past max_age| took nothing for)");
        rig.threads.await(
                "the peer to be named", () -> named.matcher(gateway.log()).find());
        awaitLog("ended: its connection ended");
        rig.own(new ZenohDevice(tcpPort, 2)).sync();
    }

    @Test
    public void aDeviceReconnectsWithANewKeyEachTime() throws Exception {
        serve("", "");
        Endpoint reader = ros.reader(FAULTY, Flow.TYPE, DdsPeer.Policy.RELIABLE);
        for (int key = 2; key < 2 + (LONG ? 1000 : 20); key++) {
            try (Rig boot = new Rig()) {
                sendUntilItArrives(
                        device(boot, udpPort).connect(key).writer(FAULTY, Flow.TYPE, false), reader::samples, key);
            }
        }
    }

    @Test
    public void ddsParticipantsComeAndGo() throws Exception {
        serve("", "");
        for (int count = 0; count < (LONG ? 2000 : 8); count++) {
            try (DdsPeer node = DdsPeer.start(count % 10 == 7 ? DdsVendor.FAST_DDS : DdsVendor.CYCLONE, domain)) {
                node.reader(HEALTHY, Flow.TYPE, DdsPeer.Policy.RELIABLE).awaitSamples(1);
                if (count % 4 == 0) {
                    node.kill();
                }
            }
        }
        if (LONG) {
            rig.threads.await("the last lease to end", () -> scrape().contains("link_sessions{link=\"ros\"} 1.0\n"));
        }
    }

    @Test
    public void aPlugInThrowsAndBlocks() throws Exception {
        String toLocal = "{ from: fc, to: local, topic: " + HEALTHY + " },";
        String link = "bad: { protocol: xrce-agent, at: %s },";
        serve("", toLocal);
        expectedErrors = ".*(unruly stop|bridge: Not applied).*";
        Path jar = gateway.deploy(Jars.ofActivator(
                Unruly.class,
                "org.skybridge.api.plan,org.skybridge.api.registry,org.skybridge.api.wire",
                folder().resolve("unruly.jar")));
        awaitLog("unruly callback throws");
        awaitLog("unruly callback blocks");
        awaitLog("installed Unruly");

        save(yaml(link.formatted("'unruly:/throws'"), toLocal));
        awaitLog("cannot open unruly:/throws: the transport failed: java.lang.AssertionError: unruly open");
        if (LONG) {
            save(yaml(link.formatted("'unruly:/hangs'"), toLocal));
            awaitLog("cannot open unruly:/hangs: the transport did not return in 20 s");
        }
        save(yaml(link.formatted("['serial:" + folder().resolve("absent") + "', 'unruly:/hangs']"), toLocal));
        awaitLog("unruly open hangs");
        assertANewcomerIsServed();

        Files.delete(jar);
        awaitLog("Unruly is removed");
        assertTrue(gateway.launched().process().isAlive());
    }
}
