package org.skybridge.xrce.client;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.text.Words;
import org.skybridge.xrce.stream.DeliveryReport;
import org.skybridge.xrce.stream.InletWriter;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.Xrce;

/** A writer or a reader at the agent, with a topic and a publisher or subscriber of the same id. It outlives sessions. */
final class AgentEndpoint implements Outlet {
    private static final String ADVICE = "make the sample smaller or the topic reliable, or raise this link's mtu";

    final int id;
    final int kind;
    final Topic topic;
    /** Set for a reader. */
    final @Nullable InletWriter source;

    /** The request whose status is awaited, or whose DATA is taken once the reader is created. */
    int request;
    /** While it is not created: when to ask again. */
    long retryNs = Xrce.NEVER;
    /** The agent may hold its objects. */
    boolean declared;

    boolean created;
    boolean closed;

    private final RemoteObjects owner;
    private final FindingSet refusal;
    private final DeliveryReport report;
    private boolean retains;

    AgentEndpoint(RemoteObjects owner, Health health, int id, Topic topic, @Nullable InletWriter source) {
        this.owner = owner;

        this.id = id;
        this.topic = topic;
        this.source = source;
        kind = source == null ? Xrce.WRITER : Xrce.READER;
        refusal = new FindingSet(health);
        report = new DeliveryReport(DropReport.counting(health), health, Words.printable(topic.name()), ADVICE);
    }

    int stream() {
        return topic.qos().reliable() ? Xrce.RELIABLE : Xrce.BEST_EFFORT;
    }

    int groupKind() {
        return kind == Xrce.WRITER ? Xrce.PUBLISHER : Xrce.SUBSCRIBER;
    }

    void onCreated() {
        created = true;
        retains = false;
        retryNs = Xrce.NEVER;
        refusal.close();
    }

    void onRefused(int status) {
        String subject = Words.printable(topic.name());
        String problem = "the agent refuses to create the %s of %s, with status 0x%02x"
                .formatted(kind == Xrce.WRITER ? "writer" : "reader", subject, status);
        refusal.raise(
                "entity_refused",
                subject,
                problem,
                "check that the topic has one type and a valid domain; see the agent's log");
    }

    @Override
    public boolean offer(Sample sample, long expiresNs) {
        Streams streams = owner.streams;
        if (!created || streams == null) {
            return false;
        }
        if (report.dropsOversize(streams, stream(), sample)) {
            return true;
        }
        retains = topic.qos().durable();
        return streams.offer(stream(), Xrce.WRITE_DATA, owner.nextRequest(id, kind), sample, expiresNs, report);
    }

    /** An agent does not say who reads. */
    @Override
    public boolean wanted() {
        return true;
    }

    /** XRCE can empty a writer's history only by replacing the writer. */
    @Override
    public void withhold() {
        if (created && retains) {
            owner.declareAgain(this);
        }
    }

    /** The history is gone, and writing it again would repeat it to the readers that have it. */
    @Override
    public void restore() {}

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            created = false;
            report.close();
            refusal.close();
            owner.remove(this);
        }
    }
}
