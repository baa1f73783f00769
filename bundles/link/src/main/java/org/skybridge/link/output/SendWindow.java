package org.skybridge.link.output;

import org.jspecify.annotations.Nullable;
import org.skybridge.link.host.KernelQueue;

/**
 * Limits what lies in the kernel, where a sample can neither expire nor take turns. Nothing more is written while older
 * bytes are overdue there. The window on top of that bounds a burst: it grows while the line keeps up and halves when
 * bytes are overdue, so it settles at what the line takes within {@link KernelQueue#healthyDelayNs}.
 *
 * <p>The kernel is asked only when the oldest bytes are due or half the window is used, and not for each write.
 */
final class SendWindow {
    private static final int FIRST_BYTES = 16 << 10;
    private static final int MOST_BYTES = 256 << 10;

    private final SendQueue queue;
    private final int leastBytes;
    private @Nullable KernelQueue kernel;
    private int bytes = MOST_BYTES;
    private long healthyDelayNs;
    private long stoppedNs = SendQueue.NEVER;

    SendWindow(SendQueue queue, int leastBytes) {
        this.queue = queue;
        this.leastBytes = leastBytes;
    }

    /** Until this call, written bytes count as gone. */
    void watch(KernelQueue next, long nowNs) {
        kernel = next;
        bytes = FIRST_BYTES;
        check(nowNs);
    }

    long healthyDelayNs() {
        return healthyDelayNs;
    }

    boolean isOverdue() {
        return stoppedNs != SendQueue.NEVER;
    }

    /** Since when overdue bytes have not moved. */
    long stoppedNs() {
        return stoppedNs;
    }

    int room() {
        return isOverdue() ? 0 : Math.max(0, bytes - queue.writtenBytes() - queue.waitingBytes());
    }

    void checkIfDue(long nowNs) {
        if (nowNs >= queue.dueNs()) {
            check(nowNs);
        }
    }

    void onWrite(long nowNs) {
        if (kernel == null || queue.writtenBytes() >= bytes / 2) {
            check(nowNs);
        }
    }

    void discard() {
        if (kernel != null) {
            kernel.discard();
        }
    }

    void check(long nowNs) {
        if (kernel == null) {
            queue.keepWritten(0);
            return;
        }
        int before = queue.writtenBytes();
        int gone = queue.keepWritten(kernel.bytes());
        healthyDelayNs = kernel.healthyDelayNs();
        if (nowNs < queue.dueNs()) {
            if (!isOverdue() && before >= bytes / 2) {
                bytes = Math.min(MOST_BYTES, bytes + Math.min(bytes, gone));
            }
            stoppedNs = SendQueue.NEVER;
        } else if (!isOverdue()) {
            stoppedNs = queue.dueNs();
            bytes = Math.max(leastBytes, Math.min(bytes, before) / 2);
        } else if (gone > 0) {
            stoppedNs = nowNs;
        }
    }
}
