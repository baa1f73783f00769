package org.skybridge.router.topics;

import java.util.ArrayDeque;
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
import org.skybridge.router.forwarding.Backlog;
import org.skybridge.router.forwarding.SampleRoute;
import org.skybridge.router.forwarding.TopicNodes;
import org.skybridge.router.forwarding.TopicSource;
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
    /** A topic by the name that it has on the link that it comes from. */
    record SourceName(String link, String name) {}

    final RoutingTable table;
    final TopicNodes nodes;

    public final Transforms transforms;

    /** The readers that would take a topic from a link, whether or not it is there now. */
    final MultiMap<SourceName, ReaderEndpoint> readersBySource = new MultiMap<>();

    final MultiMap<SourceName, WriterEndpoint> writers = new MultiMap<>();

    private final Task settling;
    private final Task background;
    private final Set<RouteOwner> inBackground = new LinkedHashSet<>();
    private final Map<String, NetworkTopics> networks = new LinkedHashMap<>();
    private final Set<RouteOwner> owners = new LinkedHashSet<>();
    private final MultiMap<RoutedDevice, DeclaredEndpoint> byDevice = new MultiMap<>();
    private final Set<RouteOwner> stale = new LinkedHashSet<>();
    private final Set<NetworkSubscription> touched = new LinkedHashSet<>();
    private final Queue<Runnable> deferred = new ArrayDeque<>();
    private boolean allStale;
    private boolean busy;

    public TopicResolver(RoutingTable table, TopicNodes nodes) {
        transforms = new Transforms(nodes.loop, this::reviseTransformed);
        this.table = table;
        this.nodes = nodes;

        settling = nodes.loop.task("resolve routes", this::settle);
        background = nodes.loop.task("resolve offers", this::reviseOne);
    }

    public void attach(RoutedLink link, Backlog backlog, Network network) {
        networks.put(link.name(), new NetworkTopics(link, backlog, network, this));
        reviseAllSoon();
    }

    /** Call it once the link's devices have closed. */
    public void detach(RoutedLink link) {
        NetworkTopics network = networks.remove(link.name());
        if (network != null) {
            allStale = true;
            settle();
            network.close();
        }
    }

    public @Nullable NetworkTopics network(String link) {
        return networks.get(link);
    }

    public List<Topic> deviceReaders() {
        return endpoints(ReaderEndpoint.class)
                .filter(reader -> reader.target.leadsToDevice())
                .map(reader -> reader.target.topic)
                .toList();
    }

    private <E extends RouteOwner> Stream<E> endpoints(Class<E> kind) {
        return owners.stream().filter(kind::isInstance).map(kind::cast);
    }

    /** The topics that networks have reported, by link. */
    public Map<String, List<Topic>> offers() {
        Map<String, List<Topic>> offers = new TreeMap<>();
        networks.forEach((name, network) -> offers.put(name, network.offered()));
        return offers;
    }

    /** With an {@code applicationNode}, the samples are in the registry already. */
    public Inlet openWriter(
            RoutedDevice device, Topic topic, String node, List<Sample> history, @Nullable TopicId applicationNode) {
        WriterEndpoint writer = new WriterEndpoint(device, topic, node, applicationNode, this);
        history.forEach(writer.source::restore);
        return open(writer);
    }

    public Handle openReader(Backlog backlog, RoutedDevice device, Topic topic, String node, Sink sink, long sinceNs) {
        return open(new ReaderEndpoint(backlog, device, topic, node, sink, sinceNs, this));
    }

    /** A vehicle reads this topic on its own network, with no route. */
    public Handle noteDirectReader(RoutedLink link, Topic topic) {
        NetworkTopics network = networks.get(link.name());
        return network == null || topic.hash().isEmpty() ? () -> {} : network.noteDirectReader(topic);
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
            if (endpoint instanceof WriterEndpoint writer && writer.source.id.equals(node)) {
                writer.source.routes.forEach(SampleRoute::wake);
            }
        }
    }

    /** What the devices write and read, and what the networks offer. */
    public Stream<NearMisses.Name> names() {
        Stream<NearMisses.Name> declared = endpoints(DeclaredEndpoint.class)
                .map(end ->
                        new NearMisses.Name(end.device.link, end.device.nameOf(end.declared.name()), end.isWriter()));
        Stream<NearMisses.Name> offered = endpoints(NetworkOffer.class)
                .filter(NetworkOffer::isPublished)
                .map(offer -> new NearMisses.Name(offer.network.link, offer.key.name(), true));
        return Stream.concat(declared, offered);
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
        endpoints(NetworkOffer.class).forEach(this::reviseSoon);
    }

    public void reviseAllSoon() {
        allStale = true;
        settling.soon();
    }

    public void addTransform(Transform transform) {
        transforms.add(transform);

        onTransformsChanged(endpoint -> endpoint.attachTo(transform));
    }

    public void removeTransform(Transform transform) {
        transforms.remove(transform);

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
        return readersBySource.get(new SourceName(link.name(), name));
    }

    void reviseReadersOf(RoutedLink link, String name) {
        readersOf(link, name).forEach(this::reviseSoon);
    }

    /** A device was refused, muted or let in. It loses routes at once, so that its successor finds their writers free. */
    public void reviseDevice(RoutedDevice device) {
        for (DeclaredEndpoint endpoint : byDevice.get(device)) {
            if (endpoint.isWriter() ? device.isMuted() : device.isRefused()) {
                endpoint.closeRoutes(any -> true);
            }
            reviseSoon(endpoint);
            if (endpoint instanceof WriterEndpoint writer) {
                reviseReadersOf(device.link, writer.source.topic.name());
            }
        }
    }

    /** A source's routes, or what their targets want, may have changed. */
    void touch(TopicSource source) {
        if (source instanceof NetworkSubscription subscription) {
            touched.add(subscription);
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
            networks.values().forEach(NetworkTopics::followRules);
            stale.addAll(owners);
        } else if (!deferred.isEmpty()) {
            deferred.remove().run();
        } else if (!stale.isEmpty()) {
            takeFirst(stale).reviseRoutes();
        } else {
            takeFirst(touched).refresh();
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
        transforms.close();
    }
}
