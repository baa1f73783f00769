package org.skybridge.itest.differential;

import static org.junit.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.Test;
import org.skybridge.itest.differential.Command.Expectation;
import org.skybridge.itest.differential.Command.Topic;
import org.skybridge.itest.differential.Oracle.Fault;
import org.skybridge.testkit.DdsPeer.Policy;

/** The oracle names each kind of fault, and excuses no more than it says. Times are in milliseconds. */
public class OracleTest {
    private static final long MS = 1_000_000;
    private static final Topic RELIABLE = new Topic("/reliable", Policy.RELIABLE);
    private static final Topic BEST_EFFORT = new Topic("/best_effort", Policy.BEST_EFFORT);

    private final Spans outages = new Spans();
    private final Spans hostDelays = new Spans();
    private final List<Command> commands = new ArrayList<>();
    private final List<Command> agent = new ArrayList<>();

    private static Command add(List<Command> to, Topic topic, int written, int... arrivals) {
        Command command = new Command(to.size(), topic, Expectation.FRESH, written * MS);
        for (int at : arrivals) {
            command.arrivals.add(new Command.Arrival(at * MS, at, topic));
        }
        to.add(command);
        return command;
    }

    private void assertFaults(Fault... expected) {
        assertEquals(
                Set.of(expected),
                new Oracle(outages, hostDelays).judge(commands, agent).faults().keySet());
    }

    @Test
    public void anOutageExcusesALossUnlessTheAgentDeliveredTheCommandFresh() {
        add(commands, RELIABLE, 1000);
        outages.add(0, 1100 * MS);
        assertFaults(Fault.LOST);
        outages.add(0, 1300 * MS);
        assertFaults();
        add(agent, RELIABLE, 5000, 5310);
        assertFaults(Fault.LOST);
    }

    @Test
    public void aBusyHostExcusesOnlyTheCommandsUnderWay() {
        hostDelays.add(1100 * MS, 1600 * MS);
        add(commands, RELIABLE, 1000);
        add(commands, BEST_EFFORT, 1000, 2000);
        assertFaults();
        add(commands, RELIABLE, 1700);
        add(commands, BEST_EFFORT, 1100, 2400);
        assertFaults(Fault.LOST, Fault.OLD);
    }

    @Test
    public void aQueueThatMovesIsNoAgeForAReliableReaderAlone() {
        List.of(400, 800, 1200).forEach(at -> add(commands, RELIABLE, 0, at));
        assertFaults();
        List.of(400, 800).forEach(at -> add(commands, BEST_EFFORT, 0, at));
        assertFaults(Fault.OLD);
    }

    @Test
    public void aFadeAgesACommandThatWaitedThroughIt() {
        outages.add(0, 1500 * MS);
        add(commands, RELIABLE, 0, 10);
        add(commands, RELIABLE, 5, 1500);
        assertFaults(Fault.OLD);
    }

    @Test
    public void nothingExcusesRepeatsDisorderHistoryOrAnotherReader() {
        hostDelays.add(0, 1000 * MS);
        add(commands, RELIABLE, 0, 20, 30);
        add(commands, RELIABLE, 1, 10);
        add(commands, BEST_EFFORT, 2).arrivals.add(new Command.Arrival(40 * MS, 40, RELIABLE));
        commands.add(new Command(3, RELIABLE, Expectation.NEVER, 0));
        commands.get(3).arrivals.add(new Command.Arrival(50 * MS, 50, RELIABLE));
        assertFaults(Fault.TWICE, Fault.OUT_OF_ORDER, Fault.WRONG_READER, Fault.BEFORE_SUBSCRIPTION);
    }
}
