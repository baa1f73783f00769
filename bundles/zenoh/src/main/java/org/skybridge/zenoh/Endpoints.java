package org.skybridge.zenoh;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Words;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.loop.Slab;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;

/** A Zenoh link as the gateway's router sees it: it opens writers, readers, servers and clients, and keeps them in step with the sessions. */
final class Endpoints implements Network, CallNetwork, Broker.Observer, Handle {
    /** More than one DDS participant or device can cause, with those that linger. */
    static final int MAX_ENDPOINTS = 32_768;

    final Node node;
    final Broker broker;
    final Graph graph;
    final Offers offers;
    /** Where the last String was made. */
    final Slab text;

    private final Tokens tokens;
    private final Task review;
    private final KeyIndex<TopicOutlet> outlets = new KeyIndex<>();
    private final KeyIndex<TopicTap> cacheWatchers = new KeyIndex<>();
    private final Set<TopicOutlet> stale = new LinkedHashSet<>();
    private final Set<Handle> open = new LinkedHashSet<>();
    private int lastSerial;
    private boolean closed;

    Endpoints(Node node, Broker broker) {
        Exchange exchange = node.link().exchange();
        this.node = node;
        this.broker = broker;
        this.tokens = new Tokens(node.zid());
        this.graph = new Graph(node.link(), broker, tokens);
        this.text = new Slab(node.link().buffers());
        this.offers = new Offers(exchange, tokens, broker.declarations);
        this.review = node.link().task("zenoh demand", this::review);
        broker.observe(this);
        broker.declare(Declaration.token(tokens.link(exchange.mark())));
        broker.watch(Kind.TOKEN, Tokens.OF_GATEWAYS);
        broker.watch(Kind.TOKEN, Tokens.ofDomain(exchange.domain()));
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

    @Override
    public CallNetwork calls() {
        return this;
    }

    @Override
    public Handle openServer(Service service, Mark mark, Requests requests) {
        Topic topic = TopicKeys.topic(service);
        ServiceServer server = new ServiceServer(this, topic, admit(topic), mark.origin(++lastSerial), requests);
        open.add(server);
        return server;
    }

    @Override
    public Client openClient(Service service, Replies replies) {
        ServiceClient client = new ServiceClient(this, service, admit(TopicKeys.topic(service)), ++lastSerial, replies);
        open.add(client);
        return client;
    }

    @Override
    public void nameNodes(Handle endpoint, Set<String> nodes) {
        if (endpoint instanceof Graph.Member member && open.contains(member)) {
            member.nameNodes(nodes);
        }
    }

    /** Refuses before anything is declared. */
    private KeyExpr admit(Topic topic) {
        if (closed || open.size() >= MAX_ENDPOINTS) {
            throw new RefusedException("a Zenoh link has " + MAX_ENDPOINTS + " endpoints at most");
        }
        tokens.endpoint(topic, tokens.ownNode, Tokens.PUBLISHER, 0, TopicKeys.hashOf(topic));
        return TopicKeys.pattern(topic);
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
    public void onCommandsChanged() {
        broker.vehicles.onCommandsChanged();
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
        graph.close();
        review.close();
        text.release();
    }
}
