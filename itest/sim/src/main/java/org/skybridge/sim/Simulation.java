package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.skybridge.sim.machine.Journal;
import org.skybridge.sim.machine.Line;
import org.skybridge.sim.machine.VirtualGateway;
import org.skybridge.sim.machine.World;

/** One seed: traffic starts, faults strike, all is healed, traffic must resume, and the books are checked. */
final class Simulation {
    /** Longer than any lease or back-off. */
    private static final long RECOVERY_NS = 30 * SECOND;

    /** A stall that ends within the loop's longest sleep, and 20 ms more, looks like that sleep. */
    private static final long UNSEEN_STALL_NS = 120 * MS;

    private static final long MAX_AGE_NS = 500 * MS;
    private static final int PROOF_SAMPLES = 3;

    /** {@code digest} stands for all that the gateway wrote, and when. */
    record Outcome(
            long seed,
            List<Violation> violations,
            Set<Mischief.Fault> faults,
            int samples,
            long virtualNs,
            long digest,
            Journal journal) {
        boolean passed() {
            return violations.isEmpty();
        }

        @Override
        public String toString() {
            return "seed " + seed + " " + faults + (passed() ? " passed" : " failed: " + violations.get(0));
        }
    }

    private final Scene scene;
    private final World world;
    private final Ledger ledger;
    private final VirtualGateway gateway;
    private final Mischief mischief;
    private boolean publishing = true;

    private Simulation(long seed, VirtualGateway.Parts parts) {
        scene = new Scene(seed, parts);
        world = scene.world;
        ledger = scene.ledger;
        gateway = scene.gateway;
        mischief = new Mischief(scene);
    }

    static Outcome run(long seed, VirtualGateway.Parts parts) {
        Simulation run = new Simulation(seed, parts);
        try {
            run.play();
        } catch (RuntimeException e) {
            run.ledger.report(
                    Violation.Kind.FAULT,
                    e + " at " + Arrays.stream(e.getStackTrace()).limit(6).toList());
        }
        run.gateway.errors().forEach(error -> run.ledger.report(Violation.Kind.FAULT, error));
        return new Outcome(
                seed,
                run.ledger.violations,
                run.mischief.kinds,
                run.ledger.published(),
                run.world.nowNs(),
                run.ledger.digest,
                run.gateway.journal);
    }

    private void play() {
        String file = scene.file(Set.of());
        scene.note(file);
        gateway.apply(file);
        ledger.jitterNs = (strikes(Mischief.Fault.DELAY) ? Scene.LONGEST_DELAY_NS : 0)
                + (strikes(Mischief.Fault.REORDERING)
                                || strikes(Mischief.Fault.REPETITION)
                                || strikes(Mischief.Fault.CHURN)
                        ? Line.HELD_BACK_NS
                        : 0);
        ledger.ages.transitNs = ledger.jitterNs + MS;
        if (scene.bounded) {
            ledger.ages.oldestNs =
                    MAX_AGE_NS + 2 * ledger.ages.transitNs + (strikes(Mischief.Fault.STALL) ? UNSEEN_STALL_NS : 0);
        }
        scene.parties.forEach(party -> world.after(world.between(0, 50 * MS), party::boot));
        ledger.flows.forEach(this::publish);
        awaitTraffic("start");

        mischief.begin();
        gateway.run(Mischief.LENGTH_NS + MS);
        gateway.runUntil(RECOVERY_NS, mischief::isOver);
        mischief.heal();
        gateway.run(200 * MS);
        awaitTraffic("resume");
        ledger.calmNs = world.nowNs();
        mischief.addLoad();
        gateway.runUntil(RECOVERY_NS, mischief::isOver);

        publishing = false;
        await(
                10 * SECOND,
                () -> ledger.flows.stream()
                        .allMatch(
                                flow -> flow.entries.isEmpty() || flow.entries.get(flow.entries.size() - 1).delivered));
        audit();
    }

    private boolean strikes(Mischief.Fault fault) {
        return mischief.kinds.contains(fault);
    }

    private void publish(Flow flow) {
        world.after(world.between(10 * MS, 150 * MS), () -> {
            if (publishing) {
                for (long left = world.chance(0.05) ? world.between(2, 14) : 1; left > 0; left--) {
                    ledger.publish(flow);
                }
                publish(flow);
            }
        });
    }

    private void awaitTraffic(String verb) {
        long sinceNs = world.nowNs();
        Predicate<Flow> flowing = flow -> flow.hasDelivered(PROOF_SAMPLES, sinceNs);
        if (!await(RECOVERY_NS, () -> ledger.flows.stream().allMatch(flowing))) {
            ledger.report(
                    Violation.Kind.STUCK,
                    ledger.flows.stream().filter(flowing.negate()).toList() + " did not " + verb);
        }
    }

    private boolean await(long nanos, BooleanSupplier condition) {
        for (long endNs = world.nowNs() + nanos; world.nowNs() < endNs; gateway.run(50 * MS)) {
            if (condition.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }

    private void audit() {
        // What DDS still holds is counted once its link stops waiting for the next engine.
        gateway.stop(VirtualGateway.Bundle.DDS);
        gateway.run(5100 * MS);
        // What sessions still hold is counted as they close.
        Stream.of(VirtualGateway.Bundle.XRCE, VirtualGateway.Bundle.ZENOH).forEach(gateway::stop);
        Map<String, Map<String, Long>> drops = new TreeMap<>();
        gateway.links.links().forEach(link -> drops.put(link.name(), link.drops()));
        scene.note("drops: " + drops);
        ledger.audit(drops, scene.bounded);
        long leaked = gateway.close();
        if (leaked != 0) {
            ledger.report(Violation.Kind.LEAK, leaked + " bytes of buffers are not given back");
        }
    }
}
