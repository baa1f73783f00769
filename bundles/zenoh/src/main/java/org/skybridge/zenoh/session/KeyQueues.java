package org.skybridge.zenoh.session;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Zenoh;

/**
 * The messages that wait for one session's wire. Each key has a queue of its own, so that a large or fast topic fills
 * only that. Commands go first, then calls, then Zenoh's priorities. Queues of one rank get equal shares of the bytes.
 */
final class KeyQueues {

    private static final int URGENT_RANKS = 2;

    /** One key's messages. */
    static final class KeyQueue {
        final Traffic traffic;
        final MessageQueue messages;

        /** What is to run when the queue has room again. */
        final List<Runnable> waiters = new ArrayList<>(0);

        int priority;

        /** Until then it keeps only its newest sample. */
        long thinnedUntilNs;

        private final Handle charge;
        private boolean forgotten;
        private int rank;

        /** The bytes that it has sent, counted on from where its rank stood when it joined. The least goes next. */
        private long servedBytes;

        /** Of two that have been served alike, the one that joined first goes next. */
        private long joined;

        private boolean inTurn;

        KeyQueue(Traffic traffic, Buffers memory, int cost) {
            this.traffic = traffic;
            this.messages = new MessageQueue(memory);
            this.charge = () -> memory.refund(cost);
        }

        private boolean trim() {
            forgotten = messages.trim();
            if (forgotten) {
                charge.close();
            }
            return forgotten;
        }

        void wakeWaiters() {
            while (!waiters.isEmpty()) {
                waiters.remove(waiters.size() - 1).run();
            }
        }
    }

    private final Buffers memory;
    private final Map<Traffic, Map<KeyExpr, KeyQueue>> byKey = new EnumMap<>(Traffic.class);
    private final List<KeyQueue> all = new ArrayList<>();
    private final PriorityQueue<KeyQueue> turns =
            new PriorityQueue<>(Comparator.<KeyQueue>comparingInt(queue -> queue.rank)
                    .thenComparingLong(queue -> queue.servedBytes)
                    .thenComparingLong(queue -> queue.joined));
    private final long[] servedByRank = new long[URGENT_RANKS + Zenoh.PRIORITIES];
    private long joins;

    KeyQueues(Buffers memory) {
        this.memory = memory;
    }

    @Nullable
    KeyQueue find(Traffic traffic, KeyExpr key) {
        return byKey.getOrDefault(traffic, Map.of()).get(key);
    }

    /** The key's queue, which takes turns from now on. Null if there is no memory for it. */
    @Nullable
    KeyQueue open(Traffic traffic, KeyExpr key, int priority) {
        KeyQueue queue = find(traffic, key);
        if (queue == null) {
            int cost = SessionQuota.cost(key.text());
            if (!memory.charge(cost)) {
                return null;
            }
            queue = new KeyQueue(traffic, memory, cost);
            byKey.computeIfAbsent(traffic, unused -> new HashMap<>()).put(key, queue);
            all.add(queue);
        }
        if (!queue.inTurn) {
            queue.inTurn = true;
            queue.priority = priority;
            int rank = traffic == Traffic.COMMAND ? 0 : traffic == Traffic.CALL ? 1 : URGENT_RANKS + priority;
            // A lead stays, or a topic of large samples would get as many turns as one of small ones.
            queue.servedBytes = Math.max(rank == queue.rank ? queue.servedBytes : 0, servedByRank[rank]);
            queue.rank = rank;
            queue.joined = joins++;
            turns.add(queue);
        }
        return queue;
    }

    /** The queue whose turn it is, or null if all are empty. */
    @Nullable
    KeyQueue next() {
        while (!turns.isEmpty() && turns.element().messages.isEmpty()) {
            turns.remove().inTurn = false;
        }
        return turns.peek();
    }

    /** Counts what a queue has sent. */
    void charge(KeyQueue queue, int sentBytes) {
        if (queue.inTurn && turns.remove(queue)) {
            servedByRank[queue.rank] = Math.max(servedByRank[queue.rank], queue.servedBytes);
            queue.servedBytes += sentBytes;
            turns.add(queue);
        }
    }

    /** Not a copy. */
    List<KeyQueue> all() {
        return all;
    }

    /** Forgets the queues that have not been used since the last call. */
    void trim() {
        if (all.removeIf(KeyQueue::trim)) {
            turns.removeIf(queue -> queue.forgotten);
            byKey.values().forEach(queues -> queues.values().removeIf(queue -> queue.forgotten));
        }
    }

    /** Reports all that is left as dropped. */
    void release() {
        for (KeyQueue queue : all) {
            queue.messages.release();
            queue.wakeWaiters();
        }
    }
}
