package org.skybridge.itest.differential;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.skybridge.itest.differential.Command.Expectation;

/**
 * Judges what reached the device. A command's age runs from its writing to when the device could act on it.
 *
 * <p>A command is owed if the Agent delivered it fresh, or if the script left its way open while it was fresh. A busy
 * host excuses a lost or late command only for the time that {@link HostDelays} has measured.
 */
final class Oracle {
    /** The gateway's default. */
    static final long MAX_AGE_NS = 500_000_000;

    /** What two runs may differ by, and what the way may take outside the gateway, without a measured delay. */
    static final long MARGIN_NS = 150_000_000;

    enum Fault {
        LOST,
        OLD,
        TWICE,
        OUT_OF_ORDER,
        WRONG_READER,
        BEFORE_SUBSCRIPTION
    }

    record Verdict(Map<Fault, List<Command>> faults, int commands, int excused) {
        /** Whether a delay of the host could explain every fault. */
        boolean onlyTiming() {
            return List.of(Fault.LOST, Fault.OLD).containsAll(faults.keySet());
        }

        @Override
        public String toString() {
            return faults.entrySet().stream()
                    .map(each -> "%s: %d of %d commands, first %s"
                            .formatted(
                                    each.getKey(),
                                    each.getValue().size(),
                                    commands,
                                    each.getValue().stream().limit(6).toList()))
                    .collect(Collectors.joining("; "));
        }
    }

    private final Spans outages;
    private final Spans hostDelays;
    private final Map<Fault, List<Command>> faults = new EnumMap<>(Fault.class);
    private int excused;

    /** {@code outages} are the times when the script itself had closed the way. */
    Oracle(Spans outages, Spans hostDelays) {
        this.outages = outages;
        this.hostDelays = hostDelays;
    }

    static String summary(List<Command> commands) {
        List<Command> arrived = commands.stream().filter(Command::arrived).toList();
        long oldestNs = arrived.stream()
                .filter(command -> command.expectation != Expectation.RETAINED)
                .mapToLong(Command::ageNs)
                .max()
                .orElse(0);
        return "delivered %d of %d, the oldest at %d ms"
                .formatted(arrived.size(), commands.size(), oldestNs / 1_000_000);
    }

    /** {@code agent} has the same script's commands as the Agent carried them; it may end early, or be empty. */
    Verdict judge(List<Command> commands, List<Command> agent) {
        Map<Command.Topic, Command> latest = new HashMap<>();
        commands.stream()
                .filter(Command::arrived)
                .sorted(Comparator.comparingInt(
                        command -> command.arrivals.get(0).order()))
                .forEach(command -> judgeArrival(command, latest.put(command.topic, command)));
        for (Command command : commands) {
            if (!command.arrived() && !command.lostByLine && command.expectation != Expectation.NEVER) {
                judgeLoss(command, command.number < agent.size() && isFresh(agent.get(command.number)));
            }
        }
        return new Verdict(faults, commands.size(), excused);
    }

    private static boolean isFresh(Command command) {
        return command.arrived() && command.ageNs() <= MAX_AGE_NS - MARGIN_NS;
    }

    /** {@code previous} is the last to arrive on its topic before it, or null. */
    private void judgeArrival(Command command, Command previous) {
        check(command.arrivals.size() == 1, Fault.TWICE, command);
        check(command.arrivals.get(0).topic().equals(command.topic), Fault.WRONG_READER, command);
        check(command.expectation != Expectation.NEVER, Fault.BEFORE_SUBSCRIPTION, command);
        check(previous == null || previous.number < command.number, Fault.OUT_OF_ORDER, command);
        if (command.expectation != Expectation.FRESH) {
            return;
        }
        // For a reliable reader, waiting behind its topic's earlier commands is no age while those keep arriving.
        long sinceNs = previous != null && command.topic.policy().reliable()
                ? Math.max(command.writtenNs, previous.arrivals.get(0).atNs())
                : command.writtenNs;
        long atNs = command.arrivals.get(0).atNs();
        long excessNs = atNs - sinceNs - MAX_AGE_NS - MARGIN_NS;
        if (excessNs > 0) {
            excuseOr(hostDelays.coveredNs(sinceNs, atNs) >= excessNs, Fault.OLD, command);
        }
    }

    private void judgeLoss(Command command, boolean agentDelivered) {
        long staleNs = command.writtenNs + MAX_AGE_NS;
        if (command.expectation == Expectation.RETAINED) {
            check(false, Fault.LOST, command);
        } else if (agentDelivered || outages.coveredNs(command.writtenNs, staleNs) <= MARGIN_NS) {
            // A delay just before the writing can have left the reader's queue full.
            excuseOr(hostDelays.coveredNs(command.writtenNs - MARGIN_NS, staleNs) > MARGIN_NS, Fault.LOST, command);
        }
    }

    private void excuseOr(boolean hostWasBusy, Fault fault, Command command) {
        excused += hostWasBusy ? 1 : 0;
        check(hostWasBusy, fault, command);
    }

    private void check(boolean holds, Fault fault, Command command) {
        if (!holds) {
            faults.computeIfAbsent(fault, key -> new ArrayList<>()).add(command);
        }
    }
}
