package org.skybridge.link.output;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Buffers;

/**
 * A connection's encoded frames, from when they are sent until they have left this host. Those that wait have their
 * bytes here. Of those that are written, only the length and the expiry are remembered.
 */
public final class SendQueue implements Handle {
    public static final long NEVER = Long.MAX_VALUE;

    /** A frame with samples, or a run of other bytes. Spans are reused. */
    private static final class Span {
        int bytes;
        long expiresNs;

        @Nullable
        DropReport report;

        int samples;

        /** When it should have left the kernel. */
        long dueNs;
    }

    private final GrowingBuffer buffer;

    // These are walked by taking from the front and adding at the back, since an iterator would be allocated.
    private final ArrayDeque<Span> waiting = new ArrayDeque<>();
    private final ArrayDeque<Span> written = new ArrayDeque<>();

    private final ArrayDeque<Span> spare = new ArrayDeque<>();
    private int writtenBytes;

    /** Whether the first waiting span is the rest of one that is partly written. */
    private boolean begun;

    SendQueue(Buffers budget) {
        buffer = new GrowingBuffer(budget);
    }

    /** Where to append bytes, before a call of {@link #added}. */
    ByteBuffer buffer() {
        return buffer.buffer();
    }

    boolean grow() {
        return buffer.grow();
    }

    void added(int bytes, long expiresNs, @Nullable DropReport report, int samples) {
        Span last = waiting.peekLast();
        if (expiresNs == NEVER && last != null && last.expiresNs == NEVER) {
            last.bytes += bytes;
        } else if (bytes > 0) {
            waiting.add(span(bytes, expiresNs, expiresNs == NEVER ? null : report, samples));
        }
    }

    int waitingBytes() {
        return buffer().position();
    }

    int writtenBytes() {
        return writtenBytes;
    }

    /** When the oldest written bytes should have left the kernel. */
    long dueNs() {
        return written.isEmpty() ? NEVER : written.element().dueNs;
    }

    long waitingExpiresNs() {
        return earliestExpiryNs(waiting);
    }

    /** The earliest expiry of a frame that the kernel has, whole or in part. */
    long writtenExpiresNs() {
        return Math.min(earliestExpiryNs(written), begun ? waiting.element().expiresNs : NEVER);
    }

    private static long earliestExpiryNs(ArrayDeque<Span> spans) {
        long earliestNs = NEVER;
        for (int left = spans.size(); left > 0; left--) {
            earliestNs = Math.min(earliestNs, spans.element().expiresNs);
            spans.add(spans.remove());
        }
        return earliestNs;
    }

    /** Writes what the channel takes, and returns how much that was. */
    int write(WritableByteChannel channel, long dueNs) throws IOException {
        ByteBuffer bytes = buffer().flip();
        int count;
        try {
            count = channel.write(bytes);
        } finally {
            bytes.compact();
        }
        writtenBytes += count;
        for (int left = count; left > 0; ) {
            Span span = waiting.element();
            begun = span.bytes > left;
            if (begun) {
                span.bytes -= left;
                span = span(left, NEVER, null, 0);
            } else {
                waiting.remove();
            }
            left -= span.bytes;
            span.dueNs = dueNs;
            written.add(span);
        }
        return count;
    }

    /** Forgets all that is written but the bytes that the kernel still holds. Returns how many have left. */
    int keepWritten(int kernelBytes) {
        int gone = Math.max(0, writtenBytes - kernelBytes);
        writtenBytes -= gone;
        for (int left = gone; left > 0; ) {
            Span span = written.element();
            int taken = Math.min(left, span.bytes);
            left -= taken;
            span.bytes -= taken;
            if (span.bytes == 0) {
                recycle(written.remove());
            }
        }
        return gone;
    }

    /**
     * Removes the waiting frames that expire by a time, and reports their samples.
     *
     * @param mayCut whether the rest of a partly written frame may go too
     */
    void dropWaiting(long byNs, boolean mayCut, DropReason reason) {
        ByteBuffer bytes = buffer();
        int from = 0;
        int to = 0;
        for (int left = waiting.size(); left > 0; left--) {
            Span span = waiting.remove();
            int length = span.bytes;
            boolean isRest = begun && from == 0;
            if (span.expiresNs <= byNs && (mayCut || !isRest)) {
                begun &= !isRest;
                report(span, reason);
                recycle(span);
            } else {
                if (to != from) {
                    bytes.put(to, bytes, from, length);
                }
                to += length;
                waiting.add(span);
            }
            from += length;
        }
        bytes.position(to);
    }

    /** Reports each written sample as dropped, once. Its bytes count on until the kernel no longer has them. */
    void giveUpWritten(DropReason reason) {
        written.forEach(span -> report(span, reason));
    }

    private static void report(Span span, DropReason reason) {
        DropReport report = span.report;
        span.report = null;
        span.expiresNs = NEVER;
        if (report != null && span.samples > 0) {
            report.dropped(reason, span.samples);
        }
    }

    private Span span(int bytes, long expiresNs, @Nullable DropReport report, int samples) {
        Span span = spare.isEmpty() ? new Span() : spare.pop();
        span.bytes = bytes;
        span.expiresNs = expiresNs;
        span.report = report;
        span.samples = samples;
        return span;
    }

    private void recycle(Span span) {
        span.report = null;
        spare.push(span);
    }

    @Override
    public void close() {
        buffer.close();
    }
}
