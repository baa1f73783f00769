package org.skybridge.zenoh.fleet;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.skybridge.testkit.FakeLink;

/** A sample that is read after a stall within one turn is newer than the turn's time, which must not set a baseline. */
public class StalledTurnTest {
    private static final long STALL_NS = 1_500_000_000;

    private final FakeLink link = new FakeLink();

    @Test
    public void aWritersLaterSamplesAreFresh() {
        WriterClock clock = new WriterClock();
        clock.onSample(link.nowNs(), null, link);
        link.stalledNs = STALL_NS;
        assertEquals(link.clockNs(), clock.onSample(link.clockNs(), null, link));
    }

    @Test
    public void aGatewaysLaterSamplesAreFresh() {
        GatewayClock clock = new GatewayClock();
        clock.writtenNs(link.nowNs(), link);
        link.stalledNs = STALL_NS;
        assertEquals(link.clockNs(), clock.writtenNs(link.clockNs(), link));
    }
}
