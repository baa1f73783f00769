package org.skybridge.dds.remote;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.dds.context.Findings;
import org.skybridge.dds.transport.Outbox;
import org.skybridge.dds.wire.EndpointData;

/** Another participant's writer or reader, and its matches with ours. */
public final class RemoteEndpoint {
    public final RemoteParticipant participant;
    public final Outbox outbox;
    /** Of a writer: one for each of our readers. Replaced, never changed: a delivery may end a match. */
    public List<WriterMatch> writerProxies = List.of();
    /** Of a reader: one for each of our writers. */
    public final List<ReaderMatch> readerProxies = new ArrayList<>(0);

    public final EndpointData data;
    /** Of a writer: what it wrote before this time is history. */
    public final long sinceNs;
    /** We have dropped an earlier match with it, which it may not have noticed. */
    public boolean wasMatchedBefore;
    /** When its announcement could first have arrived. */
    public final long announcedNs;
    /** Of a reader: when it last answered one of our writers. */
    public long answeredNs;

    public @Nullable Handle offer;

    public Findings.@Nullable Problem problem;

    public RemoteEndpoint(
            RemoteParticipant participant, EndpointData data, Outbox outbox, long sinceNs, long announcedNs) {
        this.sinceNs = sinceNs;
        this.announcedNs = announcedNs;
        this.participant = participant;
        this.data = data;
        this.outbox = outbox;
    }

    public int entity() {
        return data.guid().entity();
    }

    /** Whether the two may be the halves of one server or client. Only rmw_cyclonedds says so exactly. */
    public boolean isPairedWith(RemoteEndpoint other) {
        return participant.equals(other.participant) && data.pair().equals(other.data.pair());
    }

    public boolean isBuiltin() {
        return data.topic().isEmpty();
    }

    /** Its match with one of our writers. */
    public @Nullable ReaderMatch proxyAt(int writerEntity) {
        for (int i = 0; i < readerProxies.size(); i++) {
            if (readerProxies.get(i).writerEntity() == writerEntity) {
                return readerProxies.get(i);
            }
        }
        return null;
    }
}
