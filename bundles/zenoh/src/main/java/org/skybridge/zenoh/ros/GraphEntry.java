package org.skybridge.zenoh.ros;

import java.util.Set;
import java.util.TreeSet;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.BridgeTokens;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.support.Handles;

/**
 * An endpoint's tokens under one hash: one in each of its nodes, or in the gateway's own if it has none. They wait for
 * the end of the turn, by when the router has named the nodes.
 */
final class GraphEntry implements Handle {
    private final Endpoint endpoint;
    private final String kind;
    private final long id;
    private final String hash;
    private Handles declared = new Handles();
    private byte[] gid = {};
    private boolean stale;

    GraphEntry(Endpoint endpoint, String kind, long id, String hash) {
        this.endpoint = endpoint;
        this.kind = kind;
        this.id = id;
        this.hash = hash;
        endpoint.entries.add(this);
        declareSoon();
    }

    /** Also declares the tokens if they are due. Call it before composing a message, since they must leave first. */
    byte[] gid() {
        declare();
        return gid;
    }

    void declareSoon() {
        stale = true;
        endpoint.task.soon();
    }

    /** Declares the new tokens, then undeclares the old ones, so that the endpoint is never absent from the graph. */
    void declare() {
        if (!stale) {
            return;
        }
        stale = false;
        Handles before = declared;
        declared = new Handles();
        Topic topic = endpoint.topic;
        LivelinessTokens tokens = endpoint.network.tokens;
        if (endpoint.network.bridges.isFor(topic)) {
            declared.add(endpoint.broker.declareToken(BridgeTokens.token(endpoint.context.zid(), kind, topic)));
        }
        if (TopicKeys.isRos(topic)) {
            for (String name :
                    new TreeSet<>(endpoint.nodes.isEmpty() ? Set.of(tokens.ownNode.name()) : endpoint.nodes)) {
                declareIn(endpoint.network.graph.join(topic.domain(), name, declared));
            }
        } else if (kind.equals(LivelinessTokens.PUBLISHER)) {
            // A plain key has a token of the gateway's form, and only for its publisher.
            declareIn(tokens.ownNode);
        }
        before.close();
    }

    private void declareIn(LivelinessTokens.RosNode node) {
        KeyExpr token = endpoint.network.tokens.endpoint(endpoint.topic, node, kind, id, hash);
        declared.add(endpoint.broker.declareToken(token));
        gid = LivelinessTokens.gid(token);
    }

    @Override
    public void close() {
        stale = false;
        endpoint.entries.remove(this);
        declared.close();
    }
}
