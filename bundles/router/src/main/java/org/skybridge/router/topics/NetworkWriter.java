package org.skybridge.router.topics;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.forwarding.RouteTarget;
import org.skybridge.router.forwarding.TopicSource;

/** A writer on a network. It serves one source at a time. */
final class NetworkWriter extends RouteTarget {
    final Mark mark;

    private final NetworkTopics owner;

    private final Outlet outlet;
    private final Task linger;
    private @Nullable TopicSource source;
    private long resumeAt = -1;

    NetworkWriter(NetworkTopics owner, Topic topic, Mark mark) {
        super(owner.link, owner.backlog, null, topic, 0);
        this.owner = owner;
        this.mark = mark;
        outlet = owner.network.openOutlet(owner.nodes.types.withHash(topic), mark, this::onDemand);
        linger = owner.nodes.loop.task("linger", this::close);
    }

    /** The name stays while it lingers. */
    void nameNode(String node) {
        owner.network.nameNodes(outlet, node.isEmpty() ? Set.of() : Set.of(node));
    }

    private void onDemand() {
        if (source != null) {
            owner.resolver.touch(source);
        }
    }

    /** Whether the samples that it withholds are this source's, from before a loss that was no reboot. */
    boolean lastServed(TopicSource next) {
        return source != null
                && (source == next || (next.device != null && next.device.isContinuationOf(source.device)));
    }

    void serve(TopicSource next) {
        owner.idleEndpoints.end(linger);
        if (lastServed(next)) {
            outlet.restore();
        }
        if (source != next || !topic.qos().durable()) {
            resumeAt = -1;
        }
        source = next;
    }

    @Override
    public void release(long cursor) {
        resumeAt = cursor;
        outlet.withhold();
        owner.idleEndpoints.begin(linger);
        owner.idle.add(topic, this);
    }

    @Override
    public long resumeAt() {
        return resumeAt;
    }

    @Override
    public boolean offer(Sample sample, long expiresNs) {
        return outlet.offer(sample, expiresNs);
    }

    @Override
    public boolean offerHistory(Sample sample) {
        return outlet.offerHistory(sample);
    }

    @Override
    public boolean leadsToDevice() {
        return owner.link.isCommand(topic.name(), owner.resolver.table.commands());
    }

    /** A durable outlet gathers its history before anyone asks. */
    @Override
    public boolean wanted() {
        return topic.qos().durable() || outlet.wanted();
    }

    void close() {
        owner.idleEndpoints.end(linger);
        linger.close();
        outlet.close();
        owner.onClosed(this);
    }
}
