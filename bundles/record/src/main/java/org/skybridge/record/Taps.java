package org.skybridge.record;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A recording's subscriptions. Each copies its samples to the spool on the publisher's thread: a cursor that waited for
 * the disk would make the rings grow out of the budget that forwarding needs, and would lose a node's last samples.
 *
 * <p>No lock is held while the registry's table is changed, since its listeners may wait for the loop.
 */
final class Taps {
    static final int MAX_TAPS = 16_384;

    private static final Logger LOG = LoggerFactory.getLogger(Taps.class);
    private static final String READER = "sky:record";

    /** Covers the moment in which publishers have found a new registry and the recorder has not. */
    private static final int RING_DEPTH = 256;

    private final List<TopicPattern> patterns;
    private final Tracks tracks;
    private final Spool spool;
    private final Losses losses;
    private final long startNs;
    private final long startWallNs;
    private final Map<TopicId, Tap> taps = new ConcurrentHashMap<>();
    private final ThreadLocal<Sample> scratch = ThreadLocal.withInitial(Sample::new);
    private final AtomicReference<@Nullable Handle> listening = new AtomicReference<>();
    private final AtomicBoolean refusalLogged = new AtomicBoolean();
    private volatile @Nullable Registry current;
    private volatile boolean forgetful;

    Taps(List<TopicPattern> patterns, Tracks tracks, Spool spool, Losses losses, long startNs, long startWallNs) {
        this.patterns = patterns;
        this.tracks = tracks;
        this.spool = spool;
        this.losses = losses;
        this.startNs = startNs;
        this.startWallNs = startWallNs;
    }

    void attach(Registry registry) {
        current = registry;
        listening.set(registry.listen(id -> refresh(registry, id)));
        registry.topics().forEach(node -> refresh(registry, node.id()));
    }

    /** The taps stay known, and the next registry has their cursors. */
    void detach() {
        current = null;
        Handle handle = listening.getAndSet(null);
        if (handle != null) {
            handle.close();
        }
        taps.values().forEach(Tap::close);
    }

    int count() {
        return taps.size();
    }

    private void refresh(Registry registry, TopicId id) {
        // What is routed to an application is a copy of another node's samples.
        if (id.equals(TopicId.toLocal(id.name())) || patterns.stream().noneMatch(p -> p.matches(id.name()))) {
            return;
        }
        TopicInfo node = registry.topic(id);
        TopicSpec spec = node == null ? null : node.spec();
        boolean advertised = node != null && node.advertised();
        if (node == null || (!advertised && !taps.containsKey(id))) {
            return;
        }
        try {
            if (!taps.containsKey(id)) {
                makeRoom();
            }
            Tap tap = taps.computeIfAbsent(id, unused -> new Tap());
            tap.advertised = advertised;
            if (spec != null) {
                tap.channel = tracks.cdrChannel(new Tracks.Track(id, spec.type(), spec.qos()));
            }
            tap.open(
                    registry,
                    id,
                    spec != null && spec.qos().durable() ? spec.qos().depth() : 0);
        } catch (RefusedException e) {
            if (!refusalLogged.getAndSet(true)) {
                LOG.warn("{} is not recorded, and more topics may follow: {}", id.name(), e.getMessage());
            }
        }
    }

    private void makeRoom() {
        if (taps.size() >= MAX_TAPS) {
            forgetful = true;
            taps.forEach((id, tap) -> {
                if (!tap.advertised && taps.remove(id, tap)) {
                    tap.close();
                }
            });
        }
        if (taps.size() >= MAX_TAPS) {
            throw new RefusedException("a recording follows at most " + MAX_TAPS + " topics at once");
        }
    }

    private final class Tap {
        private final AtomicBoolean claimed = new AtomicBoolean();
        volatile boolean advertised = true;
        volatile int channel;
        private @Nullable Subscription subscription;
        private boolean started;
        private long retainedFrom;
        private long missed;

        /** {@code retained} is how many samples from before the recording belong in it. */
        void open(Registry registry, TopicId id, int retained) {
            if (!claimed.getAndSet(true)) {
                Subscription opened = registry.subscribe(id, READER);
                opened.reserve(RING_DEPTH);
                adopt(opened, retained);
                if (!registry.equals(current)) {
                    close();
                }
            }
            drain();
        }

        private synchronized void adopt(Subscription opened, int retained) {
            if (!started) {
                started = true;
                retainedFrom = retained == 0 ? Long.MAX_VALUE : opened.generation() - retained;
                // Once taps have been given up, what a ring holds may be in the file already.
                opened.seek(forgetful ? opened.generation() : 0);
            }
            subscription = opened;
            missed = 0;
            opened.onPublishInline(this::drain);
        }

        private synchronized void drain() {
            Subscription from = subscription;
            if (from == null) {
                return;
            }
            Sample sample = scratch.get();
            // Later samples have callbacks of their own.
            for (long end = from.generation(); from.cursor() < end && from.update(sample); ) {
                long sinceStartNs = sample.receivedNs() - startNs;
                if (sinceStartNs < 0 && from.cursor() <= retainedFrom) {
                    continue;
                }
                if (channel == Tracks.NONE) {
                    losses.tooManyTopics.incrementAndGet();
                } else if (!spool.add(
                        Tracks.channel(channel, sample.encoding()), startWallNs + Math.max(0, sinceStartNs), sample)) {
                    losses.queueFull.incrementAndGet();
                }
            }
            if (from.missed() != missed) {
                losses.overrun.addAndGet(from.missed() - missed);
                missed = from.missed();
            }
        }

        void close() {
            Subscription closing;
            synchronized (this) {
                drain();
                closing = subscription;
                subscription = null;
            }
            if (closing != null) {
                closing.close();
            }
            claimed.set(false);
        }
    }
}
