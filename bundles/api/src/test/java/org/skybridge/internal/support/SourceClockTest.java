package org.skybridge.internal.support;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.Random;
import org.junit.Test;

public class SourceClockTest {
    private static final long MS = 1_000_000;
    private static final List<Long> STEPS_MS = List.of(-3_600_000L, -5000L, -700L, 700L, 5000L, 3_600_000L);

    private SourceClock clock = new SourceClock(false);
    private long writtenMs;
    private long skewMs = 1_800_000_000_000L;

    @Test
    public void aStallShowsAsAgeAndItsEndAsNone() {
        stream(20, 50);
        for (long heldMs = 3000; heldMs >= 0; heldMs -= 50) {
            assertEquals(heldMs, ageMs(50, heldMs));
        }
    }

    @Test
    public void aQueueThatStaysFullStaysAge() {
        stream(20, 50);
        for (int i = 0; i < 1000; i++) {
            assertEquals(2000, ageMs(50, 2000));
        }
    }

    @Test
    public void noStepCostsAStreamASample() {
        for (long intervalMs : List.of(50L, 1000L, 10_000L)) {
            for (long stepMs : STEPS_MS) {
                stream(20, intervalMs);
                skewMs += stepMs;
            }
            stream(20, intervalMs);
        }
    }

    @Test
    public void noStepDuringAStallMakesAnOldSampleLookFresh() {
        for (long stepMs : List.of(-3_600_000L, -5000L, -700L, 5000L, 3_600_000L)) {
            for (long stepAtMs : List.of(3000L, 2000L)) {
                stream(20, 50);
                for (long heldMs = 3000; heldMs >= 0; heldMs -= 50) {
                    skewMs += heldMs == stepAtMs ? stepMs : 0;
                    assertEquals(heldMs, ageMs(50, heldMs));
                }
            }
        }
    }

    @Test
    public void aStepBackInALongerPauseIsKnownWithinAFifthOfASecond() {
        stream(20, 50);
        skewMs -= 5000;
        assertEquals(5000, ageMs(9000, 0));
        for (int i = 1; i < 10; i++) {
            assertEquals(i < 4 ? 5000 : 0, ageMs(50, 0));
        }
    }

    @Test
    public void aLoneCommandAfterAStepIsFresh() {
        for (long stepMs : List.of(-3_600_000L, 3_600_000L)) {
            stream(20, 50);
            skewMs += stepMs;
            assertEquals(0, ageMs(30_000, 0));
        }
    }

    @Test
    public void aBacklogAtTheStartIsNoBaseline() {
        ageMs(0, 3000);
        ageMs(50, 2950);
        assertEquals(0, ageMs(8000, 0));
        assertEquals(1000, ageMs(50, 1000));
    }

    @Test
    public void driftAndJitterNeverAddUp() {
        Random random = new Random(1);
        for (int i = 0; i < 100_000; i++) {
            skewMs -= i % 10 == 0 ? 1 : 0;
            long heldMs = random.nextInt(80);
            assertTrue(ageMs(1000, heldMs) <= heldMs + 20);
        }
    }

    @Test
    public void aSuccessorGoesOnWhereItsPredecessorWas() {
        stream(20, 50);
        long[] saved = clock.save();
        clock = new SourceClock(false);
        clock.restore(saved);
        assertEquals(900, ageMs(50, 900));
    }

    private void stream(int samples, long intervalMs) {
        for (int i = 0; i < samples; i++) {
            assertEquals(0, ageMs(intervalMs, 0));
        }
    }

    private long ageMs(long afterMs, long heldMs) {
        writtenMs += afterMs;
        long arrivedNs = (writtenMs + 7 + heldMs) * MS;
        return (arrivedNs - clock.onSample((writtenMs + skewMs) * MS, arrivedNs)) / MS;
    }
}
