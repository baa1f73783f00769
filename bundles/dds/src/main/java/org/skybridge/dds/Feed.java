package org.skybridge.dds;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;

/**
 * The first transmission of a writer's changes to one audience, in order: a cursor on the history.
 *
 * <p>A small change goes at once, unless it is behind a large one. A large one goes at the port's {@link Pace}, and is not
 * begun while two windows are unacknowledged. What waits does so in the history, so a slow port delays no other.
 */
final class Feed implements Handle {
    /** Or one sample, if that is more. */
    private static final int WINDOW_BYTES = 512 << 10;
    /** A full socket loses the heartbeat too. Only on this host does so short a silence show that. */
    private static final long PROMPT_EVERY_NS = 20 * Rtps.MILLISECOND_NS;

    private static final long PROMPT_FOR_NS = Rtps.SECOND_NS;

    private final Shared shared;
    private final Writer writer;
    private final History history;
    private final Audience audience;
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

    Feed(Shared shared, Writer writer, Audience audience, Outbox outbox) {
        this.shared = shared;
        this.writer = writer;
        this.audience = audience;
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
    void send(Change change) {
        boolean atOnce = !isBehind() && (Pace.isSmall(change) || !change.isFor(outbox) || fitsNow(change));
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

    /** A reader spoke, and may have opened the window. */
    void heard() {
        if (timer != null) {
            promptNs = shared.link.nowNs() + PROMPT_EVERY_NS;
            advance();
        }
    }

    /** A reader asked for a change that had grown too old. */
    void expired() {
        if (isWindowFull()) {
            catchUp();
        }
    }

    /** Sends all that waits, with no pause. */
    void flush() {
        for (Change change = nextSendable(); change != null; change = nextSendable()) {
            sendWhole(change);
        }
    }

    private boolean fitsNow(Change change) {
        return !isWindowFull() && outbox.pace.take(change.length, shared.link.nowNs());
    }

    /** The best reader counts, so that a stuck one holds up none beside it. */
    private boolean isWindowFull() {
        return awaited >= history.first() && audience.bestAcknowledged() <= awaited;
    }

    /** Readers that fall ever further behind would get the start of each long sample, and the end of none. */
    private void catchUp() {
        passOverThrough = newest - 1;
    }

    private void advance() {
        long nowNs = shared.link.nowNs();
        if (audience.bestAcknowledged() < history.first()) {
            catchUp();
        }
        boolean sent = false;
        for (Change change = nextSendable(); change != null; change = nextSendable()) {
            boolean small = Pace.isSmall(change);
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
            outbox.piece(audience.addressed(), writerEntity, change, nextPiece++);
            if (nextPiece == outbox.pieces(change)) {
                finish(change.length);
            }
        }
        prompt(nowNs);
    }

    private void prompt(long nowNs) {
        if (!outbox.onThisHost || nowNs >= promptUntilNs || audience.firstUnacknowledged() > promptThrough) {
            timer().cancel();
            return;
        }
        if (nowNs >= promptNs) {
            promptNs = nowNs + PROMPT_EVERY_NS;
            audience.heartbeat(true);
        }
        timer().at(promptNs);
    }

    /** Moves the cursor past what is not to be sent. Null if nothing waits. */
    private @Nullable Change nextSendable() {
        for (overrunBelow(history.first()); isBehind(); overrunBelow(history.first())) {
            Change change = history.read(next);
            if (change.isFor(outbox)) {
                if (shared.link.nowNs() >= change.expiresNs) {
                    shared.drops.expired.increment();
                    catchUp();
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
            if (audience.bestAcknowledged() == Long.MAX_VALUE) {
                shared.drops.readerOverrun.add(held - next);
            }
            next = held;
            nextPiece = 0;
            catchUp();
        }
    }

    private void sendWhole(Change change) {
        if (change.isFor(outbox)) {
            outbox.data(audience.addressed(), writerEntity, change);
            finish(change.length);
        } else {
            sendGap();
        }
    }

    private void sendGap() {
        outbox.gap(audience.addressed(), writerEntity, next, next + 1);
        finish(0);
    }

    private void finish(int bytes) {
        if (bytes > Pace.SMALL_BYTES) {
            windowBytes += bytes;
            if (windowBytes >= WINDOW_BYTES) {
                windowBytes = 0;
                awaited = windowEnd;
                windowEnd = next;
            }
        }
        next++;
        nextPiece = 0;
        audience.sent(bytes);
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
