package org.skybridge.router.topics;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Task;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Sink;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.RouterState;
import org.skybridge.router.forwarding.SampleRoute;
import org.skybridge.router.forwarding.TopicNodes;
import org.skybridge.router.forwarding.TopicSource;
import org.skybridge.router.relay.OtherGateways;
import org.skybridge.router.rules.KnownTypes;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.NearMisses;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;
import org.skybridge.router.rules.Transforms;
import org.skybridge.router.vehicles.RoutedDevice;

/**
 * Keeps the routes of samples in step with the rules and with what the links declare. A change marks the {@link
 * RouteOwner}s that it may affect, and only those work out their routes again. No name is looked at after that.
 */
public final class TopicResolver {
    private static final long TRANSFORM_UPDATE_NS = 2_000_000_000L;

    final RoutingTable table;
    final TopicNodes nodes;
    final KnownTypes types;
    final OtherGateways gateways;
    final Transforms transforms;

    /** The readers that would take a topic from a link, whether or not it is there now. */
    final MultiMap<ReaderEndpoint.SourceName, ReaderEndpoint> readersBySource = new MultiMap<>();

    private final Task settling;
    private final Task background;
    private final Task missingTransform;
    private final Set<RouteOwner> inBackground = new LinkedHashSet<>();
    private final Map<String, LinkTopics> links = new LinkedHashMap<>();
    private final Set<RouteOwner> owners = new LinkedHashSet<>();
    private final MultiMap<RoutedDevice, DeclaredEndpoint> byDevice = new MultiMap<>();
    private final Set<RouteOwner> stale = new LinkedHashSet<>();
    private final Set<TopicSource> touched = new LinkedHashSet<>();
    private final Queue<Runnable> deferred = new ArrayDeque<>();
    private boolean allStale;
    private boolean busy;

    public TopicResolver(
            RoutingTable table, TopicNodes nodes, KnownTypes types, Transforms transforms, OtherGateways gateways) {
        this.transforms = transforms;
        this.table = table;
        this.nodes = nodes;
        this.types = types;
        this.gateways = gateways;
        settling = nodes.loop.task("resolve routes", this::settle);
        background = nodes.loop.task("resolve offers", this::reviseOne);
        missingTransform = nodes.loop.task("wait for a transform", () -> {
            transforms.overdue = true;
            reviseTransformed();
        });
    }

    public LinkTopics attach(RoutedLink link) {
        LinkTopics topics = new LinkTopics(link, nodes.loop);
        links.put(link.name(), topics);
        return topics;
    }

    public void serve(LinkTopics topics, Network network) {
        topics.network = new NetworkTopics(topics, network, this);
        reviseAllSoon();
    }

    /** Call it once the link's devices have closed. */
    public void detach(LinkTopics topics) {
        links.remove(topics.link.name());
        if (topics.network != null) {
            allStale = true;
            settle();
            topics.network.close();
        }
        topics.backlog.close();
    }

    @Nullable
    LinkTopics link(String name) {
        return links.get(name);
    }

    @Nullable
    NetworkTopics network(String link) {
        LinkTopics topics = links.get(link);
        return topics == null ? null : topics.network;
    }

    public List<Topic> deviceReaders() {
        List<Topic> read = new ArrayList<>();
        for (RouteOwner owner : owners) {
            if (owner instanceof ReaderEndpoint reader && reader.leadsToDevice()) {
                read.add(reader.topic());
            }
        }
        return read;
    }

    /** The topics that networks have reported, by link. */
    public Map<String, List<Topic>> offers() {
        Map<String, List<Topic>> offers = new TreeMap<>();
        links.forEach((name, topics) -> {
            if (topics.network != null) {
                offers.put(name, topics.network.offered());
            }
        });
        return offers;
    }

    /** With an {@code applicationNode}, the samples are in the registry already. */
    public Inlet openWriter(
            LinkTopics link,
            RoutedDevice device,
            Topic topic,
            String node,
            List<Sample> history,
            @Nullable TopicId applicationNode) {
        WriterEndpoint writer = new WriterEndpoint(link, device, topic, node, applicationNode, this);
        history.forEach(writer.source()::restore);
        return open(writer);
    }

    public Handle openReader(LinkTopics link, RoutedDevice device, Topic topic, String node, Sink sink, long sinceNs) {
        return open(new ReaderEndpoint(link, device, topic, node, sink, sinceNs, this));
    }

    /** A vehicle reads this topic on its own network, with no route. */
    public Handle noteDirectReader(LinkTopics link, Topic topic) {
        return link.network == null || topic.hash().isEmpty() ? () -> {} : link.network.noteDirectReader(topic);
    }

    /** A device's next frame may carry a sample already, so its routes are made at once. */
    private <E extends DeclaredEndpoint> E open(E endpoint) {
        byDevice.add(endpoint.device, endpoint);
        add(endpoint);
        transforms.installed().forEach(endpoint::attachTo);
        stale.add(endpoint);
        settle();
        return endpoint;
    }

    public void closeEndpointsOf(RoutedDevice device) {
        List.copyOf(byDevice.get(device)).forEach(RouteOwner::close);
    }

    /** Has the routes of an application's node look at it again. */
    public void wakeRoutesOf(RoutedDevice device, TopicId node) {
        for (DeclaredEndpoint endpoint : byDevice.get(device)) {
            if (endpoint instanceof WriterEndpoint writer && writer.source().id.equals(node)) {
                writer.source().routes.forEach(SampleRoute::wake);
            }
        }
    }

