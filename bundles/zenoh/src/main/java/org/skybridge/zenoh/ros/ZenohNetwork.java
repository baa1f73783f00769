package org.skybridge.zenoh.ros;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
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
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.fleet.ClockQueries;
import org.skybridge.zenoh.fleet.SampleAges;
import org.skybridge.zenoh.fleet.VehicleTokens;
import org.skybridge.zenoh.mapping.BridgeTokens;
import org.skybridge.zenoh.mapping.EndpointToken;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Interest;

/**
 * A Zenoh link as the gateway's router sees it. This class opens the gateway's {@link Endpoint}s, and passes on what the
 * sessions declare.
 */
public final class ZenohNetwork implements Network, CallNetwork, Broker.Observer, Handle {
    /** More than one DDS participant or device can cause, counting the endpoints that linger after a session. */
    static final int MAX_ENDPOINTS = 32_768;

    final ZenohContext context;
    final Broker broker;
    final LivelinessTokens tokens;
    final RosGraph graph;
    final OfferReporter offers;
    final FirstSamples firstSamples;
    final BridgeEndpoints bridges;
    final VehicleTokens vehicleTokens;

    /** Holds the last text value that was converted to a {@code std_msgs/msg/String}. */
    final Slab textBuffer;

    private final ClockQueries clocks;
    private final Set<Endpoint> open = new LinkedHashSet<>();
    private final Map<Face, PicoVehicle> vehicles = new LinkedHashMap<>();
    private int lastSerial;
    private boolean closed;

    public ZenohNetwork(ZenohContext context, Broker broker, SampleAges ages) {
        Exchange exchange = context.link().exchange();
        this.context = context;
        this.broker = broker;
        this.tokens = new LivelinessTokens(context.zid());
        // With the first bridge comes the need for tokens in its form, and it goes with the last.
        this.bridges = new BridgeEndpoints(
                exchange, () -> open.forEach(each -> each.entries.forEach(GraphEntry::declareSoon)));
        this.graph = new RosGraph(exchange, broker, tokens);
        this.vehicleTokens = new VehicleTokens(context, broker);
        this.clocks = new ClockQueries(context, broker, ages);
        this.textBuffer = new Slab(context.link().buffers());
        this.firstSamples = new FirstSamples(context, broker.declarations);
        this.offers = new OfferReporter(exchange, broker.declarations, firstSamples);
        broker.observer = this;
        broker.declareToken(tokens.link(exchange.mark()));
        broker.upstream.hold(DeclarationKind.TOKEN, LivelinessTokens.OF_GATEWAYS);
        broker.upstream.hold(DeclarationKind.TOKEN, BridgeTokens.ALL);
        graph.watch(exchange.domain());
    }

    @Override
    public boolean matchesHashes() {
        return true;
    }

