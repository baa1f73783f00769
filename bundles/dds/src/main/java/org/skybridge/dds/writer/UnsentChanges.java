package org.skybridge.dds.writer;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.transport.Outbox;
import org.skybridge.dds.transport.Pacer;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Rtps;

/**
 * The first transmission of a writer's changes to one reader group, in order: a cursor on the history.
 *
 * <p>A small change goes at once, unless it is behind a large one. A large one goes at the port's {@link Pacer}, and is not
 * begun while two windows are unacknowledged. What waits does so in the history, so a slow port delays no other.
 */
final class UnsentChanges implements Handle {
    /** Or one sample, if that is more. */
    private static final int WINDOW_BYTES = 512 << 10;
    /** A full socket loses the heartbeat too. Only on this host does so short a silence show that. */
    private static final long PROMPT_EVERY_NS = 20 * Rtps.MILLISECOND_NS;

    private static final long PROMPT_FOR_NS = Rtps.SECOND_NS;

    private final SharedResources shared;
    private final StatefulWriter writer;
    private final HistoryCache history;
    private final ReaderGroup group;
    private final Outbox outbox;
    private final int writerEntity;
    /** Made for the first change that has to wait. */
    private @Nullable Task timer;

    private long next;
    private int nextPiece;
    private long newest;
    private int windowBytes;
    /** The changes that ended the last window and the one before it. */
    private long windowEnd;

    private long awaited;
    private long passOverThrough;
    private long promptThrough;
    private long promptNs;
    private long promptUntilNs;

    UnsentChanges(SharedResources shared, StatefulWriter writer, ReaderGroup group, Outbox outbox) {
        this.shared = shared;
        this.writer = writer;
        this.group = group;
        this.outbox = outbox;
        history = writer.history();
        writerEntity = writer.data().guid().entity();
        newest = history.last();
        next = newest + 1;
    }

    /** The oldest change that has not been sent whole. */
    long next() {
        return next;
    }

    boolean isBehind() {
        return next <= newest;
    }

    /** Takes the newest change of the history. */
    void send(CacheChange change) {
        boolean atOnce = !isBehind() && (Pacer.isSmall(change) || !change.isFor(outbox) || fitsNow(change));
        newest = change.sequence;
        if (atOnce) {
            sendWhole(change);
        } else if (history.heldFrom(newest) != newest) {
            // There was no memory for it to wait in.
            overrunBelow(newest);
            sendWhole(change);
        } else {
            promptThrough = newest;
            promptUntilNs = shared.link.nowNs() + PROMPT_FOR_NS;
            advance();
        }
    }

    /** The newest change of the history gets no first transmission. */
    void skipNewest() {
        flush();
        newest = history.last();
        next = newest + 1;
    }

    /** A reader has sent an ACKNACK, which may have opened the window. */
    void onAckNack() {
        if (timer != null) {
            promptNs = shared.link.nowNs() + PROMPT_EVERY_NS;
            advance();
        }
    }

    /** A reader asked for a change that had grown too old. */
    void onExpiredRequest() {
        if (isWindowFull()) {
            skipToNewestLarge();
        }
    }

    /** Sends all that waits, with no pause. */
    void flush() {
        for (CacheChange change = nextSendable(); change != null; change = nextSendable()) {
            sendWhole(change);
        }
    }

    private boolean fitsNow(CacheChange change) {
        return !isWindowFull() && outbox.pace.take(change.length, shared.link.nowNs());
    }

    /** The best reader counts, so that a stuck one holds up none beside it. */
    private boolean isWindowFull() {
        return awaited >= history.first() && group.bestAcknowledged() <= awaited;
    }

    /** Skips the large samples that wait. Readers that fall ever further behind would otherwise get none of them whole. */
    private void skipToNewestLarge() {
        passOverThrough = newest - 1;
    }

    private void advance() {
        long nowNs = shared.link.nowNs();
        if (group.bestAcknowledged() < history.first()) {
            skipToNewestLarge();
        }
        boolean sent = false;
        for (CacheChange change = nextSendable(); change != null; change = nextSendable()) {
            boolean small = Pacer.isSmall(change);
            if (!small && nextPiece == 0 && isWindowFull()) {
                break;
            }
            if (!small && !outbox.pace.take(outbox.pieceBytes(change), nowNs)) {
                // A writer that got nothing of this burst comes first in the next.
                timer().at(outbox.pace.nextBurstNs() + (sent ? 1 : 0));
                return;
            }
            sent = true;
            promptNs = nowNs + PROMPT_EVERY_NS;
            outbox.piece(group.addressed(), writerEntity, change, nextPiece++);
            if (nextPiece == outbox.pieces(change)) {
                finish(change.length);
            }
        }
        prompt(nowNs);
    }

    private void prompt(long nowNs) {
        if (!outbox.onThisHost || nowNs >= promptUntilNs || group.firstUnacknowledged() > promptThrough) {
            timer().cancel();
            return;
        }
        if (nowNs >= promptNs) {
            promptNs = nowNs + PROMPT_EVERY_NS;
            group.heartbeat(true);
        }
        timer().at(promptNs);
    }

    /** Moves the cursor past what is not to be sent. Null if nothing waits. */
    private @Nullable CacheChange nextSendable() {
        for (overrunBelow(history.first()); isBehind(); overrunBelow(history.first())) {
            CacheChange change = history.read(next);
            if (change.isFor(outbox)) {
                if (shared.link.nowNs() >= change.expiresNs) {
                    shared.drops.expired.increment();
                    skipToNewestLarge();
                } else if (next <= passOverThrough && nextPiece == 0 && change.length > outbox.pace.burstBytes) {
                    shared.drops.readerOverrun.increment();
                } else {
                    return change;
                }
            }
            sendGap();
        }
        return null;
    }

    /** A reliable reader's proxy counts its own loss. */
    private void overrunBelow(long sequence) {
        long held = Math.min(sequence, newest + 1);
        if (held > next) {
            if (group.bestAcknowledged() == Long.MAX_VALUE) {
                shared.drops.readerOverrun.add(held - next);
            }
            next = held;
            nextPiece = 0;
            skipToNewestLarge();
        }
    }

    private void sendWhole(CacheChange change) {
        if (change.isFor(outbox)) {
            outbox.data(group.addressed(), writerEntity, change);
            finish(change.length);
        } else {
            sendGap();
        }
    }

    private void sendGap() {
        outbox.gap(group.addressed(), writerEntity, next, next + 1);
        finish(0);
    }

    private void finish(int bytes) {
        if (bytes > Pacer.SMALL_BYTES) {
            windowBytes += bytes;
            if (windowBytes >= WINDOW_BYTES) {
                windowBytes = 0;
                awaited = windowEnd;
                windowEnd = next;
            }
        }
        next++;
        nextPiece = 0;
        group.sent(bytes);
    }

    private Task timer() {
        if (timer == null) {
            timer = shared.link.task("dds pace", () -> {
                advance();
                writer.trim();
            });
        }
        return timer;
    }

    @Override
    public void close() {
        shared.drops.readerClosed.add(newest + 1 - next);
        next = newest + 1;
        if (timer != null) {
            timer.close();
        }
    }
}
