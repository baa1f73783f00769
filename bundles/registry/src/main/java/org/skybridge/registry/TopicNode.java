package org.skybridge.registry;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.BudgetShare;
import org.skybridge.internal.text.Words;

/**
 * One topic instance: its ring, what was advertised, and who reads it. The ring's monitor guards all changes, and is
 * taken after the registry's. What readers look at for each sample is here, apart from what each sample changes.
 */
final class TopicNode {
    private static final NodeSubscription[] NONE = {};

    final TopicId id;
    final Ring ring;
    final AtomicLong missed = new AtomicLong();

    private final LongSupplier clockNs;
    private final List<NodeSubscription> readers = new ArrayList<>(2);
    private final List<Bookmark> bookmarks = new ArrayList<>(0);
    private volatile boolean advertised;
    private volatile @Nullable Slots slots;
    private volatile NodeSubscription[] signalled = NONE;
    private @Nullable TopicSpec spec;
    private int size;
    private int depth = 1;
    private boolean removed = true;
    private final Totals totals = new Totals();

    /** Grows each time that the node forgets its samples. A publisher of an earlier epoch can no longer publish. */
    private int epoch;

    private static final class Totals {
        long bytes;
        long lastNs;
        long refused;
    }

    TopicNode(TopicId id, Buffers buffers, LongSupplier clockNs) {
        this.id = id;
        this.clockNs = clockNs;
        this.ring = new Ring(buffers, this::needed, moved -> slots = moved);
    }

    TopicNode(SavedNode saved, BudgetShare buffers, LongSupplier clockNs) {
        this(saved.info().id(), buffers, clockNs);
        TopicInfo info = saved.info();
        spec = info.spec();
        size = spec == null ? TopicSpec.VARIABLE : spec.size();
        depth = saved.depth();
        removed = saved.slots() == null;
        totals.bytes = info.bytes();
        totals.lastNs = info.lastNs();
        totals.refused = info.refused();
        missed.set(info.missed());
        bookmarks.addAll(saved.bookmarks());
        Slots kept = saved.slots();
        buffers.adopt(kept == null ? 0 : (long) kept.index.capacity() + kept.data.capacity());
        ring.adopt(kept, saved.first(), info.generation());
        fitDepth();
    }

    boolean advertised() {
        return advertised;
    }

    /** Null while it holds no sample. */
    @Nullable
    Slots slots() {
        return slots;
    }

    /** Returns the epoch that the publisher belongs to. */
    int advertise(TopicSpec offered) {
        synchronized (ring) {
            if (spec != null && !(spec.type().equals(offered.type()) && size == offered.size())) {
                if (advertised) {
                    throw new RefusedException(Words.printable(
                            id.name() + " is advertised as " + describe(spec) + ", not as " + describe(offered)));
                }
                forget();
            }
            if (!advertised) {
                spec = offered;
                size = offered.size();
                depth = 1;
            }
            depth = Math.max(depth, offered.qos().depth());
            fitDepth();
            removed = false;
            advertised = true;
            wakePollers();
            return epoch;
        }
    }

    /** Unadvertises the node, and returns false if that had been done already. */
    boolean unadvertise(int publisherEpoch) {
        synchronized (ring) {
            boolean changes = advertised && publisherEpoch == epoch;
            if (changes) {
                advertised = false;
            }
            return changes;
        }
    }

    void remove() {
        synchronized (ring) {
            advertised = false;
            removed = true;
            forget();
        }
    }

    boolean publish(Sample sample, int publisherEpoch) {
        int length = sample.length();
        Objects.checkFromIndexSize(sample.offset(), length, sample.buffer().limit());
        long receivedNs = sample.receivedNs() != 0 ? sample.receivedNs() : clockNs.getAsLong();
        synchronized (ring) {
            if (!advertised || publisherEpoch != epoch) {
                return false;
            }
            boolean fits = size == TopicSpec.VARIABLE ? length <= Sample.MAX_BYTES : length == size;
            if (!fits || !ring.write(sample, receivedNs)) {
                totals.refused++;
                return false;
            }
            totals.bytes += length;
            totals.lastNs = receivedNs;
        }
        NodeSubscription[] waiting = signalled;
        for (NodeSubscription reader : waiting) {
            reader.runCallback();
        }
        for (NodeSubscription reader : waiting) {
            reader.wake();
        }
        return true;
    }

