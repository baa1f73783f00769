package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** What people type for MicroXRCEAgent and the micro-ROS agent, each with a device whose sample must reach DDS. */
public class AgentCommandLinesIT extends WithRealDevice {
    private final Map<String, String> environment = new HashMap<>(Map.of("ROS_LOCALHOST_ONLY", "1"));
    private DdsPeer ros;

    @Before
    public void startRos() {
        environment.put("ROS_DOMAIN_ID", "" + domain);
        ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
    }

    private Gateway start(String line) {
        return rig.own(Gateway.start(folder(), environment, line.split(" ", -1)));
    }

    private XrceDevice on(Pty pty) {
        return rig.own(XrceDevice.onSerial(rig.threads, pty));
    }

    private void assertReachesRos(XrceDevice device) {
        assertReachesRos(device, "/chatter", "/chatter");
    }

    private void assertReachesRos(XrceDevice device, String topic, String as) {
        Predicate<byte[]> writer = device.writer(topic, Flow.TYPE, false);
        DdsPeer.Endpoint reader = ros.reader(as, Flow.TYPE, DdsPeer.Policy.BEST_EFFORT);
        byte[] sample = Flow.sample(7);
        rig.threads.await("a sample on " + as, () -> writer.test(sample) && reader.sampleCount() > 0);
        assertArrayEquals(sample, reader.samples().get(0));
    }

    @SuppressWarnings("AddressSelection") // A literal has one address.
    private static InetAddress ipv6() throws IOException {
        Loopback.assumeIpv6();
        return InetAddress.getByName("::1");
    }

    @Test
    public void udp4WithRosArguments() throws IOException {
        int port = Loopback.freeUdpPort();
        start("udp4 --port " + port + " --ros-args -r __ns:=/robot1 -r chatter:=talk");
        assertReachesRos(rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1), "/chatter", "/robot1/talk");
    }

    @Test
    public void udp6WithADomainOverride() throws IOException {
        InetAddress loopback = ipv6();
        int port = Loopback.freeUdpPort();
        environment.put("XRCE_DOMAIN_ID_OVERRIDE", "" + domain);
        environment.put("ROS_DOMAIN_ID", "" + rig.own(DdsDomain.free()).id);
        start("udp6 -p" + port);
        assertReachesRos(rig.own(XrceDevice.onUdp(rig.threads, loopback, port)).connect(1, XrceDevice.XML, "", 255));
    }

    @Test
    public void tcp4() throws IOException {
        overTcp("tcp4", InetAddress.getLoopbackAddress());
    }

    @Test
    public void tcp6() throws IOException {
        overTcp("tcp6", ipv6());
    }

    private void overTcp(String transport, InetAddress address) throws IOException {
        int port = Loopback.freeTcpPort();
        start(transport + " -p " + port);
        assertReachesRos(XrceDevice.onTcp(rig.threads, rig.own(new Socket(address, port)))
                .connect(1));
    }

    @Test
    public void serialAsInPx4sGuide() {
        Pty pty = new Pty();
        XrceDevice device = on(pty);
        Gateway gateway = start("serial --dev " + pty.path() + " -b 921600 -m dds -v4");
        assertReachesRos(device.connect(1));
        gateway.launched().awaitOutput("session 00000001 opened");
        assertFalse(gateway.log(), gateway.log().contains("has created"));
    }

    @Test
    public void serialWithReferencesAndAPortInAFile() throws IOException {
        Pty pty = new Pty();
        XrceDevice device = on(pty);
        Files.writeString(folder().resolve("port"), pty.path() + "\n");
        Files.writeString(
                folder().resolve("dds_xrce_profile.xml"),
                "<profiles><participant profile_name='mine'><rtps><name>ardupilot</name></rtps></participant></profiles>");
        Gateway gateway = start("serial -f port --baudrate 57600 --verbose 6 --refs dds_xrce_profile.xml");
        assertReachesRos(device.connect(1, XrceDevice.REF, "mine", 0));
        gateway.launched().awaitOutput("has created object 0011: Participant[name=ardupilot");
        gateway.launched().awaitOutput("from " + pty.path() + ": 800000000001100058524345");
    }

    @Test
    public void multiserial() {
        List<Pty> ports = List.of(new Pty(), new Pty());
        List<XrceDevice> devices = ports.stream().map(this::on).toList();
        String both = ports.get(0).path() + " " + ports.get(1).path();
        rig.own(Gateway.start(folder(), environment, "multiserial", "--devs", both, "-b", "460800"));
        assertReachesRos(devices.get(0).connect(1), "/a", "/a");
        assertReachesRos(devices.get(1).connect(1), "/b", "/b");
    }

    @Test
    public void pseudoterminal() throws IOException {
        Gateway gateway = start("pseudoterminal -b 115200");
        String path = gateway.state().resolve("pty").toString();
        assertTrue(gateway.log(), gateway.log().contains("the pseudo-terminal is at " + path));
        XrceDevice device = XrceDevice.onSerial(
                rig.threads, rig.own(new FileInputStream(path)), rig.own(new FileOutputStream(path)), () -> {});
        assertReachesRos(device.connect(1));
    }

    @Test
    public void whatIsNotSupportedIsRefusedByName() {
        Launched.Result result = Launched.skybridge(folder(), environment, "udp4", "-p", "8888", "-P", "2020")
                .await();
        assertEquals(2, result.status());
        assertTrue(result.err(), result.err().contains("-P is not supported"));
    }

    /** The program is found as {@code ros2 launch} finds it, and gets what that adds. */
    @Test
    public void aLaunchFileWithOnlyThePackageChanged() throws IOException {
        Path prefix = Distribution.home().resolve("ros");
        assertTrue(Files.exists(prefix.resolve("share/ament_index/resource_index/packages/skybridge")));
        int port = Loopback.freeUdpPort();
        Launched gateway = rig.own(new Launched(
                folder(),
                environment,
                List.of(
                        prefix.resolve("lib/skybridge/micro_ros_agent").toString(),
                        "udp4 --port " + port,
                        "--ros-args",
                        "-r",
                        "__node:=agent",
                        "-r",
                        "__ns:=/",
                        "--params-file",
                        "/tmp/launch_params")));
        gateway.awaitOutput("these arguments have no effect: -r __node:=agent -r __ns:=/ --params-file");
        assertReachesRos(rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1));
    }
}
