package org.skybridge.xrce.agent.objects;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.xrce.stream.DeliveryReport;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.Xrce;

/** A running read: the end of the routes towards one reader or replier of a device. */
class DeviceReader implements Sink, Handle {
    /** A device that asks for a few samples at a time misses none between its requests, if it asks again this soon. */
    private static final long GRACE_NS = Xrce.SECOND_NS;

    final Streams streams;

    /** Where its samples come from. It closes with the read. */
    @Nullable
    Handle route;

    private final LinkContext link;
    private final DeliveryReport report;
    private final Runnable onFinished;
    private @Nullable Task timer;
    private ReadData read;
    private int delivered;
    private long endNs = Xrce.NEVER;
    private long pausedUntilNs;

    /** {@code onFinished} is to close it. */
    DeviceReader(Streams streams, DeliveryReport report, ReadData read, Runnable onFinished) {
        this.report = report;
        this.streams = streams;
        this.read = read;
        this.onFinished = onFinished;
        link = streams.context.link();

        restart(read);
    }

    /** A new request replaces the limits of the old one. */
    final void restart(ReadData next) {
        read = next;
        delivered = 0;
        pausedUntilNs = 0;
        endNs = next.maxSeconds() == 0 ? Xrce.NEVER : link.nowNs() + next.maxSeconds() * Xrce.SECOND_NS;
        scheduleEnd();
        if (route != null) {
            link.exchange().resume();
        }
    }

    @Override
    public final boolean offer(Sample sample, long expiresNs) {
        long nowNs = link.nowNs();
        if (nowNs >= endNs) {
            return false;
        }
        if (nowNs < pausedUntilNs) {
            timer().by(pausedUntilNs);
            return false;
        }
        if (streams.measuresFor(read.stream(), sample.length())) {
            return false;
        }
        if (report.dropsOversize(streams, read.stream(), sample)) {
            return true;
        }
        if (!streams.offer(read.stream(), Xrce.DATA, read.request(), sample, expiresNs, report)) {
            return false;
        }
        long drainNs = read.bytesPerSecond() == 0 ? 0 : sample.length() * Xrce.SECOND_NS / read.bytesPerSecond();
        pausedUntilNs = nowNs + Math.max(drainNs, read.paceMs() * Xrce.MILLISECOND_NS);
        if (read.maxSamples() != ReadData.UNLIMITED && ++delivered == read.maxSamples()) {
            endNs = nowNs;
            scheduleEnd();
        }
        return true;
    }

    @Override
    public long deliveredNs() {
        return Xrce.isReliable(read.stream()) ? report.deliveredNs : Sink.super.deliveredNs();
    }

    @Override
    public void close() {
        if (route != null) {
            route.close();
        }
        if (timer != null) {
            timer.close();
        }
        report.close();
    }

    private void scheduleEnd() {
        if (endNs != Xrce.NEVER) {
            timer().by(endNs + GRACE_NS);
        }
    }

    private void onTimer() {
        if (link.nowNs() - GRACE_NS >= endNs) {
            onFinished.run();
        } else {
            scheduleEnd();
            link.exchange().resume();
        }
    }

    private Task timer() {
        if (timer == null) {
            timer = link.task("xrce read", this::onTimer);
        }
        return timer;
    }
}
