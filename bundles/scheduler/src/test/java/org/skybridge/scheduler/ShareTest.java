package org.skybridge.scheduler;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.BudgetShare;

/** Shares of the budget that the shipped heap cap gives. */
public class ShareTest {
    private final BufferBudget budget = new BufferBudget(123 << 20);

    private static long fill(BudgetShare share, int bytes) {
        long held = 0;
        while (share.charge(bytes)) {
            held += bytes;
        }
        return held;
    }

    @Test
    public void oneShareHasRoomForSixOfTheLargestSamples() {
        assertTrue(fill(new BudgetShare(budget), Sample.MAX_BYTES) >= 6L * Sample.MAX_BYTES);
    }

    @Test
    public void twentyGreedyPeersLeaveRoomForAModestOneOnAnotherLink() {
        BudgetShare link = new BudgetShare(budget);
        for (int peer = 0; peer < 20; peer++) {
            BudgetShare greedy = new BudgetShare(link);
            for (int bytes = Sample.MAX_BYTES; bytes >= 1024; bytes /= 8) {
                fill(greedy, bytes);
            }
        }
        assertTrue(fill(new BudgetShare(new BudgetShare(budget)), 4096) >= 8 << 20);
    }

    @Test
    public void largeBuffersLeaveRoomForSmallOnesInTheSameShare() {
        BudgetShare network = new BudgetShare(budget);
        fill(network, 1 << 20);
        assertTrue(fill(network, 64 << 10) > 1 << 20);
        assertTrue(fill(network, 1024) > 1 << 20);
    }

    @Test
    public void closingReturnsEverythingOnce() {
        BudgetShare share = new BudgetShare(budget, 1000);
        assertEquals(900, fill(share, 300));
        share.close();
        share.refund(300);
        assertFalse(share.charge(1));
        assertEquals(0, budget.used());
    }
}
