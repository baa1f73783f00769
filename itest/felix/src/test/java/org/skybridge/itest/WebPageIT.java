package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.XrceWire;

/** The live page in headless Chromium. */
public class WebPageIT {
    /** Whether the first plot's canvas has a line in the first series' colour, of either theme. */
    static final String HAS_LINE = """
            (canvas => canvas && canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data
                .filter((blue, at, pixels) => at % 4 === 2 && pixels[at + 1] > 100 && blue > pixels[at - 2] + 100).length > 20)(shown('canvas'))""";

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private final Rig rig = new Rig();
    private Path folder;
    private Chromium page;

    @Before
    public void openBrowser() {
        folder = scratch.getRoot().toPath();
        page = rig.own(new Chromium(folder));
        page.resize(1280, 800);
    }

    @After
    public void close() throws Exception {
        rig.close();
    }

    @Test
    public void theDemosAddressShowsTheFlight() {
        Launched demo = rig.own(Launched.skybridge(
                folder, Map.of("ROS_DOMAIN_ID", "" + rig.own(DdsDomain.free()).id), "demo", "--seconds", "300"));
        demo.awaitOutput("While the demo runs");
        Matcher address = Pattern.compile("http://\\S+").matcher(demo.out());
        assertTrue(demo.out(), address.find());
        page.open(address.group());
        page.awaitText("#connection", "Live");
        page.await(HAS_LINE);
        page.awaitText("#links .card", "tcp-listen://");
        page.awaitText("#links .part", "samples/s");
        page.awaitText("#recorder", "Not recording");
        page.await("Math.abs(parseFloat(shown('summary', '/demo/imu').lastChild.textContent) - 200) < 20");

        page.click("#search", "");
        page.type("BATTERY demo");
        page.await("!shown('summary', '/demo/imu')");
        page.click("summary", "/demo/battery");
        page.awaitText(".field", "locationmain");
        page.click("button.field", "cell_voltage[1]");
        page.await("/^4\\.\\d+$/.test(shown('.legend button', 'cell_voltage[1]')?.lastChild.textContent)");
        page.click(".plot button", "Join above");
        String chosen = (String) page.evaluate("location.href");
        assertTrue(chosen, chosen.endsWith("/demo/pose:pose.position.y,/demo/battery:cell_voltage[1]"));

        page.resize(360, 640);
        page.open(chosen);
        page.awaitText(".legend", "/demo/battery.cell_voltage[1]");
        page.await(HAS_LINE);
        for (String tab : List.of("Topics", "Status", "Plots")) {
            page.click("nav button", tab);
            page.await("shown('section').id === '%s'.toLowerCase()".formatted(tab));
            page.await("[document.documentElement, shown('section')].every(node => node.scrollWidth <= 360)");
        }
        page.click(".plot button", "Remove");
        page.awaitText("#no-plots", "Nothing is plotted yet");
        assertEquals("", page.evaluate("location.hash"));
        assertEquals(List.of(), page.errors());
    }

