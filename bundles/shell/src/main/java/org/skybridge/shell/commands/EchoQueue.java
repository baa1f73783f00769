package org.skybridge.shell.commands;

import java.util.ArrayDeque;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;

/**
 * Carries samples from their publishers to the thread that prints them. A sample that finds it full is not copied, and
 * counts as missed before the next one of its node. So a slow terminal holds up nobody.
 */
final class EchoQueue implements TopicFollower.Listener {
    private static final int MAX_SAMPLES = 64;
    private static final int MAX_BYTES = 256 << 10;

    record Entry(TopicId id, String type, Sample sample, long missed) {}

    private final Thread printer = Thread.currentThread();
    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    private int bytes;

    @Override
    public TopicFollower.Receiver onTopic(TopicId id, TopicSpec spec) {
        return new TopicFollower.Receiver() {
            private long unreported;

            @Override
            public void onSample(Sample sample, long missed) {
                unreported = offer(id, spec.type(), sample, unreported + missed) ? 0 : unreported + missed + 1;
            }
        };
    }

    private synchronized boolean offer(TopicId id, String type, Sample sample, long missed) {
        if (entries.size() >= MAX_SAMPLES || bytes >= MAX_BYTES) {
            return false;
        }
        Sample copy = new Sample()
                .copy(sample.buffer(), sample.offset(), sample.length())
                .stamp(sample.encoding(), sample.origin(), sample.sequence(), sample.receivedNs());
        entries.add(new Entry(id, type, copy, missed));
        bytes += copy.length();
        LockSupport.unpark(printer);
        return true;
    }

    synchronized @Nullable Entry poll() {
        Entry entry = entries.poll();
        bytes -= entry == null ? 0 : entry.sample().length();
        return entry;
    }
}
