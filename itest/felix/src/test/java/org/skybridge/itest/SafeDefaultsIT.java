package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;

/** Commands under the Agent's command line, with no file and no limit changed. */
public class SafeDefaultsIT {
    private static final String COMMAND = "/fmu/in/vehicle_command";
    private static final String STATUS = "/fmu/out/vehicle_status";
    private static final int STALE = 1_000_000;
    private static final long PAST_MAX_AGE_NS = 700_000_000;

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private final Rig rig = new Rig();
    private final int port = Loopback.freeUdpPort();
    private int domain;
    private Gateway gateway;
    private int lastNumber;

    @Before
    public void start() {
        domain = rig.own(DdsDomain.free()).id;
        gateway = rig.own(Gateway.start(
                scratch.getRoot().toPath(),
                Map.of("ROS_DOMAIN_ID", "" + domain),
                "udp4",
                "-p",
                "" + port,
                "--ros-range",
                "localhost"));
    }

    @After
    public void stop() throws Exception {
        rig.close();
    }

    @Test
    public void aCommandThatLayInTheSocketOfAStoppedGatewayNeverArrives() throws Exception {
        XrceDevice device = vehicle(1);
        List<List<byte[]>> inboxes = new ArrayList<>();
        List<Endpoint> writers = new ArrayList<>();
        List<Endpoint> witnesses = new ArrayList<>();
        List<DdsPeer> peers = Arrays.stream(DdsVendor.values())
                .map(vendor -> rig.own(DdsPeer.start(vendor, domain)))
                .toList();
        for (int i = 0; i < 4; i++) {
            boolean reliable = i >= 2;
            inboxes.add(device.reader(COMMAND + i, Flow.TYPE, reliable));
            witnesses.add(peers.get((i + 1) % 2).reader(COMMAND + i, Flow.TYPE, WithRos.policy(reliable)));
            writers.add(peers.get(i % 2).writer(COMMAND + i, Flow.TYPE, WithRos.policy(reliable)));
        }
        for (int i = 0; i < 4; i++) {
            witnesses.get(i).awaitMatches(1);
            sendUntilOneArrives(Flow.into(writers.get(i).awaitMatches(2)), inboxes.get(i));
        }

        gateway.launched().signal("STOP");
        try {
            Await.until("the gateway to stop", this::isStopped);
            writers.forEach(writer -> writer.write(Flow.sample(STALE)));
            for (Endpoint witness : witnesses) {
                Await.until(
                        "the command to be sent",
                        () -> Flow.numbers(witness.samples()).contains(STALE));
            }
            long sentNs = System.nanoTime();
            Await.until("the command to age", () -> System.nanoTime() - sentNs > PAST_MAX_AGE_NS);
        } finally {
            gateway.launched().signal("CONT");
        }

        for (int i = 0; i < 4; i++) {
            sendUntilOneArrives(Flow.into(writers.get(i)), inboxes.get(i));
            assertFalse("topic " + i, Flow.numbers(inboxes.get(i)).contains(STALE));
        }
        String links = gateway.shell("sky:links", "--json");
        Matcher tooOld = Pattern.compile("\"too_old\":(\\d+)").matcher(links);
        assertTrue(links, tooOld.find() && Integer.parseInt(tooOld.group(1)) >= writers.size());
    }

    @Test
    public void aSecondVehicleIsRefusedInBothDirections() throws IOException {
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        Predicate<byte[]> commander = Flow.into(ros.writer(COMMAND, Flow.TYPE, DdsPeer.Policy.RELIABLE));
        Endpoint reader = ros.reader(STATUS, Flow.TYPE, DdsPeer.Policy.RELIABLE);
        XrceDevice first = vehicle(1);
        List<byte[]> toFirst = first.reader(COMMAND, Flow.TYPE, false);
        Predicate<byte[]> fromFirst = first.writer(STATUS, Flow.TYPE, false);
        sendUntilOneArrives(commander, toFirst);

        XrceDevice second = vehicle(2);
        List<byte[]> toSecond = second.reader(COMMAND, Flow.TYPE, false);
        Predicate<byte[]> fromSecond = second.writer(STATUS, Flow.TYPE, false);
        gateway.launched().awaitOutput("00000002 is refused: it asks for " + COMMAND);
        assertTrue(fromSecond.test(Flow.sample(STALE)));
        sendUntilOneArrives(commander, toFirst);
        // Its answer comes after any command that was sent to it.
        second.syncTime();
        sendUntilOneArrives(fromFirst, reader::samples);

        assertEquals(List.of(), toSecond);
        assertFalse(Flow.numbers(reader.samples()).contains(STALE));
        String links = gateway.shell("sky:links", "--json");
        assertTrue(links, links.contains("\"vehicle_refused\":"));
    }

    private XrceDevice vehicle(int key) throws IOException {
        XrceDevice device = rig.own(XrceDevice.onUdp(rig.threads, port)).connect(key);
        rig.threads.every("ping", 200, device::ping);
        return device;
    }

    private void sendUntilOneArrives(Predicate<byte[]> sender, List<byte[]> inbox) {
        sendUntilOneArrives(sender, () -> inbox);
    }

    /** On a loaded machine any one sample may rightly expire. */
    private void sendUntilOneArrives(Predicate<byte[]> sender, Supplier<List<byte[]>> inbox) {
        int first = lastNumber + 1;
        rig.threads.await(
                "a fresh sample",
                () -> sender.test(Flow.sample(++lastNumber))
                        && Flow.numbers(inbox.get()).stream().anyMatch(number -> number >= first && number != STALE));
    }

    private boolean isStopped() {
        File[] threads = new File("/proc/" + gateway.launched().process().pid() + "/task").listFiles();
        return Arrays.stream(threads).allMatch(thread -> {
            try {
                return Files.readString(thread.toPath().resolve("stat")).contains(") T ");
            } catch (IOException ended) {
                return false;
            }
        });
    }
}
