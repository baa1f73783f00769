package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.skybridge.sim.fleet.FleetSimulation;
import org.skybridge.sim.machine.VirtualGateway;
import org.skybridge.sim.mavlink.MavlinkSimulation;

/** {@code itest/sim/run}; see docs/testing.md. */
public final class Main {
    private static final String USAGE =
            "usage: itest/sim/run [mavlink] COUNT [FIRST_SEED], itest/sim/run fleet COUNT [FIRST_SEED], or itest/sim/run replay SEED";
    private static final int SEEDS_PER_REPORT = 5000;

    private Main() {}

    public static void main(String[] arguments) {
        String words = String.join(" ", arguments);
        if (words.matches("mavlink [1-9][0-9]{0,8}( [0-9]{1,18})?")) {
            System.exit(
                    MavlinkSimulation.sweep(
                                    arguments.length > 2 ? Long.parseLong(arguments[2]) : 0,
                                    Integer.parseInt(arguments[1]))
                            ? 0
                            : 1);
        } else if (words.matches("replay [0-9]{1,18}")) {
            Simulation.Outcome outcome = Simulation.run(Long.parseLong(arguments[1]), VirtualGateway.Parts.AS_BUILT);
            System.out.print(outcome.journal());
            outcome.violations().forEach(System.out::println);
            System.out.println(outcome + "; digest " + Long.toHexString(outcome.digest()));
            System.exit(outcome.passed() ? 0 : 1);
        } else if (words.matches("fleet [1-9][0-9]{0,8}( [0-9]{1,18})?")) {
            long first = arguments.length > 2 ? Long.parseLong(arguments[2]) : 0;
            System.exit(sweepFleet(first, Long.parseLong(arguments[1])) ? 0 : 1);
        } else if (words.matches("[1-9][0-9]{0,17}( [0-9]{1,18})?")) {
            System.exit(
                    sweep(arguments.length > 1 ? Long.parseLong(arguments[1]) : 0, Long.parseLong(arguments[0]))
                            ? 0
                            : 1);
        }
        System.err.println(USAGE);
        System.exit(2);
    }

    private static boolean sweepFleet(long first, long count) {
        List<FleetSimulation.Outcome> failed = LongStream.range(first, first + count)
                .parallel()
                .mapToObj(FleetSimulation::run)
                .filter(outcome -> !outcome.violations().isEmpty())
                .toList();
        failed.forEach(outcome -> System.out.println(outcome + "\n" + outcome.log()));
        System.out.printf(Locale.ROOT, "%,d seeds from %d: %,d failed%n", count, first, failed.size());
        return failed.isEmpty();
    }

    private static boolean sweep(long first, long count) {
        AtomicLong failed = new AtomicLong();
        AtomicLong samples = new AtomicLong();
        AtomicLong virtualMs = new AtomicLong();
        for (long done = 0; done < count; ) {
            long next = Math.min(count, done + SEEDS_PER_REPORT);
            LongStream.range(first + done, first + next)
                    .parallel()
                    .mapToObj(seed -> Simulation.run(seed, VirtualGateway.Parts.AS_BUILT))
                    .forEach(outcome -> {
                        samples.addAndGet(outcome.samples());
                        virtualMs.addAndGet(outcome.virtualNs() / MS);
                        if (!outcome.passed()) {
                            failed.incrementAndGet();
                            System.out.println(outcome);
                        }
                    });
            done = next;
            System.out.printf(
                    Locale.ROOT,
                    "%,d seeds from %d: %,d failed; %,d samples in %.1f virtual hours%n",
                    done,
                    first,
                    failed.get(),
                    samples.get(),
                    virtualMs.doubleValue() / 3_600_000);
        }
        return failed.get() == 0;
    }
}
