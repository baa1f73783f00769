package org.skybridge.sim.fleet;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.skybridge.api.topic.Qos;

/**
 * A base's gateway commands a vehicle's over an uplink that stalls and loses packets, while their clocks differ, drift
 * and step. A seed may put a foreign router between them, and add a second vehicle of the same name.
 */
public final class FleetSimulation {
    /** What strikes. */
    public enum Fault {
        /** The uplink delivers nothing for up to 4 s, and then all that it has held. */
        STALL,
        /** One packet in twenty is lost for some seconds. */
        LOSS,
        /** The connection ends. */
        CUT,
        /** A host's wall clock steps, by up to an hour either way. No command may be lost to that. */
        CLOCK_STEP,
        /** The base stands still, with its monotonic clock, as a suspended laptop does. */
        SUSPEND
    }

    /** What came of a seed. {@code ageMs} is the mean age of each telemetry topic's samples in the last phase. */
    public record Outcome(
            long seed,
            Set<Fault> faults,
            List<String> violations,
            int commands,
            int obeyed,
            List<Long> bytes,
            List<Long> ageMs,
            String log) {
        @Override
        public String toString() {
            return "fleet seed " + seed + " " + faults + ": " + obeyed + " of " + commands
                    + " commands obeyed; telemetry bytes " + bytes + ", ages " + ageMs + " ms; " + violations;
        }
    }

    /** The hosts run in turns of this length. */
    private static final long SLICE_NS = 5 * MS;

    private static final long MAX_AGE_NS = 500 * MS;

    /** The slices of the hosts on a command's way, and the least time that a slow line takes to send one. */
    private static final long SLACK_NS = 70 * MS;

    private static final List<Integer> TELEMETRY_BYTES = List.of(60, 200, 600);
    private static final List<Uplink.Radio> RADIOS = List.of(
            new Uplink.Radio(10_000_000, MS, 0),
            new Uplink.Radio(125_000, 40 * MS, 0),
            new Uplink.Radio(6250, 150 * MS, 0),
            new Uplink.Radio(6250, 300 * MS, 0));

    private static final String VEHICLE = """
            links:
              fc: { protocol: device }
              fleet: { protocol: zenoh-client, at: 'tcp://127.0.0.1:7447' }
            routes:
              - { from: fleet, to: fc, topic: /uav1/fmu/in/*, as: /fmu/in/* }
              - { from: fc, to: fleet, topic: /fmu/out/*, as: /uav1/fmu/out/* }
            """;
    private static final String BASE = """
            links:
              desk: { protocol: device }
              fleet: { protocol: %s://127.0.0.1:7447' }
            routes:
              - { from: desk, to: fleet, topic: /*/fmu/in/* }
              - { from: fleet, to: desk, topic: /*/fmu/out/* }
            """;

    /** It keeps what it is given, as zenohd would. */
    private static final String ROUTER = """
            links:
              idle: { protocol: device }
              fleet: { protocol: foreign-router, at: 'tcp-listen://127.0.0.1:7447', max_age: 60s }
            """;

    private final long seed;
    private final Random random;
    private final Uplink.Radio radio;
    private final List<Station> stations = new ArrayList<>();
    private final List<Uplink> uplinks = new ArrayList<>();
    private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    private final List<String> violations = new ArrayList<>();
    private final StringBuilder log = new StringBuilder();
    private final Station base;
    private final Station router;
    private final Uplink uplink;
    private final Consumer<byte[]> setpoints;
    private final Consumer<byte[]> orders;
    private final List<Consumer<byte[]>> telemetry = new ArrayList<>();
    private final long[] telemetryBytes = new long[TELEMETRY_BYTES.size()];
    private final long[] telemetryAgesNs = new long[TELEMETRY_BYTES.size()];

    /** By the time of their writing, which tells commands apart. */
    private final List<Long> written = new ArrayList<>();

    private final Map<Long, String> obeyedBy = new HashMap<>();
    private long nowNs;

    private FleetSimulation(long seed, Uplink.Radio given) {
        this.seed = seed;
        random = new Random(new SplittableRandom(seed).nextLong());
        radio = given != null ? given : RADIOS.get(random.nextInt(RADIOS.size()));
        boolean isRelayed = given == null && random.nextInt(3) == 0;
        note(radio + (isRelayed ? ", through a foreign router" : ""));
        base = add(BASE.formatted(isRelayed ? "zenoh-client, at: 'tcp" : "zenoh-router, at: 'tcp-listen"));
        router = isRelayed ? add(ROUTER) : base;
        if (isRelayed) {
            uplinks.add(new Uplink(random, RADIOS.get(0), base, router));
        }
        setpoints = base.writer("/uav1/fmu/in/setpoint", new Qos(false, false, 10));
        orders = base.writer("/uav1/fmu/in/order", Qos.DEFAULT);
        Station vehicle = addVehicle("the vehicle", radio);
        uplink = uplinks.get(uplinks.size() - 1);
        for (int i = 0; i < TELEMETRY_BYTES.size(); i++) {
            int topic = i;
            telemetry.add(vehicle.writer("/fmu/out/t" + i, new Qos(false, true, 1)));
            base.reader("/uav1/fmu/out/t" + i, body -> {
                telemetryBytes[topic] += body.length;
                telemetryAgesNs[topic] += nowNs - ByteBuffer.wrap(body).getLong();
            });
        }
    }

    public static Outcome run(long seed) {
        return new FleetSimulation(seed, null).withFaults();
    }

