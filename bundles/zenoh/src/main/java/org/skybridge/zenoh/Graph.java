package org.skybridge.zenoh;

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

/**
 * The gateway's part of rmw_zenoh's graph: a token for each node, and one for each endpoint in each of its nodes. An
 * endpoint that the router gives to no node belongs to the gateway's own.
 */
final class Graph implements Handle {
    /** What the router has opened, and may give to nodes. */
    interface Member extends Handle {
        void nameNodes(Set<String> nodes);
    }

    private record NodeName(int domain, String name) {}

    /** It lasts as long as it has endpoints. */
    private static final class ShownNode {
        final Tokens.RosNode node;
        final Handle token;
        int endpoints;

        ShownNode(Tokens.RosNode node, Handle token) {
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
        private List<Handle> shown = List.of();
        private byte[] gid = {};
        private boolean stale;

        private Entry(Topic topic, String kind, long id, String hash) {
            this.topic = topic;
            this.kind = kind;
            this.id = id;
            this.hash = hash;
            showSoon();
        }

        @Override
        public void nameNodes(Set<String> next) {
            if (TopicKeys.isRos(topic) && !next.equals(names)) {
                names = next;
                showSoon();
            }
        }

        /** Call it before composing a message: it declares the tokens if they are due, as they must come first. */
        byte[] gid() {
            show();
            return gid;
        }

        private void showSoon() {
            stale = true;
            waiting.add(this);
            task.soon();
        }

        /** The new tokens come before the old ones go, so that the endpoint is never absent. */
        private void show() {
            if (!stale) {
                return;
            }
            stale = false;
            List<Handle> before = shown;
            shown = new ArrayList<>();
            for (String name : new TreeSet<>(names.isEmpty() ? Set.of(tokens.ownNode.name()) : names)) {
                Tokens.RosNode node =
                        TopicKeys.isRos(topic) ? join(new NodeName(topic.domain(), name)) : tokens.ownNode;
                KeyExpr token = tokens.endpoint(topic, node, kind, id, hash);
                shown.add(0, broker.declare(Declaration.token(token)));
                gid = Tokens.gid(token);
            }
            before.forEach(Handle::close);
        }

        private Tokens.RosNode join(NodeName name) {
            ShownNode member = nodes.computeIfAbsent(name, Graph.this::showNode);
            member.endpoints++;
            shown.add(() -> leave(name));
            return member.node;
        }

        @Override
        public void close() {
            stale = false;
            waiting.remove(this);
            shown.forEach(Handle::close);
            shown = List.of();
        }
    }

    private final Broker broker;
    private final Tokens tokens;
    private final Task task;
    private final Map<NodeName, ShownNode> nodes = new HashMap<>();
    private final Set<Entry> waiting = new LinkedHashSet<>();
    private long lastNodeId;

    Graph(LinkContext link, Broker broker, Tokens tokens) {
        this.broker = broker;
        this.tokens = tokens;
        this.task = link.task("zenoh graph", this::showWaiting);
    }

    /** A service is given as a topic of its name and type. */
    Entry add(Topic topic, String kind, long id, String hash) {
        return new Entry(topic, kind, id, hash);
    }

    /** Has an upstream router report the graph of the topic's domain, until the handle is closed. */
    Handle watch(Topic topic) {
        return TopicKeys.isRos(topic) ? broker.watch(Kind.TOKEN, Tokens.ofDomain(topic.domain())) : () -> {};
    }

    private void showWaiting() {
        waiting.forEach(Entry::show);
        waiting.clear();
    }

    private ShownNode showNode(NodeName name) {
        Tokens.RosNode node = name.name().equals(tokens.ownNode.name())
                ? tokens.ownNode
                : new Tokens.RosNode(++lastNodeId, name.name());
        return new ShownNode(node, broker.declare(Declaration.token(tokens.node(name.domain(), node))));
    }

    private void leave(NodeName name) {
        ShownNode member = Objects.requireNonNull(nodes.get(name));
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
