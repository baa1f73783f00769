package org.skybridge.dds.remote;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.skybridge.dds.context.DropCounters;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.internal.support.BudgetShare;

/**
 * Keeps what a remote participant's writers send ahead of their announcements. Samples and announcements travel apart,
 * so a new writer's first sample often wins the race.
 */
public final class EarlyMessages {
    public static final int MAX_MESSAGES = 1024;
    public static final long KEEP_NS = 5 * Rtps.SECOND_NS;

    private static final int MAX_BYTES = 1 << 20;
    private static final int OVERHEAD_BYTES = 128;

    /** One submessage, as an RTPS message of its own. */
    public record Message(int writer, boolean isSample, ByteBuffer bytes, long receivedNs) {}

    private final BudgetShare memory;
    private final ArrayDeque<Message> messages = new ArrayDeque<>(0);
    /** By writer, how many samples had to make room for later messages. */
    private final Map<Integer, Long> evicted = new HashMap<>();

    private int bytes;

    EarlyMessages(BudgetShare memory) {
        this.memory = memory;
    }

    public boolean isEmpty() {
        return messages.isEmpty();
    }

    /** When it is full, the oldest messages go. Returns how many samples that has cost. */
    public int add(Message message) {
        int lost = 0;
        while (messages.size() == MAX_MESSAGES || bytes + size(message) > MAX_BYTES || !memory.charge(size(message))) {
            if (messages.isEmpty()) {
                return lost + evict(message);
            }
            lost += evict(release(messages.remove()));
        }
        bytes += size(message);
        messages.add(message);
        return lost;
    }

    /** Removes and returns one writer's messages, in the order of their arrival. */
    public List<Message> take(int writer) {
        List<Message> taken = new ArrayList<>(0);
        messages.removeIf(message -> message.writer() == writer && taken.add(release(message)));
        return taken;
    }

    /** Returns how many samples found no room there. */
    int moveTo(EarlyMessages other) {
        other.evicted.putAll(evicted);
        int lost = 0;
        while (!messages.isEmpty()) {
            lost += other.add(release(messages.remove()));
        }
        return lost;
    }

    /** Returns how many of one writer's samples were not kept, and forgets that. */
    public long takeEvicted(int writer) {
        return Objects.requireNonNullElse(evicted.remove(writer), 0L);
    }

    /** Drops what arrived before a time. Returns how many samples that was. */
    int dropBefore(long timeNs) {
        int lost = 0;
        while (!messages.isEmpty() && messages.element().receivedNs() < timeNs) {
            lost += evict(release(messages.remove()));
        }
        return lost;
    }

    private int evict(Message message) {
        if (message.isSample() && (evicted.size() < MAX_MESSAGES || evicted.containsKey(message.writer()))) {
            evicted.merge(message.writer(), 1L, Long::sum);
        }
        return message.isSample() ? 1 : 0;
    }

    private Message release(Message message) {
        bytes -= size(message);
        memory.refund(size(message));
        return message;
    }

    private static int size(Message message) {
        return OVERHEAD_BYTES + message.bytes().capacity();
    }

    /** Saves the messages, and gives them up. */
    public void handOver(Snapshot to, Object subject) {
        while (!messages.isEmpty()) {
            Message message = release(messages.remove());
            to.holds(DropCounters.UNKNOWN_WRITER, message.isSample() ? 1 : 0);
            to.add("early", subject, message.writer(), message.isSample(), message.bytes(), message.receivedNs());
        }
    }

    public void restore(Snapshot from, Object subject) {
        from.takeAll(
                "early",
                subject,
                row -> add(new Message(row.nextInt(), row.nextBoolean(), row.next(ByteBuffer.class), row.nextLong())));
    }
}