    /** What the devices write and read, and what the networks offer. */
    public Stream<NearMisses.Name> names() {
        return Stream.concat(
                owners.stream()
                        .filter(DeclaredEndpoint.class::isInstance)
                        .map(DeclaredEndpoint.class::cast)
                        .map(end -> new NearMisses.Name(
                                end.device.link,
                                end.device.nameOf(end.declared.name()),
                                end instanceof WriterEndpoint)),
                links.values().stream()
                        .flatMap(topics -> topics.network == null
                                ? Stream.empty()
                                : topics.network.offered().stream()
                                        .map(topic -> new NearMisses.Name(topics.link, topic.name(), true))));
    }

    void add(RouteOwner owner) {
        table.onChange.run();
        owners.add(owner);
    }

    /** A peer may report thousands of topics at once, and no sample is to wait while each gets its endpoints. */
    void reviseInBackground(RouteOwner owner) {
        inBackground.add(owner);
        background.inBackground();
    }

    private void reviseOne() {
        if (!inBackground.isEmpty()) {
            background.inBackground();
            RouteOwner owner = takeFirst(inBackground);
            stale.add(owner);
            if (owner instanceof NetworkOffer offer) {
                deferred.add(offer::closeIfUnused);
            }
            settle();
        }
    }

    void remove(RouteOwner owner) {
        table.onChange.run();
        owners.remove(owner);
        stale.remove(owner);
        if (owner instanceof DeclaredEndpoint endpoint) {
            byDevice.remove(endpoint.device, endpoint);
        }
    }

    void reviseSoon(RouteOwner owner) {
        stale.add(owner);
        settling.soon();
    }

    /** What other gateways carry has changed, which may bear on any route between two networks. */
    public void reviseOffersSoon() {
        owners.stream().filter(NetworkOffer.class::isInstance).forEach(this::reviseSoon);
    }

    public void reviseAllSoon() {
        allStale = true;
        settling.soon();
    }

    public void handOver(RouterState state) {
        state.awaitingTransform().putAll(transforms.held);
    }

    public void adopt(RouterState state) {
        if (transforms.installed().isEmpty()) {
            transforms.held.putAll(state.awaitingTransform());
            awaitTransform();
        }
    }

    private void awaitTransform() {
        transforms.overdue = false;
        if (!transforms.held.isEmpty()) {
            missingTransform.at(nodes.loop.nowNs() + TRANSFORM_UPDATE_NS);
        }
    }

    public void addTransform(Transform transform) {
        transforms.add(transform);
        missingTransform.cancel();
        onTransformsChanged(endpoint -> endpoint.attachTo(transform));
    }

    public void removeTransform(Transform transform) {
        transforms.remove(transform);
        awaitTransform();
        onTransformsChanged(endpoint -> endpoint.detachFrom(transform));
    }

    /** Each route keeps its converter until its turn comes, so that a reload holds up no sample. */
    public void reviseTransformed() {
        owners.forEach(this::reviseInBackground);
        transforms.onRevised.run();
    }

    private void onTransformsChanged(Consumer<DeclaredEndpoint> tell) {
        byDevice.keys().forEach(device -> byDevice.get(device).forEach(tell));
        transforms.onRevised.run();
        reviseAllSoon();
        settle();
    }

    Set<ReaderEndpoint> readersOf(RoutedLink link, String name) {
        return readersBySource.get(new ReaderEndpoint.SourceName(link.name(), name));
    }

    void reviseReadersOf(RoutedLink link, String name) {
        readersOf(link, name).forEach(this::reviseSoon);
    }

    /** A device was refused, muted or let in. It loses routes at once, so that its successor finds their writers free. */
    public void reviseDevice(RoutedDevice device) {
        for (DeclaredEndpoint endpoint : byDevice.get(device)) {
            if (endpoint instanceof WriterEndpoint ? device.isMuted() : device.isRefused()) {
                endpoint.closeRoutes(any -> true);
            }
            reviseSoon(endpoint);
            if (endpoint instanceof WriterEndpoint writer) {
                reviseReadersOf(device.link, writer.source().topic.name());
            }
        }
    }

    /** A source's routes, or what their targets want, may have changed. */
    void touch(TopicSource source) {
        if (source.device == null) {
            touched.add(source);
            settling.soon();
        }
    }

    /** Runs work before the next revision, outside any engine's own work. */
    public void later(Runnable work) {
        deferred.add(work);
        settling.soon();
    }

    /** Makes the routes only once all the declarations are in, so that none is opened for a state that does not last. */
    public void settleAfter(Runnable declarations) {
        busy = true;
        try {
            declarations.run();
        } finally {
            busy = false;
        }
        settle();
    }

    /** Makes all the revisions that are due. */
    public void settle() {
        if (busy) {
            return;
        }
        busy = true;
        try {
            while (allStale || !deferred.isEmpty() || !stale.isEmpty() || !touched.isEmpty()) {
                step();
            }
        } finally {
            busy = false;
        }
    }

    /** Subscriptions come last, so that one which passes from an old route to a new one stays open. */
    private void step() {
        if (allStale) {
            allStale = false;
            for (LinkTopics link : links.values()) {
                if (link.network != null) {
                    link.network.followRules();
                }
            }
            stale.addAll(owners);
        } else if (!deferred.isEmpty()) {
            deferred.remove().run();
        } else if (!stale.isEmpty()) {
            takeFirst(stale).reviseRoutes();
        } else {
            TopicSource source = takeFirst(touched);
            NetworkTopics network = network(source.link.name());
            if (network != null && !source.isClosed()) {
                network.refresh(source);
            }
        }
    }

    private static <T> T takeFirst(Set<T> set) {
        Iterator<T> items = set.iterator();
        T first = items.next();
        items.remove();
        return first;
    }

    public void close() {
        settling.close();
        background.close();
        missingTransform.close();
    }
}
