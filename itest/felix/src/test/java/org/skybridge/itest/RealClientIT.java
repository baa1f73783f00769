package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Needs;
import org.skybridge.testkit.Pty;

/** eProsima's client library, in px4like, and Fast DDS, at 1,000 samples a second each way. */
public class RealClientIT extends WithRealDevice {
    private static final int PER_SECOND = 1000;
    private static final int BETWEEN_CHANGES = 100;

    private Path px4like;

    @Before
    public void findClient() {
        px4like = Needs.peer("bin/px4like");
    }

    @Test
    public void px4sTopicsCrossUdp() throws Exception {
        int port = Loopback.freeUdpPort();
        exchange("--transport udp --port " + port, "udp4", "-p", "" + port);
    }

    @Test
    public void px4sTopicsCrossTcp() throws Exception {
        int port = Loopback.freeTcpPort();
        exchange("--transport tcp --port " + port, "tcp4", "-p", "" + port);
    }

    /** These topics at this rate need 90 kB/s, which leaves a line of 921600 baud no room to catch up. */
    @Test
    public void px4sTopicsCrossASerialLine() throws Exception {
        Pty line = rig.own(new Pty());
        String port = forward(line).serialPort().toString();
        exchange("--transport serial --dev " + line.path(), "serial", "--dev", port, "-b", "1500000");
    }

    @Test
    public void changesCostBestEffortTopicsOnlyWhatWasOnACutWire() throws Exception {
        change(false);
    }

    @Test
    public void changesCostReliableTopicsNothing() throws Exception {
        change(true);
    }

    private void exchange(String transport, String... commandLine) throws Exception {
        Path ddsprobe = Needs.peer("bin/ddsprobe");
        assumeOnlyLoopback();
        int count = (LONG ? 60 : 3) * PER_SECOND;
        String both =
                " --topics %s --domain %d --rate %d --count %d --expect %4$d --delay 2000 --linger 1000 --duration %d"
                        .formatted(
                                Needs.capture("xrce/px4-topics.list"),
                                domain,
                                PER_SECOND,
                                count,
                                count / PER_SECOND * 3 / 2 + 25);
        Gateway gateway = rig.own(Gateway.start(folder(), Map.of(), commandLine));
        Launched ros = launch(ddsprobe, Map.of(), "--sub --pub" + both);
        Launched device = launch(px4like, Map.of(), transport + " --sync 500" + both);
        device.process().waitFor();
        ros.process().waitFor();

        String report = commandLine[0] + "\n  device " + device.out() + "  ros " + ros.out() + "  " + drops(gateway);
        System.out.println(report);
        assertEquals(report, 1, figure(device, "sessions"));
        for (Launched end : List.of(device, ros)) {
            assertEquals(report, count, figure(end, "sent"));
            assertEquals(report, count, figure(end, "received"));
            assertClean(report, end, 0);
        }
    }

    private void change(boolean reliable) throws Exception {
        Pty line = rig.own(new Pty());
        Forwarder forwarder = forward(line);
        Changes changes = new Changes(forwarder, domain);
        Gateway gateway = rig.own(Gateway.run(folder(), changes.yaml()));
        Changes.Shell shell = shellOf(gateway);
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.FAST_DDS, domain));
        Endpoint reader = ros.reader("/fmu/out/bench_00", Flow.TYPE, WithRos.policy(reliable));
        Endpoint writer = ros.writer("/fmu/in/bench_00", Flow.TYPE, WithRos.policy(reliable));
        Launched device = launch(
                px4like,
                Map.of(),
                "--depth 50 --transport serial --dev %s --size %d --use 1 --rate %d --count 9999999 --delay 1000 --duration 600%s"
                        .formatted(line.path(), Flow.BYTES, PER_SECOND, reliable ? " --reliable" : ""));
        reader.awaitSamples(1);
        // The client says what it has received only when it ends, so nothing holds this flow back.
        Flow down = new Flow(Flow.into(writer.awaitMatches(1)), () -> Integer.MAX_VALUE).start(rig.threads, PER_SECOND);

        Map<String, Double> gapsUp = new TreeMap<>();
        Map<String, Double> gapsDown = new TreeMap<>();
        reader.awaitSamples(PER_SECOND);
        reader.gaps().takeLongestMs();
        forwarder.gapsToDevice.takeLongestMs();
        for (int i = 0; i < (LONG ? 200 : Changes.ROUND); i++) {
            String kind = changes.next();
            changes.make(kind, gateway.file(), shell);
            reader.awaitSamples(reader.sampleCount() + BETWEEN_CHANGES);
            gapsUp.merge(kind, reader.gaps().takeLongestMs(), Math::max);
            gapsDown.merge(kind, forwarder.gapsToDevice.takeLongestMs(), Math::max);
        }
        down.stop();
        List<byte[]> up = reader.awaitSamples(reader.sampleCount() + PER_SECOND);
        assertEquals(1, reader.matchChanges());
        assertEquals(1, writer.matchChanges());
        String drops = drops(gateway);
        device.process().destroy();
        device.await();

        int cutUp = forwarder.cutFromDevice.size();
        int cutDown = forwarder.cutToDevice.size();
        String report = "%s, seed %d: to ROS %d, cut %d; to the device %d, cut %d%n  device %s  %s"
                .formatted(
                        reliable ? "reliable" : "best effort",
                        changes.seed,
                        up.size(),
                        cutUp,
                        down.sent(),
                        cutDown,
                        device.out(),
                        drops);
        System.out.println(report);
        printGaps("to ROS", gapsUp);
        printGaps("to the device", gapsDown);
        assertEquals(report, 1, forwarder.handshakes.get());
        ExpiredSamples expired = new ExpiredSamples(() -> drops);
        Flow.assertWhole(report, Flow.reached(up), up, forwarder.cutFromDevice, expired);
        long missing = down.sent() - cutDown - figure(device, "received");
        expired.assertAccountFor(report, missing);
        assertClean(report, device, cutDown + missing);
    }

    private static void assertClean(String report, Launched end, long lost) {
        assertEquals(report, lost, figure(end, "lost"));
        for (String fault : List.of("duplicate", "out_of_order", "corrupt")) {
            assertEquals(report, 0, figure(end, fault));
        }
    }

    private static long figure(Launched end, String name) {
        Matcher found = Pattern.compile("\"" + name + "\":(\\d+)").matcher(end.out());
        assertTrue(end.out() + end.err(), found.find());
        return Long.parseLong(found.group(1));
    }
}