    @Override
    public Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand) {
        if (TopicKeys.isRos(topic) && topic.type().isEmpty()) {
            throw new RefusedException(
                    "rmw_zenoh's key for " + Words.printable(topic.name()) + " needs a type; give the route one");
        }
        return register(new TopicPublisher(this, topic, writer.origin(++lastSerial), onDemand));
    }

    @Override
    public Handle subscribe(Topic topic, Inlet inlet) {
        firstSamples.onSubscribed();
        return register(new TopicSubscriber(this, topic, ++lastSerial, inlet));
    }

    @Override
    public CallNetwork calls() {
        return this;
    }

    @Override
    public Handle openServer(Service service, Mark mark, Requests requests) {
        return register(new ServiceQueryable(this, service, mark.origin(++lastSerial), requests));
    }

    @Override
    public Client openClient(Service service, Replies replies) {
        return register(new ServiceQuerier(this, service, ++lastSerial, replies));
    }

    private <E extends Endpoint> E register(E endpoint) {
        open.add(endpoint);
        endpoint.held.add(() -> open.remove(endpoint));
        return endpoint;
    }

    /** Returns the topic's key under every hash, or refuses the topic. */
    KeyExpr checkedPattern(Topic topic) {
        if (closed || open.size() >= MAX_ENDPOINTS) {
            throw new RefusedException("a Zenoh link has " + MAX_ENDPOINTS + " endpoints at most");
        }
        tokens.endpoint(topic, tokens.ownNode, LivelinessTokens.PUBLISHER, 0, TopicKeys.hashOf(topic));
        return TopicKeys.pattern(topic);
    }

    /** Whether one of the publishers with this pattern serves the hash. */
    boolean publishesUnder(KeyExpr pattern, String hash) {
        return open.stream()
                .filter(each -> each instanceof TopicPublisher && each.pattern.equals(pattern))
                .anyMatch(each -> TopicKeys.agrees(each.topic, hash));
    }

    @Override
    public Handle showNode(int domain, String node) {
        Handles shown = new Handles();
        if (!closed) {
            graph.join(domain, node, shown);
        }
        return shown;
    }

    @Override
    public void nameNodes(Handle handle, Set<String> nodes) {
        if (handle instanceof Endpoint endpoint) {
            endpoint.nameNodes(nodes);
        }
    }

    @Override
    public Handle claim(int domain, String name) {
        return vehicleTokens.claim(domain, name);
    }

    @Override
    public void onRulesChanged() {
        graph.onRulesChanged();
    }

    @Override
    public void onCommandsChanged() {
        vehicles.values().forEach(PicoVehicle::onCommandsChanged);
        broker.declarations.invalidateRoutes();
    }

    public void onOpened(Face face) {
        clocks.onOpened(face);
        if (face.isPico) {
            face.access = vehicles.computeIfAbsent(face, unused -> new PicoVehicle(this, face));
            face.held.add(() -> vehicles.remove(face));
        }
    }

    /** Whether the session is a vehicle that the router does not take for dead. */
    public boolean isLiveVehicle(Face face) {
        return face.access instanceof PicoVehicle vehicle && vehicle.isAlive();
    }

    @Override
    public void onDeclared(Face from, Declaration declaration) {
        if (declaration.kind == DeclarationKind.SUBSCRIBER && from.access instanceof PicoVehicle vehicle) {
            vehicle.onSubscriber(declaration);
        } else if (declaration.kind == DeclarationKind.TOKEN && !tokens.isOwn(declaration.key)) {
            onToken(from, declaration);
        }
    }

    private void onToken(Face from, Declaration token) {
        EndpointToken endpoint =
                LivelinessTokens.endpointOf(token.key, context.link().exchange().domain());
        vehicleTokens.onToken(token);
        if (BridgeTokens.isOfBridge(token.key)) {
            bridges.onToken(token, endpoint);
        } else if (from.isPico && endpoint != null && endpoint.kind().equals(LivelinessTokens.PUBLISHER)) {
            resumePublisher(from, token, endpoint.topic());
        }
        clocks.onToken(from, token, endpoint);
        offers.onToken(from, token, endpoint);
    }

    /**
     * When PX4's zenoh-pico reconnects, it repeats its tokens but not its publishers' interests. Those that were switched
     * off would stay so.
     */
    private void resumePublisher(Face from, Declaration token, @Nullable Topic topic) {
        KeyExpr key = topic == null ? null : TopicKeys.parseKey(topic, TopicKeys.hashOf(topic));
        if (key != null) {
            token.held.add(broker.interests.assume(from, Zenoh.OF_SUBSCRIBERS | Zenoh.AGGREGATE, key));
        }
    }

    @Override
    public void onPublisher(Interest publisher) {
        offers.onInterest(publisher);
    }

    @Override
    public List<Declaration.Handler> onUnsubscribedKey(Face from, KeyExpr key) {
        offers.onSample(from, key);
        return firstSamples.handlersOf(key);
    }

    @Override
    public void onAccessChanged() {
        open.forEach(endpoint -> endpoint.task.soon());
    }

    @Override
    public void onKnowledgeChanged() {
        vehicleTokens.onKnowledgeChanged();
    }

    @Override
    public void close() {
        closed = true;
        List.copyOf(open).forEach(Handle::close);
        firstSamples.close();
        vehicleTokens.close();
        textBuffer.release();
    }
}