    /** A minute on a radio of 50 kbit/s, with no other fault than its own loss. */
    public static Outcome runSlow(long seed, long delayMs, double loss) {
        FleetSimulation simulation = new FleetSimulation(seed, new Uplink.Radio(6250, delayMs * MS, loss));
        simulation.pass(15 * SECOND);
        simulation.forgetTraffic();
        simulation.pass(60 * SECOND);
        return simulation.outcome();
    }

    private Station add(String yaml) {
        Station station = new Station(random, yaml);
        stations.add(station);
        return station;
    }

    private Station addVehicle(String name, Uplink.Radio over) {
        Station vehicle = add(VEHICLE);
        uplinks.add(new Uplink(random, over, vehicle, router));
        for (String topic : List.of("/fmu/in/setpoint", "/fmu/in/order")) {
            long[] lastNs = {0};
            vehicle.reader(topic, body -> {
                long writtenNs = ByteBuffer.wrap(body).getLong();
                long ageNs = nowNs - writtenNs - over.delayNs();
                require(
                        ageNs <= MAX_AGE_NS + SLACK_NS + suspendedSince(writtenNs),
                        name + " got a command " + ageNs / MS + " ms old");
                require(writtenNs > lastNs[0], name + " got a command out of order");
                require(obeyedBy.put(writtenNs, name) == null, "a command was obeyed twice");
                lastNs[0] = writtenNs;
            });
        }
        return vehicle;
    }

    /** A host cannot know how long it has been suspended, so that time is no age for what it still held. */
    private long suspendedSince(long writtenNs) {
        return Math.max(0, base.suspendedUntilNs - writtenNs);
    }

    private Outcome withFaults() {
        pass(8 * SECOND);
        boolean hasTwin = random.nextInt(3) == 0;
        if (hasTwin) {
            note("a twin starts");
            addVehicle("the twin", RADIOS.get(1));
        }
        forgetTraffic();
        boolean onlyClocks = random.nextInt(4) == 0;
        for (int i = 0; i < 4; i++) {
            strike(onlyClocks ? Fault.CLOCK_STEP : Fault.values()[random.nextInt(Fault.values().length)]);
            pass(random.nextLong(200, 3000) * MS);
        }
        if (!onlyClocks) {
            uplink.radio = radio;
            pass(Math.max(0, uplink.stalledUntilNs - nowNs) + 12 * SECOND);
            forgetTraffic();
        }
        note("all is well");
        pass(4 * SECOND);
        long lost = written.stream()
                .filter(atNs -> atNs < nowNs - SECOND && !"the vehicle".equals(obeyedBy.get(atNs)))
                .count();
        require(lost == 0, lost + " fresh commands did not reach the vehicle");
        require(Arrays.stream(telemetryBytes).allMatch(bytes -> bytes > 0), "a telemetry topic is silent");
        stations.forEach(station -> violations.addAll(station.gateway.errors()));
        return outcome();
    }

    private void strike(Fault fault) {
        note(fault.toString());
        faults.add(fault);
        switch (fault) {
            case STALL ->
                uplink.stalledUntilNs = Math.max(nowNs + random.nextLong(300, 4000) * MS, uplink.stalledUntilNs);
            case LOSS -> uplink.radio = new Uplink.Radio(radio.bytesPerSecond(), radio.delayNs(), 0.05);
            case CUT -> uplink.cut();
            case CLOCK_STEP -> {
                Station host = stations.get(random.nextInt(stations.size()));
                host.gateway.machine.stepWallClock(random.nextLong(-3600, 3600) * (random.nextBoolean() ? SECOND : MS));
            }
            case SUSPEND -> base.suspendedUntilNs = nowNs + random.nextLong(300, 2000) * MS;
        }
    }

    private void forgetTraffic() {
        written.clear();
        Arrays.fill(telemetryBytes, 0);
        Arrays.fill(telemetryAgesNs, 0);
    }

    /** Setpoints go at 10 Hz and orders now and then. Telemetry is ten times what the slow radio carries. */
    private void pass(long nanos) {
        for (long endNs = nowNs + nanos; nowNs < endNs; ) {
            nowNs += SLICE_NS;
            boolean isSetpointDue = nowNs % (100 * MS) == 0;
            if (nowNs >= base.suspendedUntilNs && (isSetpointDue || random.nextInt(600) == 0)) {
                written.add(nowNs);
                (isSetpointDue ? setpoints : orders).accept(body(56));
            }
            for (int i = 0; nowNs % (20 * MS) == 0 && i < telemetry.size(); i++) {
                telemetry.get(i).accept(body(TELEMETRY_BYTES.get(i)));
            }
            uplinks.forEach(each -> each.advanceTo(nowNs));
            for (Station station : stations) {
                if (nowNs >= station.suspendedUntilNs) {
                    station.run(SLICE_NS);
                }
            }
        }
    }

    private byte[] body(int bytes) {
        return ByteBuffer.allocate(bytes).putLong(nowNs).array();
    }

    private void require(boolean holds, String otherwise) {
        if (!holds && violations.size() < 5) {
            violations.add(nowNs / MS + " ms: " + otherwise);
        }
    }

    private void note(String line) {
        log.append(nowNs / MS).append(" ms  ").append(line).append('\n');
    }

    private Outcome outcome() {
        List<Long> due = written.stream().filter(atNs -> atNs < nowNs - SECOND).toList();
        List<Long> ageMs = IntStream.range(0, telemetryBytes.length)
                .mapToObj(i -> telemetryAgesNs[i] / MS / Math.max(1, telemetryBytes[i] / TELEMETRY_BYTES.get(i)))
                .toList();
        return new Outcome(
                seed,
                faults,
                violations,
                due.size(),
                (int) due.stream().filter(obeyedBy::containsKey).count(),
                Arrays.stream(telemetryBytes).boxed().toList(),
                ageMs,
                log.toString());
    }
}