    /** Adds a reader at its bookmark if it has one, else before the newest sample. */
    NodeSubscription subscribe(String name, Consumer<NodeSubscription> onClose) {
        synchronized (ring) {
            if (readers.size() >= TopicRegistry.MAX_READERS) {
                throw new RefusedException(
                        Words.printable(id.name()) + " has " + TopicRegistry.MAX_READERS + " subscribers already");
            }
            Bookmark start = bookmarks.stream()
                    .filter(bookmark -> bookmark.reader().equals(name))
                    .findFirst()
                    .orElseGet(() ->
                            new Bookmark(name, new AtomicLong(Math.max(ring.first(), ring.generation() - 1)), 1));
            bookmarks.remove(start);
            NodeSubscription reader = new NodeSubscription(this, start, clockNs, onClose);
            readers.add(reader);
            return reader;
        }
    }

    /** Removes a reader, and returns false if that had been done already. */
    boolean unsubscribe(NodeSubscription reader, boolean keepPlace) {
        synchronized (ring) {
            if (!readers.remove(reader)) {
                return false;
            }
            if (keepPlace) {
                bookmarks.add(reader.bookmark());
            }
            signalled = Arrays.stream(signalled).filter(r -> r != reader).toArray(NodeSubscription[]::new);
            fitDepth();
            return true;
        }
    }

    /** From now on each sample runs the reader's callback and wakes its poll. */
    void signal(NodeSubscription reader) {
        synchronized (ring) {
            if (readers.contains(reader)) {
                NodeSubscription[] more = Arrays.copyOf(signalled, signalled.length + 1);
                more[more.length - 1] = reader;
                signalled = more;
            }
        }
    }

    void reserve(NodeSubscription reader) {
        synchronized (ring) {
            if (readers.contains(reader)) {
                fitDepth();
            }
        }
    }

    void dropBookmarks() {
        synchronized (ring) {
            bookmarks.clear();
            fitDepth();
        }
    }

    /** Whether it has no publisher, no reader, and no bookmark of a reader that may return. */
    boolean idle() {
        synchronized (ring) {
            return !advertised && readers.isEmpty() && bookmarks.isEmpty();
        }
    }

    /** Idle, and with nothing to keep for a later publisher. */
    boolean canBeDropped() {
        synchronized (ring) {
            return removed && idle();
        }
    }

    TopicInfo info() {
        synchronized (ring) {
            List<String> names = readers.stream().map(NodeSubscription::name).toList();
            return new TopicInfo(
                    id,
                    spec,
                    advertised,
                    ring.generation(),
                    totals.bytes,
                    totals.lastNs,
                    totals.refused,
                    missed.get(),
                    names);
        }
    }

    /** Ends its publishers and readers, and gives up its memory to the next registry. */
    SavedNode handOver() {
        synchronized (ring) {
            advertised = false;
            for (NodeSubscription reader : readers) {
                reader.end();
                bookmarks.add(reader.bookmark());
            }
            readers.clear();
            signalled = NONE;
            return new SavedNode(info(), depth, ring.first(), slots, List.copyOf(bookmarks));
        }
    }

    private void forget() {
        epoch++;
        ring.forget();
    }

    private void wakePollers() {
        for (NodeSubscription reader : signalled) {
            reader.wake();
        }
    }

    private void fitDepth() {
        int deepest = depth;
        for (NodeSubscription reader : readers) {
            deepest = Math.max(deepest, reader.reserved());
        }
        for (Bookmark bookmark : bookmarks) {
            deepest = Math.max(deepest, bookmark.depth());
        }
        ring.depth(deepest);
    }

    /** A durable topic's history, what is unread, and each reader's last sample, which it may step back to. */
    private boolean needed(long number) {
        if (spec != null && spec.qos().durable() && ring.generation() - number < depth) {
            return true;
        }
        for (int i = 0; i < readers.size(); i++) {
            if (readers.get(i).cursor() <= number + 1) {
                return true;
            }
        }
        for (int i = 0; i < bookmarks.size(); i++) {
            if (bookmarks.get(i).cursor().get() <= number + 1) {
                return true;
            }
        }
        return false;
    }

    private static String describe(TopicSpec spec) {
        return "'" + spec.type() + "' of " + (spec.size() == TopicSpec.VARIABLE ? "any size" : spec.size() + " bytes");
    }
}
