package org.skybridge.sim.mavlink;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;
import org.skybridge.sim.machine.Tap;
import org.skybridge.sim.machine.VirtualGateway;
import org.skybridge.sim.machine.World;

/**
 * Two vehicles, a third with the first one's system id, and four ground stations. Faults strike for 3 s. No frame may
 * arrive altered, twice, at its sender or at the wrong station; no command may be written late; and once all is healed,
 * nothing may be lost.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
public final class MavlinkSimulation implements Tap {
    private static final String GCS = "udp-listen://127.0.0.1:14550";
    private static final String SERVER = "tcp-listen://127.0.0.1:5760";
    private static final String RIVAL = "udp-listen://127.0.0.1:14560";
    /** max_age, with what the gateway cannot see: the line's delay, and a sleep that a stall has cut short. */
    private static final long OLDEST_NS = (500 + 30 + 120) * MS;

    private record Sent(Station from, Station to, ByteBuffer frame, long atNs) {}

    private final World world;
    private final MavlinkRig rig;
    private final List<Sent> sent = new ArrayList<>();
    private final Map<ByteBuffer, Sent> byFrame = new HashMap<>();
    private final List<String> violations = new ArrayList<>();
    private final List<Station> vehicles = new ArrayList<>();
    private final List<Station> grounds = new ArrayList<>();
    private final List<String> vehicleAddresses = new ArrayList<>();
    private Station rival;
    private int reloads;
    private boolean sending = true;

    private MavlinkSimulation(long seed) {
        world = new World(seed);
        rig = new MavlinkRig(world, this);
    }

    /** The violations of one seed, followed by its log; empty if it passes. */
    public static List<String> run(long seed) {
        MavlinkSimulation simulation = new MavlinkSimulation(seed);
        simulation.play();
        return simulation.violations.isEmpty()
                ? List.of()
                : Stream.concat(
                                simulation.violations.stream().limit(5),
                                Stream.of(simulation.rig.gateway.journal.toString()))
                        .toList();
    }

    /** Prints the seeds that fail, and returns whether none did. */
    public static boolean sweep(long first, int count) {
        long failed = LongStream.range(first, first + count)
                .filter(seed -> {
                    List<String> violations = run(seed);
                    violations.stream()
                            .limit(count == 1 ? Long.MAX_VALUE : 1)
                            .forEach(violation -> System.out.println("seed " + seed + ": " + violation));
                    return !violations.isEmpty();
                })
                .count();
        System.out.println(count + " seeds from " + first + ": " + failed + " failed");
        return failed == 0;
    }

    private String yaml() {
        // A change of a link's own keys starts its engine anew.
        String keys = ", sniffer: " + (200 + reloads % 2);
        return "links:\n" + MavlinkRig.link("fc", vehicleAddresses.get(0), keys)
                + MavlinkRig.link("second", vehicleAddresses.get(1), "")
                + MavlinkRig.link("rival", RIVAL, "") + MavlinkRig.link("gcs", GCS, keys)
                + MavlinkRig.link("server", SERVER, "")
                + MavlinkRig.link("radio", "serial:/dev/radio?pace=115200", "");
    }

    private void play() {
        for (int n = 0; n < 2; n++) {
            vehicleAddresses.add(world.oneOf(List.of(
                            "serial:/dev/fc",
                            "serial:/dev/usb",
                            "udp://127.0.0.1:1458",
                            "udp-listen://127.0.0.1:1457",
                            "tcp://127.0.0.1:577"))
                    + n);
        }
        rig.gateway.apply(yaml());
        for (int n = 0; n < 2; n++) {
            vehicles.add(rig.station(vehicleAddresses.get(n), n + 1, 1, true).beating());
        }
        rig.run(10);
        for (String at : List.of(GCS, GCS, SERVER, "serial:/dev/radio")) {
            grounds.add(rig.station(at, 255 - grounds.size(), 190, false).beating());
        }
        rig.run(1200);
        rival = rig.station(RIVAL, 1, 1, true).beating();
        rig.run(2500);
        world.every(20 * MS, this::talk);
        for (long endNs = world.nowNs() + 3 * SECOND; world.nowNs() < endNs; rig.run(world.between(100, 500))) {
            strike();
        }
        rig.run(1000);
        stations().forEach(station -> station.line.heal());
        world.every(200 * MS, this::reconnect);
        rig.run(4500);
        int healed = sent.size();
        rig.run(1000);
        sending = false;
        rig.run(500);
        stations().forEach(station -> check(station, healed));
        require(rival.got(Station.COMMAND_LONG).isEmpty(), "the second vehicle with system id 1 got a command");
        violations.addAll(rig.gateway.errors());
        require(rig.gateway.close() == 0, "buffers were not given back");
    }

    private List<Station> stations() {
        return Stream.concat(vehicles.stream(), grounds.stream()).toList();
    }

    private void talk() {
        if (sending) {
            Station vehicle = world.oneOf(vehicles);
            Station ground = world.oneOf(grounds);
            send(vehicle, null, world.oneOf(List.of(Station.ATTITUDE, Station.POSITION, Station.PARAM_VALUE)));
            send(ground, vehicle, Station.COMMAND_LONG);
            send(vehicle, ground, Station.COMMAND_ACK);
        }
    }

    private void send(Station from, Station to, int id) {
        // An acknowledgement's target is at offset 8, so the number fits before it.
        byte[] frame = from.frame(id, sent.size(), to == null ? 0 : to.address);
        Sent entry = new Sent(from, to, ByteBuffer.wrap(frame), world.nowNs());
        sent.add(entry);
        byFrame.put(entry.frame(), entry);
        from.send(frame);
    }

    private void strike() {
        Station station = world.oneOf(stations());
        int fault = world.random.nextInt(10);
        rig.gateway.journal.note("fault " + fault + " at " + Integer.toHexString(station.address));
        switch (fault) {
            case 0 -> station.line.loss = station.line.flips = 0.1;
            case 1 -> station.line.delayNs = 30 * MS;
            case 2 -> {
                station.line.unplugged = true;
                station.plug.onUnplugged();
                world.after(world.between(50, 900) * MS, () -> station.line.unplugged = false);
            }
            case 3 -> {
                byte[] noise = new byte[1 + world.random.nextInt(300)];
                world.random.nextBytes(noise);
                noise[0] = world.chance(0.5) ? Frames.START_1 : Frames.START_2;
                station.send(noise);
            }
            case 4 -> rig.gateway.machine.stall(world.between(100, 900) * MS, 0);
            case 5 -> rig.updateProtocol();
            case 6 -> rig.updateFraming();
            case 7 -> {
                VirtualGateway.Bundle bundle = world.oneOf(List.of(
                        VirtualGateway.Bundle.ROUTER,
                        VirtualGateway.Bundle.REGISTRY,
                        VirtualGateway.Bundle.TRANSPORTS));
                rig.gateway.stop(bundle);
                rig.run(20);
                rig.gateway.start(bundle);
            }
            case 8 -> {
                // The bridge, too, waits for a bundle that is being updated.
                rig.gateway.runUntil(2 * SECOND, () -> !rig.gateway.machine.isStalling());
                rig.run(50);
                reloads++;
                rig.gateway.apply(yaml());
            }
            default -> {
                station.line.stop();
                rig.run(world.between(100, 900));
                station.line.resume();
            }
        }
        rig.gateway.runUntil(2 * SECOND, () -> !rig.gateway.machine.isStalling());
    }

    private void reconnect() {
        for (Station station : stations()) {
            if (station.disconnected) {
                station.disconnected = false;
                station.plug.open(station, false);
            }
        }
    }

    @Override
    public void written(byte[] bytes) {
        ByteBuffer all = ByteBuffer.wrap(bytes);
        for (int at = 0; at + 12 <= bytes.length; at++) {
            Sent entry = bytes[at] == Frames.START_2 && at + Frames.length(all.array(), at) <= bytes.length
                    ? byFrame.get(all.slice(at, Frames.length(all.array(), at)))
                    : null;
            if (entry != null && entry.to() != null) {
                require(
                        world.nowNs() - entry.atNs() <= OLDEST_NS,
                        "a command was written after " + (world.nowNs() - entry.atNs()) / MS + " ms");
            }
        }
    }

    private void check(Station station, int healed) {
        Set<Sent> arrived = new HashSet<>();
        for (Station.Arrival arrival : station.arrivals) {
            MessageLayout layout = MessageLayout.builtIn(arrival.id());
            // The line to the station may have damaged it, which the station's own check sum shows.
            if (arrival.id() == Station.HEARTBEAT
                    || layout == null
                    || layout.seed() != Frames.seed(arrival.frame().array(), 0)) {
                continue;
            }
            Sent entry = byFrame.get(arrival.frame());
            require(entry != null, "a frame was altered");
            if (entry != null) {
                require(
                        entry.from() != station && (entry.to() == null || entry.to() == station),
                        "frame " + arrival.number() + " reached the wrong station");
                require(arrived.add(entry), "frame " + arrival.number() + " arrived twice");
            }
        }
        for (Sent entry : sent.subList(healed, sent.size())) {
            boolean owed = entry.to() == null ? entry.from() != station : entry.to() == station;
            require(
                    !owed || arrived.contains(entry),
                    "after the healing, a frame from " + Integer.toHexString(entry.from().address) + " did not reach "
                            + Integer.toHexString(station.address));
        }
    }

    private void require(boolean condition, String otherwise) {
        if (!condition) {
            violations.add(otherwise);
        }
    }
}
