package org.skybridge.zenoh;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Words;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;

/** A Zenoh link as the gateway's router sees it: it opens writers and readers, and keeps them in step with the sessions. */
final class Endpoints implements Network, Broker.Observer, Handle {
    static final int MAX_ENDPOINTS = 8192;

    final Node node;
    final Broker broker;
    final Tokens tokens;
    /** Where the last String was made. */
    final Slab text;

    private final Offers offers;
    private final Task review;
    private final KeyIndex<TopicOutlet> outlets = new KeyIndex<>();
    private final KeyIndex<TopicTap> cacheWatchers = new KeyIndex<>();
    private final Set<TopicOutlet> stale = new LinkedHashSet<>();
    private final Set<Handle> open = new LinkedHashSet<>();
    private final Map<Integer, RosNode> rosNodes = new HashMap<>();
    private int lastSerial;
    private boolean closed;

    /** The gateway's node in one domain's graph, which lasts as long as it has endpoints. */
    private static final class RosNode {
        final List<Handle> held;
        int endpoints;

        RosNode(Handle... held) {
            this.held = List.of(held);
        }
    }

    Endpoints(Node node, Broker broker) {
        Exchange exchange = node.link().exchange();
        this.node = node;
        this.broker = broker;
        this.tokens = new Tokens(node.zid());
        this.text = new Slab(node.link().buffers());
        this.offers = new Offers(exchange, tokens, broker.declarations);
        this.review = node.link().task("zenoh demand", this::review);
        broker.observe(this);
        broker.declare(Declaration.token(tokens.link(exchange.mark())));
        broker.watch(Kind.TOKEN, Tokens.OF_GATEWAYS);
        broker.watch(Kind.TOKEN, Tokens.ofDomain(exchange.domain()));
    }

    @Override
    public Outlet openOutlet(Topic topic, Runnable onDemand) {
        return openOutlet(topic, Mark.NONE, onDemand);
    }

    @Override
    public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
        KeyExpr pattern = admit(topic);
        if (TopicKeys.isRos(topic) && topic.type().isEmpty()) {
            throw new RefusedException(
                    "rmw_zenoh's key for " + Words.printable(topic.name()) + " needs a type; give the route one");
        }
        TopicOutlet outlet = new TopicOutlet(this, topic, pattern, writer.origin(++lastSerial), onDemand);
        outlets.add(pattern, outlet);
        open.add(outlet);
        return outlet;
    }

    @Override
    public Handle subscribe(Topic topic, Inlet inlet) {
        TopicTap tap = new TopicTap(this, topic, admit(topic), ++lastSerial, inlet);
        open.add(tap);
        tap.start();
        return tap;
    }

    /** Refuses before anything is declared. */
    private KeyExpr admit(Topic topic) {
        if (closed || open.size() >= MAX_ENDPOINTS) {
            throw new RefusedException("a Zenoh link has " + MAX_ENDPOINTS + " writers and readers at most");
        }
        tokens.endpoint(topic, Tokens.PUBLISHER, 0, TopicKeys.hashOf(topic));
        return TopicKeys.pattern(topic);
    }

    /** Puts the gateway's node in the topic's graph until the handle is closed. */
    Handle joinGraph(Topic topic) {
        if (!TopicKeys.isRos(topic)) {
            return () -> {};
        }
        RosNode rosNode = rosNodes.computeIfAbsent(
                topic.domain(),
                domain -> new RosNode(
                        broker.declare(Declaration.token(tokens.node(domain))),
                        broker.watch(Kind.TOKEN, Tokens.ofDomain(domain))));
        rosNode.endpoints++;
        return () -> {
            if (--rosNode.endpoints == 0) {
                rosNodes.remove(topic.domain());
                rosNode.held.forEach(Handle::close);
            }
        };
    }

    /** Tells the tap of each token on the key, those there now included. */
    Handle watchCaches(KeyExpr key, TopicTap tap) {
        cacheWatchers.add(key, tap);
        broker.declarations.remote(Kind.TOKEN, key).forEach(tap::onCache);
        Handle watch = broker.watch(Kind.TOKEN, key);
        return () -> {
            cacheWatchers.remove(key, tap);
            watch.close();
        };
    }

    /** False if it was closed before. */
    boolean forget(Handle endpoint) {
        if (endpoint instanceof TopicOutlet outlet) {
            outlets.remove(outlet.pattern, outlet);
            stale.remove(outlet);
        }
        return open.remove(endpoint);
    }

    @Override
    public void onDeclaration(Declaration declaration, boolean made) {
        if (declaration.kind == Kind.SUBSCRIBER) {
            stale.addAll(outlets.intersecting(declaration.key));
            review.soon();
        } else if (!made) {
            offers.onWithdrawn(declaration);
        } else if (declaration.kind == Kind.TOKEN && declaration.owner != null) {
            offers.onToken(declaration.owner, declaration);
            cacheWatchers.intersecting(declaration.key).forEach(tap -> tap.onCache(declaration));
        }
    }

    @Override
    public void onPublisher(Interest publisher, boolean made) {
        if (made) {
            offers.onInterest(publisher);
        } else {
            offers.onWithdrawn(publisher);
        }
    }

    @Override
    public void onUnclaimedKey(Face from, KeyExpr key) {
        offers.onSample(from, key);
    }

    @Override
    public void onVehicles() {
        stale.addAll(outlets.intersecting(KeyExpr.EVERYTHING));
        review.soon();
    }

    @Override
    public void onClosed(Face face) {
        offers.onClosed(face);
    }

    /** At the end of the turn, when a burst of declarations is over. */
    private void review() {
        while (!stale.isEmpty()) {
            TopicOutlet outlet = stale.iterator().next();
            stale.remove(outlet);
            outlet.review();
        }
    }

    @Override
    public void close() {
        closed = true;
        List.copyOf(open).forEach(Handle::close);
        review.close();
        text.release();
    }
}
