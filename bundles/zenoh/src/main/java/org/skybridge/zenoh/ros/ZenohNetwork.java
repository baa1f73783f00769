package org.skybridge.zenoh.ros;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Exchange;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.Slab;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.KeyIndex;
import org.skybridge.zenoh.fleet.ClockQueries;
import org.skybridge.zenoh.fleet.SampleAges;
import org.skybridge.zenoh.fleet.VehicleTokens;
import org.skybridge.zenoh.mapping.BridgeTokens;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.DeclarationKind;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.routing.Interest;
import org.skybridge.zenoh.session.ZenohContext;

/**
 * A Zenoh link as the gateway's router sees it. This class opens the gateway's publishers, subscribers, queryables and
 * queriers, and tells them what the sessions declare.
 */
public final class ZenohNetwork implements Network, CallNetwork, Broker.Observer, Handle {
    /** More than one DDS participant or device can cause, counting the endpoints that linger after a session. */
    static final int MAX_ENDPOINTS = 32_768;

    final ZenohContext context;
    final Broker broker;
    final GraphTokens graph;
    final OfferReporter offers;
    final BridgeEndpoints bridges;
    final VehicleTokens vehicleTokens;
    /** Holds the last text value that was converted to a {@code std_msgs/msg/String}. */
    final Slab textBuffer;

    private final LivelinessTokens tokens;
    private final Task reviewDemand;
    private final KeyIndex<TopicPublisher> publishers = new KeyIndex<>();
    private final ClockQueries clocks;
    private final KeyIndex<TopicSubscriber.KeySubscriber> cacheWatchers = new KeyIndex<>();
    private final Set<TopicPublisher> stale = new LinkedHashSet<>();
    private final Set<Handle> open = new LinkedHashSet<>();
    private final Map<Face, PicoVehicle> vehicles = new LinkedHashMap<>();
    private final Map<Declaration, Handle> assumed = new HashMap<>();
    private int lastSerial;
    private boolean closed;

    public ZenohNetwork(ZenohContext context, Broker broker, SampleAges ages) {
        Exchange exchange = context.link().exchange();
        this.context = context;
        this.broker = broker;
        this.tokens = new LivelinessTokens(context.zid());
        this.bridges = new BridgeEndpoints(exchange, this::onBridgesChanged);
        this.graph = new GraphTokens(context.link(), broker, tokens, bridges);
        this.vehicleTokens = new VehicleTokens(context, broker);
        this.clocks = new ClockQueries(context, broker, ages);
        this.textBuffer = new Slab(context.link().buffers());
        this.offers = new OfferReporter(exchange, tokens, broker.declarations);
        this.reviewDemand = context.link().task("zenoh demand", this::reviewDemand);
        broker.observe(this);
        broker.declare(Declaration.token(tokens.link(exchange.mark())));
        broker.watch(DeclarationKind.TOKEN, LivelinessTokens.OF_GATEWAYS);
        broker.watch(DeclarationKind.TOKEN, BridgeTokens.ALL);
        graph.watches.watch(exchange.domain());
    }

    private void onBridgesChanged() {
        graph.onBridgesChanged();
    }

    @Override
    public void onRulesChanged() {
        graph.watches.onRulesChanged();
    }

    @Override
    public Handle claim(int domain, String name) {
        return vehicleTokens.claim(domain, name);
    }

    @Override
    public void onInterestAnswered() {
        vehicleTokens.onKnowledgeChanged();
    }

    /** Has a publisher follow the subscribers of a further key. */
    Handle watchSubscribers(KeyExpr key, TopicPublisher publisher) {
        publishers.add(key, publisher);
        Handle watch = broker.watch(DeclarationKind.SUBSCRIBER, key);
        reviewSoon(publisher);
        return () -> {
            publishers.remove(key, publisher);
            watch.close();
            reviewSoon(publisher);
        };
    }

    /** Whether one of the publishers that share a topic, each with a layout of its own, serves this hash. */
    boolean publishesUnder(Topic topic, KeyExpr pattern, String hash) {
        return topic.match().isSelective()
                && publishers.intersecting(pattern).stream().anyMatch(other -> TopicKeys.agrees(other.topic, hash));
    }

    private void reviewSoon(TopicPublisher publisher) {
        broker.declarations.invalidateRoutes();
        if (open.contains(publisher)) {
            stale.add(publisher);
            reviewDemand.soon();
        }
    }

    @Override
    public boolean matchesHashes() {
        return true;
    }

