package org.skybridge.web.viewer;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;
import org.skybridge.web.channel.Channel;

/**
 * One channel on its way to one viewer. It has a cursor on each source's ring and no queue of its own, and asks for
 * no callback, so that the loop does nothing for it.
 */
final class Feed {
    /** A viewer that has been behind for longer, or by more, skips to the newest sample. */
    static final long MAX_LAG_NS = TimeUnit.MILLISECONDS.toNanos(250);

    static final int MAX_LAG_BYTES = 4 << 20;

    /** The most samples of one source between two polls. A ring grows to it only on need. */
    private static final int RING_DEPTH = 1024;

    final Feeds.Encoder encoder;
    boolean queued;
    /** When its latest sample was received. It never steps back, so that sorting keeps the feed's order. */
    long timeNs;

    private final Channel channel;
    private final String reader;
    private final long intervalNs;
    private final List<Cursor> cursors = new ArrayList<>();
    /** The nodes that it was reading when their registry was replaced. They continue from their bookmarks. */
    private final Set<TopicId> resuming = new HashSet<>();

    private @Nullable Registry registry;
    /** Reads the topic as an application would, which makes a network send it. */
    private @Nullable Subscription demand;

    private boolean behind;
    private long behindSinceNs;
    private long dueNs;
    private int sampleBytes;
    private int turn;

    private record Cursor(TopicId node, Subscription subscription) {
        long unread() {
            return subscription.generation() - subscription.cursor();
        }
    }

    /** With an interval, it gives only the newest sample, once in each. */
    Feed(Channel channel, String reader, long intervalNs, Feeds.Encoder encoder) {
        this.channel = channel;
        this.reader = reader;
        this.intervalNs = intervalNs;
        this.encoder = encoder;
    }

    /** Moves to the channel's present sources. A new one starts with its newest sample, or with those that it retains. */
    void follow(@Nullable Registry latest) {
        if (!Objects.equals(latest, registry)) {
            cursors.forEach(cursor -> resuming.add(cursor.node));
            cursors.clear();
            demand = null;
            registry = latest;
        }
        if (latest == null) {
            return;
        }
        Map<TopicId, TopicInfo> wanted = new LinkedHashMap<>();
        channel.sources().forEach(source -> wanted.put(source.id(), source));
        for (Cursor cursor : List.copyOf(cursors)) {
            if (wanted.remove(cursor.node) == null) {
                cursors.remove(cursor);
                cursor.subscription.close();
            }
        }
        wanted.values().forEach(source -> open(latest, source));
        if (demand == null && !channel.offeredBy().isEmpty()) {
            demand = latest.subscribe(TopicId.toLocal(channel.topic), reader);
        }
    }

    private void open(Registry from, TopicInfo source) {
        Subscription subscription = from.subscribe(source.id(), reader);
        cursors.add(new Cursor(source.id(), subscription));
        subscription.reserve(RING_DEPTH);
        TopicSpec spec = source.spec();
        if (!resuming.remove(source.id()) && spec != null && spec.qos().durable()) {
            subscription.seek(subscription.generation() - spec.qos().depth());
        }
    }

    /** Keeps the cursors from lagging, which would make the rings grow. Returns how many samples that cost the viewer. */
    long trim(long nowNs) {
        if (demand != null) {
            demand.seek(demand.generation());
        }
        long unread = unread();
        if (!behind) {
            behindSinceNs = nowNs;
        }
        behind = unread > 0;
        if (intervalNs == 0 && nowNs - behindSinceNs <= MAX_LAG_NS && unread * sampleBytes <= MAX_LAG_BYTES) {
            return 0;
        }
        long skipped = 0;
        for (Cursor cursor : cursors) {
            long older = cursor.unread() - 1;
            if (older > 0) {
                cursor.subscription.seek(cursor.subscription.cursor() + older);
                skipped += older;
            }
        }
        return intervalNs == 0 ? skipped : 0;
    }

    boolean isReady(long nowNs) {
        return behind && nowNs >= dueNs;
    }

    /** Takes the next sample, from its sources in turn. Returns how many were overwritten before it, or -1 if there is none. */
    long take(Sample into, long nowNs) {
        for (int tried = 0; tried < cursors.size(); tried++) {
            turn = (turn + 1) % cursors.size();
            Subscription subscription = cursors.get(turn).subscription;
            long missedBefore = subscription.missed();
            if (subscription.take(into)) {
                sampleBytes = into.length();
                timeNs = Math.max(timeNs, into.receivedNs());
                dueNs = nowNs + intervalNs;
                behind = unread() > 0;
                return subscription.missed() - missedBefore;
            }
        }
        behind = false;
        return -1;
    }

    private long unread() {
        long unread = 0;
        for (int i = 0; i < cursors.size(); i++) {
            unread += cursors.get(i).unread();
        }
        return unread;
    }

    void close() {
        cursors.forEach(cursor -> cursor.subscription.close());
        cursors.clear();
        if (demand != null) {
            demand.close();
        }
    }
}
