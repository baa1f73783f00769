package org.skybridge.dds;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;

/** Another participant's writer or reader, and its matches with ours. */
final class RemoteEndpoint {
    final RemoteParticipant participant;
    final Outbox outbox;
    /** Of a writer: one for each of our readers. Replaced, never changed: a delivery may end a match. */
    List<WriterMatch> writerProxies = List.of();
    /** Of a reader: one for each of our writers. */
    final List<ReaderMatch> readerProxies = new ArrayList<>(0);

    final EndpointData data;
    /** Of a writer: what it wrote before this time is history. */
    final long sinceNs;
    /** We have dropped an earlier match with it, which it may not have noticed. */
    boolean wasMatchedBefore;
    /** When its announcement could first have arrived. */
    final long announcedNs;
    /** Of a reader: when it last answered one of our writers. */
    long answeredNs;

    @Nullable
    Handle offer;

    Findings.@Nullable Problem problem;

    RemoteEndpoint(RemoteParticipant participant, EndpointData data, Outbox outbox, long sinceNs, long announcedNs) {
        this.sinceNs = sinceNs;
        this.announcedNs = announcedNs;
        this.participant = participant;
        this.data = data;
        this.outbox = outbox;
    }

    int entity() {
        return data.guid().entity();
    }

    /** Whether the two may be the halves of one server or client. Only rmw_cyclonedds says so exactly. */
    boolean isPairedWith(RemoteEndpoint other) {
        return participant.equals(other.participant) && data.pair().equals(other.data.pair());
    }

    boolean isBuiltin() {
        return data.topic().isEmpty();
    }

    /** Its match with one of our writers. */
    @Nullable
    ReaderMatch proxyAt(int writerEntity) {
        for (int i = 0; i < readerProxies.size(); i++) {
            if (readerProxies.get(i).writerEntity() == writerEntity) {
                return readerProxies.get(i);
            }
        }
        return null;
    }
}