    @Override
    public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
        KeyExpr pattern = checkedPattern(topic);
        if (TopicKeys.isRos(topic) && topic.type().isEmpty()) {
            throw new RefusedException(
                    "rmw_zenoh's key for " + Words.printable(topic.name()) + " needs a type; give the route one");
        }
        TopicPublisher publisher = new TopicPublisher(this, topic, pattern, writer.origin(++lastSerial), onDemand);
        publishers.add(pattern, publisher);
        open.add(publisher);
        return publisher;
    }

    @Override
    public Handle subscribe(Topic topic, Inlet inlet) {
        TopicSubscriber subscriber = new TopicSubscriber(this, topic, checkedPattern(topic), ++lastSerial, inlet);
        open.add(subscriber);
        subscriber.start();
        return subscriber;
    }

    @Override
    public CallNetwork calls() {
        return this;
    }

    @Override
    public Handle openServer(Service service, Mark mark, Requests requests) {
        Topic topic = TopicKeys.topic(service);
        ServiceQueryable server =
                new ServiceQueryable(this, topic, checkedPattern(topic), mark.origin(++lastSerial), requests);
        open.add(server);
        return server;
    }

    @Override
    public Client openClient(Service service, Replies replies) {
        ServiceQuerier client =
                new ServiceQuerier(this, service, checkedPattern(TopicKeys.topic(service)), ++lastSerial, replies);
        open.add(client);
        return client;
    }

    @Override
    public Handle showNode(int domain, String node) {
        return closed ? () -> {} : graph.showNode(domain, node);
    }

    @Override
    public void nameNodes(Handle endpoint, Set<String> nodes) {
        if (endpoint instanceof GraphTokens.Member member && open.contains(member)) {
            member.nameNodes(nodes);
        }
    }

    /**
     * Returns the topic's key under every hash. Refuses, before anything is declared, if the link is full or the topic
     * makes no valid key or token.
     */
    private KeyExpr checkedPattern(Topic topic) {
        if (closed || open.size() >= MAX_ENDPOINTS) {
            throw new RefusedException("a Zenoh link has " + MAX_ENDPOINTS + " endpoints at most");
        }
        tokens.endpoint(topic, tokens.ownNode, LivelinessTokens.PUBLISHER, 0, TopicKeys.hashOf(topic));
        return TopicKeys.pattern(topic);
    }

    /** Tells the subscriber of each token on the key, including those that exist already. */
    Handle watchCaches(KeyExpr key, TopicSubscriber.KeySubscriber subscriber) {
        cacheWatchers.add(key, subscriber);
        broker.declarations.remote(DeclarationKind.TOKEN, key).forEach(subscriber::onCache);
        Handle watch = broker.watch(DeclarationKind.TOKEN, key);
        return () -> {
            cacheWatchers.remove(key, subscriber);
            watch.close();
        };
    }

    /** Removes an endpoint that is closing. Returns false if the endpoint was closed before. */
    boolean forget(Handle endpoint) {
        if (endpoint instanceof TopicPublisher publisher) {
            publishers.remove(publisher.pattern, publisher);
            stale.remove(publisher);
        }
        return open.remove(endpoint);
    }

    @Override
    public void onDeclaration(Declaration declaration, boolean made) {
        if (declaration.kind == DeclarationKind.SUBSCRIBER) {
            stale.addAll(publishers.intersecting(declaration.key));
            reviewDemand.soon();
        } else if (declaration.kind == DeclarationKind.TOKEN && declaration.owner != null) {
            onToken(declaration.owner, declaration, made);
        }
    }

    /**
     * When PX4's zenoh-pico reconnects, it repeats its tokens but not its publishers' interests. Those that were switched
     * off would stay so.
     */
    private void resumePublisher(Face from, Declaration token) {
        LivelinessTokens.Offer offer = from.isPico ? LivelinessTokens.offerOf(token.key, 0) : null;
        KeyExpr key = offer == null || offer.isServer()
                ? null
                : TopicKeys.parseKey(offer.topic(), TopicKeys.hashOf(offer.topic()));
        if (key != null) {
            assumed.put(token, broker.assumeInterest(from, key));
        }
    }

    private void onToken(Face from, Declaration token, boolean made) {
        vehicleTokens.onToken(token, made);
        if (BridgeTokens.isOfBridge(token.key)) {
            bridges.onToken(token.key, made);
        }
        if (made) {
            resumePublisher(from, token);
            clocks.onToken(from, token);
            offers.onToken(from, token);
            cacheWatchers.intersecting(token.key).forEach(subscriber -> subscriber.onCache(token));
        } else {
            Objects.<Handle>requireNonNullElse(assumed.remove(token), () -> {}).close();
            clocks.onTokenGone(from, token);
            offers.onWithdrawn(token);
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
    public void onUnsubscribedKey(Face from, KeyExpr key) {
        offers.onSample(from, key);
    }

    @Override
    public void onCommandsChanged() {
        vehicles.values().forEach(PicoVehicle::onCommandsChanged);
        broker.declarations.invalidateRoutes();
    }

    /** Whether the session is a vehicle that the router does not take for dead. */
    public boolean isLiveVehicle(Face face) {
        PicoVehicle vehicle = vehicles.get(face);
        return vehicle != null && vehicle.isAlive();
    }

    @Override
    public void onAccessChanged() {
        stale.addAll(publishers.intersecting(KeyExpr.EVERYTHING));
        reviewDemand.soon();
    }

    @Override
    public void onOpened(Face face) {
        clocks.onOpened(face);
        if (face.isPico) {
            PicoVehicle vehicle = new PicoVehicle(this, face);
            vehicles.put(face, vehicle);
            face.restrict(vehicle);
        }
    }

    @Override
    public void onClosed(Face face) {
        vehicles.remove(face);
        offers.onClosed(face);
        clocks.onClosed(face);
        vehicleTokens.onKnowledgeChanged();
    }

    /**
     * Lets the publishers whose subscribers have changed report their demand. It runs at the end of the turn, so that
     * a burst of declarations costs one pass.
     */
    private void reviewDemand() {
        while (!stale.isEmpty()) {
            TopicPublisher publisher = stale.iterator().next();
            stale.remove(publisher);
            publisher.reviewDemand();
        }
    }

    @Override
    public void close() {
        closed = true;
        List.copyOf(open).forEach(Handle::close);
        graph.close();
        clocks.close();
        vehicleTokens.close();
        reviewDemand.close();
        textBuffer.release();
    }
}
