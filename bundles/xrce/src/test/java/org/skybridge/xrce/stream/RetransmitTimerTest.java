package org.skybridge.xrce.stream;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RetransmitTimerTest {
    private static final long MS = 1_000_000;

    private final RetransmitTimer timer = new RetransmitTimer();

    @Test
    public void oneStallOfTheDeviceLeavesTheNextCommandItsChancesOnALossyLine() {
        acknowledgeWithAllItsRepeats(300);
        assertEquals(20, pauseOnALossyLineMs());
    }

    @Test
    public void aDistantDeviceIsSoonGivenTwoRoundTripsAndOneQuickAnswerEndsThat() {
        for (int message = 0; message < 5; message++) {
            acknowledgeWithAllItsRepeats(300);
        }
        assertEquals(600, pauseOnALossyLineMs());
        timer.measure(MS);
        assertEquals(10, pauseOnALossyLineMs());
    }

    private void acknowledgeWithAllItsRepeats(long afterMs) {
        timer.measure(afterMs * MS);
        for (int repeat = 0; repeat < afterMs / 10; repeat++) {
            timer.onNeedlessRepeat();
        }
    }

    private long pauseOnALossyLineMs() {
        timer.onLoss(0);
        timer.start(0);
        return timer.deadlineNs() / MS;
    }
}
