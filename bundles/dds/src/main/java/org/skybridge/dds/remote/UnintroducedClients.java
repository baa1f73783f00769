package org.skybridge.dds.remote;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.wire.Guid;
import org.skybridge.internal.support.BudgetShare;

/**
 * Keeps what a discovery server's clients send before the server introduces them. A server tells each side in its own
 * time, so a node can match our reader and write before we hear of the node.
 */
public final class UnintroducedClients implements Handle {
    public static final int MAX_SENDERS = 256;

    private static final int MAX_REFUSED = 4096;
    private static final long MAX_BYTES = 8 << 20;

    /** A prefix is only a claim until the introduction names the client's host, so each source is kept apart. */
    private record Sender(Guid participant, InetAddress source) {}

    private final SharedResources shared;
    private final BudgetShare memory;
    private final Map<Sender, EarlyMessages> waiting = new HashMap<>();

    /** The latest clients that were introduced and not let in. They may write to us for as long as they run. */
    private final Set<Guid> refused = new LinkedHashSet<>();

    public UnintroducedClients(SharedResources shared) {
        this.shared = shared;
        memory = new BudgetShare(shared.link.buffers(), MAX_BYTES);
    }

    /** The GUID is only borrowed. */
    public boolean mayBeIntroduced(Guid participant) {
        return !refused.contains(participant);
    }

    public void onRefused(Guid participant) {
        refused.add(participant);
        if (refused.size() > MAX_REFUSED) {
            refused.remove(refused.iterator().next());
        }
    }

    /** Returns how many samples were given up for lack of room. */
    public int add(Guid participant, InetAddress source, EarlyMessages.Message message) {
        Sender sender = new Sender(participant, source);
        if (waiting.size() == MAX_SENDERS && !waiting.containsKey(sender)) {
            return message.isSample() ? 1 : 0;
        }
        return messagesOf(sender).add(message);
    }

    private EarlyMessages messagesOf(Sender sender) {
        return waiting.computeIfAbsent(sender, unused -> new EarlyMessages(memory));
    }

    /** Passes a client's messages on to it, where they wait for their writers' announcements. */
    public void onIntroduced(RemoteParticipant client) {
        refused.remove(client.data.guid());
        waiting.forEach((sender, messages) -> {
            if (sender.participant().equals(client.data.guid()) && client.maySpeakFrom(sender.source())) {
                shared.drops.unknownWriter.add(messages.moveTo(client.early));
            }
        });
    }

    public void dropBefore(long timeNs) {
        waiting.values().removeIf(messages -> {
            shared.drops.unknownWriter.add(messages.dropBefore(timeNs));
            return messages.isEmpty();
        });
    }

    /** Saves the messages, and gives them up. */
    public void handOver(Snapshot to, Guid self) {
        refused.forEach(participant -> to.add("refused client", self, participant));
        waiting.forEach((sender, messages) -> {
            to.add("unintroduced client", self, sender.participant(), sender.source());
            messages.handOver(to, List.of(self, sender.participant(), sender.source()));
        });
    }

    public void restore(Snapshot from, Guid self) {
        from.takeAll("refused client", self, row -> refused.add(row.nextGuid()));
        from.takeAll("unintroduced client", self, row -> {
            Sender sender = new Sender(row.nextGuid(), row.next(InetAddress.class));
            messagesOf(sender).restore(from, List.of(self, sender.participant(), sender.source()));
        });
    }

    @Override
    public void close() {
        dropBefore(Long.MAX_VALUE);
        memory.close();
    }
}
