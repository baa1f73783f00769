package org.skybridge.zenoh.ros;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.routing.Declaration;

/**
 * The gateway's part of rmw_zenoh's graph: a token for each node, and one for each endpoint in each of its nodes. An
 * endpoint that the router gives to no node belongs to the gateway's own.
 */
final class GraphTokens implements Handle {
    /** An endpoint that the router has opened, and may assign to ROS nodes. */
    interface Member extends Handle {
        void nameNodes(Set<String> nodes);
    }

    private record NodeName(int domain, String name) {}

    /** A node whose token is declared. The token stays for as long as the node has endpoints. */
    private static final class DeclaredNode {
        final LivelinessTokens.RosNode node;
        final Handle token;
        int endpoints;

        DeclaredNode(LivelinessTokens.RosNode node, Handle token) {
            this.node = node;
            this.token = token;
        }
    }

    /** One endpoint's tokens. They wait for the end of the turn, by when the router has named its nodes. */
    final class Entry implements Member {
        private final Topic topic;
        private final String kind;
        private final long id;
        private final String hash;
        private Set<String> names = Set.of();
        private List<Handle> declared = List.of();
        private byte[] gid = {};
        private boolean stale;

        private Entry(Topic topic, String kind, long id, String hash) {
            this.topic = topic;
            this.kind = kind;
            this.id = id;
            this.hash = hash;
            declareSoon();
        }

        @Override
        public void nameNodes(Set<String> next) {
            if (TopicKeys.isRos(topic) && !next.equals(names)) {
                names = next;
                declareSoon();
            }
        }

        /**
         * Returns the endpoint's GID, and declares its tokens if they are due. Call it before composing a message,
         * since the tokens must leave first.
         */
        byte[] gid() {
            declare();
            return gid;
        }

        private void declareSoon() {
            entries.add(this);
            stale = true;
            waiting.add(this);
            task.soon();
        }

        /**
         * Declares the new tokens, then undeclares the old ones, so that the endpoint is never absent from the graph.
         */
        private void declare() {
            if (!stale) {
                return;
            }
            stale = false;
            List<Handle> before = declared;
            declared = new ArrayList<>();
            if (bridges.isFor(topic)) {
                declared.add(broker.declare(Declaration.token(tokens.bridged(topic, kind))));
            }
            // A plain key has a token of the gateway's form only for its publisher.
            boolean shown = TopicKeys.isRos(topic) || kind.equals(LivelinessTokens.PUBLISHER);
            for (String name :
                    new TreeSet<>(!shown ? Set.of() : names.isEmpty() ? Set.of(tokens.ownNode.name()) : names)) {
                LivelinessTokens.RosNode node =
                        TopicKeys.isRos(topic) ? join(new NodeName(topic.domain(), name)) : tokens.ownNode;
                KeyExpr token = tokens.endpoint(topic, node, kind, id, hash);
                declared.add(0, broker.declare(Declaration.token(token)));
                gid = LivelinessTokens.gid(token);
            }
            before.forEach(Handle::close);
        }

        private LivelinessTokens.RosNode join(NodeName name) {
            DeclaredNode member = nodes.computeIfAbsent(name, GraphTokens.this::declareNode);
            member.endpoints++;
            declared.add(() -> leave(name));
            return member.node;
        }

        @Override
        public void close() {
            stale = false;
            waiting.remove(this);
            entries.remove(this);
            declared.forEach(Handle::close);
            declared = List.of();
        }
    }

    private final Broker broker;
    private final LivelinessTokens tokens;
    private final Task task;
    private final Map<NodeName, DeclaredNode> nodes = new HashMap<>();
    private final Set<Entry> waiting = new LinkedHashSet<>();
    private final Set<Entry> entries = new LinkedHashSet<>();
    private final BridgeEndpoints bridges;
    final GraphWatches watches;
    private long lastNodeId;

    GraphTokens(LinkContext link, Broker broker, LivelinessTokens tokens, BridgeEndpoints bridges) {
        this.bridges = bridges;
        this.watches = new GraphWatches(link.exchange(), broker);
        this.broker = broker;
        this.tokens = tokens;
        this.task = link.task("zenoh graph", this::declareWaiting);
    }

    /** A service is given as a topic of its name and type. */
    Entry add(Topic topic, String kind, long id, String hash) {
        return new Entry(topic, kind, id, hash);
    }

    /** Has an upstream router report the graph of the topic's domain, until the handle is closed. */
    Handle watch(Topic topic) {
        return TopicKeys.isRos(topic) ? watches.watch(topic.domain()) : () -> {};
    }

    /** The first bridge has come or the last has gone, and with it the need for tokens in its form. */
    void onBridgesChanged() {
        List.copyOf(entries).forEach(Entry::declareSoon);
    }

    /** Keeps a node's token declared, even with no endpoint. */
    Handle showNode(int domain, String node) {
        NodeName name = new NodeName(domain, node);
        nodes.computeIfAbsent(name, this::declareNode).endpoints++;
        return Handle.once(() -> leave(name));
    }

    private void declareWaiting() {
        waiting.forEach(Entry::declare);
        waiting.clear();
    }

    private DeclaredNode declareNode(NodeName name) {
        LivelinessTokens.RosNode node = name.name().equals(tokens.ownNode.name())
                ? tokens.ownNode
                : new LivelinessTokens.RosNode(++lastNodeId, name.name());
        return new DeclaredNode(node, broker.declare(Declaration.token(tokens.node(name.domain(), node))));
    }

    private void leave(NodeName name) {
        DeclaredNode member = Objects.requireNonNull(nodes.get(name));
        if (--member.endpoints == 0) {
            nodes.remove(name);
            member.token.close();
        }
    }

    @Override
    public void close() {
        task.close();
    }
}
