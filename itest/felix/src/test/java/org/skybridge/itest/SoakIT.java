package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.Test;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/**
 * Ten times a PX4's load, while links, routes and bundles change and other peers come and go. The long form takes an
 * hour, with a change about each second.
 */
public class SoakIT extends WithRealDevice {
    private static final Duration LENGTH = Duration.ofMinutes(LONG ? 60 : 0);
    private static final int FEWEST_READINGS = 2;
    private static final int ROUNDS_PER_READING = LONG ? 14 : 1;
    private static final int MS_BETWEEN_CHANGES = LONG ? 1000 : 50;

    /** In the short form the compiler is still at work, and no visitor's session has expired yet. */
    private static final Vitals SLACK = LONG
            ? new Vitals(1024, 16 * 1024, 4, 4, Vitals.LOADERS_THAT_THE_JVM_KEEPS, 256)
            : new Vitals(4096, 96 * 1024, 4, 4, Vitals.LOADERS_THAT_THE_JVM_KEEPS, 1024);

    private static final String WATCHED = "/fmu/out/sensor_combined";

    private final int udpPort = Loopback.freeUdpPort();
    private final int tcpPort = Loopback.freeTcpPort();
    private final AtomicInteger visits = new AtomicInteger();

    @Test
    public void everySampleIsAccountedForAndNothingGrows() throws Exception {
        Pty line = new Pty();
        XrceDevice vehicle = rig.own(XrceDevice.onSerial(rig.threads, line));
        String path = line.path().toString();
        Forwarder forwarder = rig.own(
                new Forwarder(rig.threads, rig.own(new FileInputStream(path)), rig.own(new FileOutputStream(path))));
        Changes changes =
                new Changes(forwarder, domain).beside("""
                        sim: { protocol: xrce-agent, at: 'udp-listen://:%2$d', domain: %1$d, namespace: '/uav{key}' }
                        mcus: { protocol: zenoh-router, at: 'tcp-listen://:%3$d', domain: %1$d }
                        """.formatted(domain, udpPort, tcpPort), """
                        - { from: [sim, mcus], to: ros, topic: '/**' }
                        - { from: ros, to: sim, topic: '/**' }
                        - { from: fc, to: mcus, topic: %s }
                        """.formatted(WATCHED));
        Gateway gateway = rig.own(Gateway.run(folder(), changes.yaml()));
        Changes.Shell shell = shellOf(gateway);
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        Traffic traffic = new Traffic(
                        rig.threads, vehicle.connect(1), ros, forwarder.cutFromDevice, forwarder.cutToDevice)
                .up(WATCHED, false, 1000, 48)
                .up("/fmu/out/vehicle_attitude", false, 1000, 49)
                .up("/fmu/out/vehicle_odometry", false, 890, 114)
                .up("/fmu/out/vehicle_global_position", false, 500, 70)
                .up("/fmu/out/vehicle_local_position", false, 500, 216)
                .up("/fmu/out/the_rest", false, 210, 160)
                .up("/fmu/out/vehicle_command_ack", true, 20, 25)
                .down("/fmu/in/trajectory_setpoint", false, 950, 64)
                .down("/fmu/in/vehicle_command", true, 50, 56)
                .start();
        rig.threads.every("visitors", 1000, this::visit);

        long startNs = System.nanoTime();
        List<Vitals> readings = new ArrayList<>();
        int made = 0;
        while (readings.size() < FEWEST_READINGS || System.nanoTime() - startNs < LENGTH.toNanos()) {
            for (int i = 0; i < ROUNDS_PER_READING * Changes.ROUND; i++) {
                String kind = changes.next();
                changes.make(kind, gateway.file(), shell);
                traffic.awaitProgress(
                        "change " + ++made + " (" + kind + ") of seed " + changes.seed, MS_BETWEEN_CHANGES);
            }
            readings.add(Vitals.of(gateway));
            System.out.printf(
                    Locale.ROOT,
                    "%.1f min, %.0f samples/s, %d changes, %d visits: %s%n",
                    (System.nanoTime() - startNs) / 60e9,
                    traffic.sent() * 1e9 / (System.nanoTime() - startNs),
                    made,
                    visits.get(),
                    readings.get(readings.size() - 1));
        }
        ExpiredSamples expired = expiredAt(gateway);
        long missing = traffic.stop(expired);
        String drops = drops(gateway);
        System.out.printf(
                Locale.ROOT,
                "%d samples, %d cut with a wire, %d missing; %s%n",
                traffic.sent(),
                forwarder.cutFromDevice.size() + forwarder.cutToDevice.size(),
                missing,
                drops);

        // On a starved machine an update can outlast the time for which input is held back.
        expired.assertAccountFor("the vehicle", Math.max(0, missing - ExpiredSamples.sum(drops, "no_registry")));
        assertEquals("handshakes", 1, forwarder.handshakes.get());
        assertEquals(List.of(), gateway.errors());
        readings.get(readings.size() - 1).assertFlat(readings.get(readings.size() / 6), SLACK);
    }

    /** A vehicle, a DDS participant and a Zenoh client, each with new names, pass a sample and vanish. */
    private void visit() throws Exception {
        int key = visits.incrementAndGet();
        try (Rig visit = new Rig()) {
            XrceDevice device =
                    visit.own(XrceDevice.onUdp(visit.threads, udpPort)).connect(key);
            Predicate<byte[]> writer = device.writer("/fmu/out/status", Flow.TYPE, false);
            device.reader("/fmu/in/command", Flow.TYPE, true);
            DdsPeer node = visit.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
            Endpoint reader = node.reader("/uav" + key + "/fmu/out/status", Flow.TYPE, DdsPeer.Policy.RELIABLE);
            visit.threads.await(
                    "a sample of visitor " + key, () -> writer.test(Flow.sample(key)) && reader.sampleCount() > 0);
            if (key % 2 == 0) {
                node.kill();
            }
            visitByZenoh(key);
        }
    }

    private void visitByZenoh(int key) throws IOException {
        try (ZenohDevice client = new ZenohDevice(tcpPort, key)) {
            client.token("alive/" + key);
            client.put(ZenohDevice.key(domain, "/mcu" + key), "\0\1\0\0data");
            client.subscribe(ZenohDevice.key(domain, WATCHED));
            for (int bytes = 0; bytes < 2000; ) {
                bytes += client.read().length;
            }
        }
    }
}