    @Test
    public void eachMavlinkSenderHasItsOwnValuesAndPlots() throws IOException {
        int mavlinkPort = Loopback.freeUdpPort();
        int port = Loopback.freeTcpPort();
        String yaml = "links: {fc: {protocol: mavlink, at: 'udp-listen://127.0.0.1:%d'}}\nweb: %d\n"
                .formatted(mavlinkPort, port);
        Gateway gateway = rig.own(Gateway.run(folder, yaml));
        DatagramSocket radio = rig.own(new DatagramSocket(0, InetAddress.getLoopbackAddress()));
        rig.threads.every("heartbeats", 100, () -> {
            // Systems 1 and 2, in the modes 11 and 22.
            for (String frame : List.of(
                    "fd0900000001010000000b000000020c000303f32c", "fd09000000020100000016000000020c0003034dd3")) {
                byte[] bytes = Bytes.hex(frame);
                try {
                    radio.send(new DatagramPacket(bytes, bytes.length, InetAddress.getLoopbackAddress(), mavlinkPort));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        });
        page.open("http://127.0.0.1:" + port
                + "/#plot=/fc/2_1/mavlink/HEARTBEAT:custom_mode,/fc/2_1/mavlink/HEARTBEAT:mode");
        page.awaitText("#links .part", "samples/s");
        page.click("#topic-list summary", "/fc/1_1/mavlink/HEARTBEAT");
        page.awaitText(".topic", "Put its dialect's XML under 'types'");

        Files.writeString(folder.resolve("ours.xml"), """
                <mavlink><messages><message id="0" name="HEARTBEAT">
                <field type="uint8_t" name="type"/><field type="uint8_t" name="autopilot"/>
                <field type="uint8_t" name="base_mode"/><field type="uint32_t" name="custom_mode"/>
                <field type="uint8_t" name="system_status"/><field type="uint8_t" name="mavlink_version"/>
                </message></messages></mavlink>
                """);
        Gateway.save(gateway.file(), yaml + "types: [ours.xml]\n");
        page.awaitText("button.field", "custom_mode11");
        page.awaitText(".legend button", "custom_mode22");
        page.await(HAS_LINE);
        page.await("shown('.plot .warn').textContent === 'The latest sample has no number named mode.'");
        assertEquals(List.of(), page.errors());
    }

    @Test
    public void itSaysWhatToDoKeepsTextAsTextAndReconnects() throws IOException {
        int devicePort = Loopback.freeUdpPort();
        int port = Loopback.freeTcpPort();
        String yaml = "links: {fc: {protocol: xrce-agent, at: 'udp-listen://127.0.0.1:%d'}}\nweb: %d"
                .formatted(devicePort, port);
        Gateway gateway = rig.own(Gateway.run(folder, yaml));
        page.open("http://127.0.0.1:" + port + "/#plot=/later:data,%E0:x,:&span=7");
        page.awaitText("#no-topics", "No topics yet");
        page.awaitText("#links", "Nobody is connected");
        page.awaitText(".plot", "Waiting for a source of /later");

        String markup = "<img src=x><b>bold</b>";
        XrceDevice device =
                rig.own(XrceDevice.onUdp(rig.threads, devicePort)).awaitAgent().connect(1);
        assertTrue(device.writer("/text", "std_msgs/msg/String", true).test(XrceWire.string(markup)));
        assertTrue(device.writer("/other", "p/msg/Unknown", true).test(new byte[] {1, 2}));
        rig.threads.every("ping", 1000, device::ping);
        page.click("#topic-list summary", "/other");
        page.awaitText(".topic", "no definition of p/msg/Unknown");
        page.click("#topic-list summary", "/text");
        page.awaitText(".field .value", markup);
        gateway.shell("sky:record", "start", "<i>.mcap");
        page.awaitText("#recorder", "<i>.mcap");
        page.awaitText("#recording", "Recording");
        assertEquals(0, page.evaluate("document.querySelectorAll('main img, main b, main i').length"));
        assertEquals(List.of(), page.errors());

        gateway.close();
        page.awaitText("#notice", "reconnects by itself");
        rig.own(Gateway.run(folder, yaml));
        page.awaitText("#connection", "Live");
        XrceDevice rebooted =
                rig.own(XrceDevice.onUdp(rig.threads, devicePort)).awaitAgent().connect(2);
        assertTrue(rebooted.writer("/later", "std_msgs/msg/Int32", true).test(new byte[] {42, 0, 0, 0}));
        page.awaitText(".legend .value", "42");

        // Samples of one datagram share their time. Those that a new choice of fields repeats are left out.
        page.evaluate("""
                void import('./plots.js').then(({ Series }) => {
                  const series = new Series();
                  [[1, 1], [2, 2], [2, 9], [2, 3], [1, 1], [2, 3], [3, 4]].forEach(point => series.add(...point));
                  window.kept = series.values.join();
                })""");
        page.await("window.kept === '1,2,9,3,4'");
    }
}
