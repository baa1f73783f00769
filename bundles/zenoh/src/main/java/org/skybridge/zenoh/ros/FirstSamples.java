package org.skybridge.zenoh.ros;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Task;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.BudgetShare;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.DeclarationTable;
import org.skybridge.zenoh.tables.Face;

/**
 * Keeps the samples that have made a key known, for the link's max_age, since the router needs a moment to make the
 * key's route and subscribe. A publisher that sends once and leaves is then carried too.
 */
final class FirstSamples implements Handle {
    /** For each key. */
    private static final int MAX_SAMPLES = 256;

    private static final int BYTES_PER_SAMPLE = 256;

    private record Kept(Face from, ByteBuffer put, long receivedNs, long writtenNs) {}

    /** Stands in for the gateway's subscriber to one key. */
    private final class Waiting implements Declaration.Handler, Handle {
        final KeyExpr key;
        final Handles held;
        final Queue<Kept> samples = new ArrayDeque<>();

        /** Whether a session gets the samples, so that none is lost if no route wants it. */
        final boolean isRelayed;

        Waiting(KeyExpr key, Handle offer) {
            this.key = key;
            isRelayed = !declarations.remote(DeclarationKind.SUBSCRIBER, key).isEmpty();
            Task expiry = context.link().task("zenoh first samples", this::close);
            expiry.at(context.options().expiresNs(context.link().nowNs()));
            held = Handles.of(offer, expiry);
        }

        @Override
        public void onSample(Face from, KeyExpr unused, Payload put) {
            ByteBuffer copy = samples.size() < MAX_SAMPLES ? memory.take(BYTES_PER_SAMPLE + put.length) : null;
            if (copy == null) {
                context.drops().noSubscriber.add(isRelayed ? 0 : 1);
            } else {
                copy.put(0, put.buffer, put.start, put.length);
                samples.add(new Kept(from, copy, put.receivedNs, put.writtenNs));
            }
        }

        void deliver() {
            List<Declaration.Handler> subscribers = declarations.handlers(DeclarationKind.SUBSCRIBER, key);
            subscribers.removeIf(subscriber -> !subscriber.accepts(key));
            while (!subscribers.isEmpty() && !samples.isEmpty()) {
                Kept kept = samples.remove();
                Payload put = Payload.ofCopy(kept.put(), kept.receivedNs(), kept.writtenNs());
                subscribers.forEach(subscriber -> subscriber.onSample(kept.from(), key, put));
                memory.release(kept.put());
            }
        }

        @Override
        public void close() {
            byKey.remove(key);
            context.drops().noSubscriber.add(isRelayed ? 0 : samples.size());
            samples.forEach(kept -> memory.release(kept.put()));
            held.close();
            declarations.invalidateRoutes();
        }
    }

    private final ZenohContext context;
    private final DeclarationTable declarations;
    private final Buffers memory;
    private final Task delivery;
    private final Map<KeyExpr, Waiting> byKey = new LinkedHashMap<>();
    private boolean isDue;

    FirstSamples(ZenohContext context, DeclarationTable declarations) {
        this.context = context;
        this.declarations = declarations;
        this.memory = new BudgetShare(context.link().buffers(), 2L * Sample.MAX_BYTES);
        this.delivery = context.link().task("zenoh first samples", this::deliverIfDue);
    }

    /** Starts to keep a key's samples. The offer of its topic stays open meanwhile. */
    void keep(KeyExpr key, Handle offer) {
        byKey.put(key, new Waiting(key, offer));
    }

    /** What is to get the key's samples, if they are being kept. */
    List<Declaration.Handler> handlersOf(KeyExpr key) {
        return byKey.containsKey(key) ? List.of(byKey.get(key)) : List.of();
    }

    /** The router is at work when it subscribes, so it gets the samples later. */
    void onSubscribed() {
        isDue = true;
        delivery.soon();
    }

    /** Call it before a later sample is published. */
    void deliverIfDue() {
        if (isDue) {
            isDue = false;
            List.copyOf(byKey.values()).forEach(Waiting::deliver);
        }
    }

    @Override
    public void close() {
        List.copyOf(byKey.values()).forEach(Waiting::close);
        delivery.close();
    }
}
