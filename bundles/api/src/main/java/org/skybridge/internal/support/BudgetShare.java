package org.skybridge.internal.support;

import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;

/**
 * What one peer or link holds of a budget. The more it holds and the more it asks for at once, the more it must leave,
 * so a greedy one is refused while the others still find room. Any thread.
 */
public final class BudgetShare implements Buffers, Handle {
    /** A share up to this size may use the budget to its end. A PX4 needs a third of it. */
    private static final long MODEST_BYTES = 1 << 20;

    private static final long RESERVE_BYTES = 8 << 20;
    private static final long SMALL_BYTES = 8 << 10;
    private static final long MEDIUM_BYTES = 128 << 10;

    private final Buffers budget;
    private final long mostBytes;
    private long heldBytes;
    private boolean closed;

    public BudgetShare(Buffers budget) {
        this(budget, Long.MAX_VALUE);
    }

    public BudgetShare(Buffers budget, long mostBytes) {
        this.budget = budget;
        this.mostBytes = mostBytes;
    }

    @Override
    public synchronized boolean charge(long bytes) {
        long after = heldBytes + bytes;
        long toLeave = RESERVE_BYTES + after / (bytes <= SMALL_BYTES ? 8 : bytes <= MEDIUM_BYTES ? 4 : 1);
        boolean fair = after <= MODEST_BYTES || spareBytes() - bytes >= toLeave;
        if (closed || after > mostBytes || !fair || !budget.charge(bytes)) {
            return false;
        }
        heldBytes = after;
        return true;
    }

    /** Takes over bytes that the budget has counted already. */
    public synchronized void adopt(long bytes) {
        heldBytes += bytes;
    }

    @Override
    public synchronized void refund(long bytes) {
        if (!closed) {
            heldBytes -= bytes;
            budget.refund(bytes);
        }
    }

    @Override
    public long spareBytes() {
        return budget.spareBytes();
    }

    /** Gives back all that it holds. After that it grants nothing, and refunds change nothing. */
    @Override
    public synchronized void close() {
        refund(heldBytes);
        closed = true;
    }
}
