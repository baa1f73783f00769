package org.skybridge.xrce.stream;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;

/**
 * Gives the link one report for a best-effort message, which passes a drop on to the topic of each sample in it. The
 * reports are reused in turn: a link holds only a few milliseconds of messages.
 */
final class MessageReports {
    private static final int KEPT = 32;

    private final @Nullable Report[] reports = new Report[KEPT];
    private int next;

    private static final class Report implements DropReport {
        final @Nullable DropReport[] topics = new DropReport[OutgoingMessage.MAX_SUBMESSAGES];
        int count;

        @Override
        public void dropped(DropReason reason, long messages) {
            for (int i = 0; i < count; i++) {
                DropReport topic = topics[i];
                if (topic != null) {
                    topic.dropped(reason, messages);
                }
            }
        }
    }

    /** The first {@code count} entries are the submessages' reports, with null for one that is no sample. */
    DropReport combine(@Nullable DropReport[] topics, int count) {
        DropReport first = topics[0];
        if (count == 1 && first != null) {
            return first;
        }
        next = (next + 1) % KEPT;
        Report report = reports[next];
        if (report == null) {
            report = new Report();
            reports[next] = report;
        }
        System.arraycopy(topics, 0, report.topics, 0, count);
        report.count = count;
        return report;
    }
}
