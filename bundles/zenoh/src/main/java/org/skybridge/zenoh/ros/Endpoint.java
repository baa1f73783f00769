package org.skybridge.zenoh.ros;

import java.util.LinkedHashSet;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.support.Handles;

/** One of the gateway's publishers, subscribers, servers or clients. A service is given as a topic of its name and type. */
abstract class Endpoint implements Handle {
    final ZenohNetwork network;
    final ZenohContext context;
    final Broker broker;
    final Topic topic;

    /** The topic's key under every hash. */
    final KeyExpr pattern;

    /** What closes with it. */
    final Handles held = new Handles();

    final FindingSet findings;

    /** Runs {@link #settle}. */
    final Task task;

    /** It has one for each hash that it uses. */
    final Set<GraphEntry> entries = new LinkedHashSet<>();

    /** The ROS nodes that the router has given it to. */
    Set<String> nodes = Set.of();

    boolean closed;

    /** Refuses, before anything is declared, if the link is full or the topic makes no valid key or token. */
    Endpoint(ZenohNetwork network, Topic topic) {
        this.pattern = network.checkedPattern(topic);
        this.network = network;
        this.context = network.context;
        this.broker = network.broker;
        this.topic = topic;
        this.findings = held.add(new FindingSet(context.link().health()));
        this.task = held.add(context.link().task("zenoh endpoint", this::settle));
        held.add(TopicKeys.isRos(topic) ? network.graph.watch(topic.domain()) : Handles.NONE);
    }

    /** Does the work that waits for the end of the turn, so that a burst of changes costs one pass. */
    void settle() {
        entries.forEach(GraphEntry::declare);
    }

    final void nameNodes(Set<String> next) {
        if (TopicKeys.isRos(topic) && !next.equals(nodes)) {
            nodes = next;
            entries.forEach(GraphEntry::declareSoon);
        }
    }

    final void reportMismatch(String peer, String hash, String ours) {
        String problem = "a " + peer + " of " + topic.name() + " wants " + hash + ", but " + ours + " " + topic.hash();
        String advice = "Build both sides from the same definition of " + topic.type() + ".";
        findings.raise("type_hash_mismatch", pattern.text(), problem, advice);
    }

    @Override
    public final void close() {
        closed = true;
        held.close();
    }
}
