package org.skybridge.web.viewer;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.support.NetworkRepeats;
import org.skybridge.web.channel.Channel;
import org.skybridge.web.channel.ChannelTable;

/**
 * One channel on its way to one viewer. It has a cursor on each source's ring and no queue of its own, and asks for
 * no callback, so that the loop does nothing for it.
 */
final class Feed {
    /** A viewer that has been behind for longer, or by more, skips to the newest sample. */
    static final long MAX_LAG_NS = TimeUnit.MILLISECONDS.toNanos(250);

    static final int MAX_LAG_BYTES = 4 << 20;

    /** The most samples of one source between two polls. A ring grows to it only on need. */
    private static final int RING_DEPTH = 2048;

    private static final int MAX_EARLIER_SOURCES = 64;

    /** Sources take turns, so the copies of a sample are never far apart. */
    private static final int REMEMBERED_SAMPLES = 512;

    final Feeds.Encoder encoder;
    boolean queued;
    /** When its latest sample was received. It never steps back, so that sorting keeps the feed's order. */
    long timeNs;

    /** Whether its latest sample has the channel's layout. */
    boolean fits;

    private final ChannelTable table;
    private final Channel channel;
    private final String reader;
    private final long intervalNs;
    private final List<Cursor> cursors = new ArrayList<>();
    /** When the last sample from each earlier source was received. An update of a bundle brings a source back with its old samples. */
    private final Map<TopicId, Long> readUpToNs = new LinkedHashMap<>();

    private @Nullable Registry registry;
    private @Nullable NetworkRepeats repeats;
    /** Reads the topic as an application would, which makes a network send it. */
    private @Nullable Subscription demand;

    private boolean behind;
    private long behindSinceNs;
    private long dueNs;
    private int sampleBytes;
    private int turn;

    private static final class Cursor {
        final TopicId node;
        final Subscription subscription;

        /** Shared by the feed's sources on networks, and null for the others. */
        final @Nullable NetworkRepeats repeats;
        /** The length of the sample that {@link #fits} was worked out for, or -1. */
        int checkedBytes = -1;

        boolean fits;
        long latestNs;
        /** Samples up to this time are passed over, until a later one has come. */
        long repeatsUpToNs;

        Cursor(TopicId node, Subscription subscription, @Nullable NetworkRepeats repeats) {
            this.repeats = repeats;
            this.node = node;
            this.subscription = subscription;
        }

        long unread() {
            return subscription.generation() - subscription.cursor();
        }

        boolean take(Sample into) {
            while (subscription.take(into)) {
                if (into.receivedNs() > repeatsUpToNs) {
                    repeatsUpToNs = 0;
                    latestNs = Math.max(latestNs, into.receivedNs());
                    if (repeats == null || !repeats.isRepeat(node, into)) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    /** With an interval, it gives only the newest sample, once in each. */
    Feed(ChannelTable table, Channel channel, String reader, long intervalNs, Feeds.Encoder encoder) {
        this.table = table;
        this.channel = channel;
        this.reader = reader;
        this.intervalNs = intervalNs;
        this.encoder = encoder;
    }

    /** Moves to the channel's present sources. A new one starts with its newest sample, or with those that it retains. */
    void follow() {
        Registry latest = table.gateway().registry();
        if (!Objects.equals(latest, registry)) {
            // They are not closed, so that the new registry keeps their samples.
            cursors.forEach(this::remember);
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
                remember(cursor);
                cursor.subscription.close();
            }
        }
        wanted.values().forEach(source -> open(latest, source));
        if (demand == null && !channel.offeredBy().isEmpty()) {
            demand = latest.subscribe(TopicId.toLocal(channel.topic), reader);
        }
    }

    private void remember(Cursor cursor) {
        if (readUpToNs.size() == MAX_EARLIER_SOURCES) {
            readUpToNs.remove(readUpToNs.keySet().iterator().next());
        }
        if (cursor.latestNs > 0) {
            readUpToNs.put(cursor.node, cursor.latestNs);
        }
    }

    private void open(Registry from, TopicInfo source) {
        Subscription subscription = from.subscribe(source.id(), reader);
        boolean fromNetwork = NetworkRepeats.isFromNetwork(source.id());
        if (fromNetwork && repeats == null) {
            repeats = new NetworkRepeats(REMEMBERED_SAMPLES);
        }
        Cursor cursor = new Cursor(source.id(), subscription, fromNetwork ? repeats : null);
        cursors.add(cursor);
        subscription.reserve(RING_DEPTH);
        TopicSpec spec = source.spec();
        Long readNs = readUpToNs.remove(source.id());
        if (readNs != null) {
            cursor.latestNs = readNs;
            cursor.repeatsUpToNs = readNs;
            subscription.seek(0);
        } else if (spec != null && spec.qos().durable()) {
            subscription.seek(subscription.generation() - spec.qos().depth());
        } else if (cursors.stream()
                .anyMatch(other ->
                        other != cursor && other.unread() > 0 && NetworkRepeats.areCopies(other.node, cursor.node))) {
            // Its newest sample would overtake the older ones in the other node.
            subscription.seek(subscription.generation());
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
            Cursor cursor = cursors.get(turn);
            Subscription subscription = cursor.subscription;
            long missedBefore = subscription.missed();
            if (cursor.take(into)) {
                sampleBytes = into.length();
                fits = into.encoding() != Sample.Encoding.OPAQUE && check(cursor);
                timeNs = Math.max(timeNs, into.receivedNs());
                dueNs = nowNs + intervalNs;
                behind = unread() > 0;
                return subscription.missed() - missedBefore;
            }
        }
        behind = false;
        return -1;
    }

    /** A device may come back with other firmware. Until the table has seen that, its samples must not be misread. */
    private boolean check(Cursor cursor) {
        MessageType layout = channel.layout;
        Types types = table.gateway().types();
        if (layout != null
                && types != null
                && (!cursor.fits || (layout.fixedSize() > 0 && sampleBytes != cursor.checkedBytes))) {
            cursor.checkedBytes = sampleBytes;
            cursor.fits = channel.has(types.layoutOf(cursor.node, channel.type, sampleBytes));
        }
        return cursor.fits;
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
