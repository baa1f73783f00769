package org.skybridge.dds;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Words;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Topic;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A link's presence in one domain. */
final class Participant implements Handle {
    static final int MAX_ENDPOINTS = 16_000;

    /** Its key is above those that other endpoints get. */
    static final int GRAPH_WRITER = 0xffffff00 | Rtps.KEYLESS_WRITER;

    private static final Logger LOG = LoggerFactory.getLogger(Participant.class);
    private static final int MAX_ENTITY_KEY = 0xfffffe;

    final int domain;
    final Guid guid;
    final Graph graph;

    private final Shared shared;

    private final Sockets sockets;
    private final Matchmaker matchmaker;
    private final EndpointDiscovery endpoints;
    private final Discovery discovery;
    private final Backlog backlog;
    /** One for each way in, since a step of discovery drains the user port, and replays what has waited. */
    private final Dispatcher discoveryInput;

    private final Dispatcher userInput;
    private final Dispatcher earlyInput;
    private final Handle savedIdentity;
    private final Set<TopicWriter> writers = new LinkedHashSet<>();
    private final Set<Reader> readers = new LinkedHashSet<>();
    private final Set<ServiceEnd> services = new LinkedHashSet<>();
    private int lastEntityKey;

    /** Refused if the domain has no free index. */
    Participant(Shared shared, int domain, Guid guid) {
        this.shared = shared;
        this.domain = domain;
        this.guid = guid;
        sockets = Sockets.open(shared, domain, this::onDiscoveryDatagram, this::onUserDatagram);
        savedIdentity = shared.identities.save(domain, guid);
        backlog = new Backlog(shared.link);
        matchmaker = new Matchmaker(shared, domain);
        endpoints = new EndpointDiscovery(shared, guid, sockets, backlog, matchmaker, this::onEarlyMessage);
        graph = new Graph(shared, this, endpoints);
        discovery = new Discovery(shared, domain, guid, sockets, backlog, endpoints);
        discoveryInput = new Dispatcher(shared, guid, discovery);
        userInput = new Dispatcher(shared, guid, discovery);
        earlyInput = new Dispatcher(shared, guid, discovery);
        discovery.followAddresses();
        LOG.info(
                "{}: joined DDS domain {} on UDP port {}, range {}{}",
                shared.link.name(),
                domain,
                sockets.discoveryPort(),
                shared.reach.range().word(),
                shared.reach.peers().stream()
                        .map(peer -> " + " + peer.getHostAddress())
                        .collect(Collectors.joining()));
    }

    private void onDiscoveryDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        backlog.makeRoom();
        discoveryInput.onDatagram(datagram, from.getAddress(), receivedNs);
    }

    private void onUserDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        backlog.makeRoom();
        userInput.onDatagram(datagram, from.getAddress(), receivedNs);
    }

    private void onEarlyMessage(RemoteParticipant sender, EarlyMessages.Message message) {
        earlyInput.onDatagram(message.bytes(), sender.source(), message.receivedNs());
    }

    Outlet openOutlet(Topic topic, Mark mark, Runnable onDemand) {
        TopicWriter writer = new TopicWriter(shared, this, describe(topic, Rtps.KEYLESS_WRITER, mark));
        writers.add(writer);
        endpoints.open(writer.writer());
        writer.onDemand(onDemand);
        return writer;
    }

    void remove(TopicWriter writer) {
        writers.remove(writer);
        withdraw(writer.writer());
    }

    Handle subscribe(Topic topic, Inlet inlet) {
        Reader reader = new Reader(
                shared, describe(topic, Rtps.KEYLESS_READER, Mark.NONE), new TopicListener(shared.drops, inlet));
        readers.add(reader);
        endpoints.open(reader);
        return new Graph.Member() {
            @Override
            public void nameNodes(Set<String> nodes) {
                graph.name(reader.data(), nodes);
            }

            @Override
            public void close() {
                if (readers.remove(reader)) {
                    withdraw(reader);
                }
            }
        };
    }

    ServiceServer openServer(Service service, Mark mark, Requests requests) {
        return open(new ServiceServer(shared, this, service, mark, requests));
    }

    ServiceClient openClient(Service service, Replies replies) {
        return open(new ServiceClient(shared, this, service, replies));
    }

    private <E extends ServiceEnd> E open(E end) {
        services.add(end);
        endpoints.open(end.reader);
        endpoints.open(end.writer);
        return end;
    }

    void remove(ServiceEnd end) {
        if (services.remove(end)) {
            withdraw(end.reader);
            withdraw(end.writer);
        }
    }

    private void withdraw(LocalEndpoint endpoint) {
        graph.name(endpoint.data(), Set.of());
        endpoints.close(endpoint);
    }

    EndpointData describe(Topic topic, int kind, Mark mark) {
        if (writers.size() + readers.size() + 2 * services.size() >= MAX_ENDPOINTS || lastEntityKey == MAX_ENTITY_KEY) {
            throw refusal(topic, "domain " + domain + " has reached its limit of " + MAX_ENDPOINTS + " endpoints");
        }
        EndpointData data = EndpointData.of(guid.with((++lastEntityKey << 8) | kind), topic, mark);
        if (topic.type().isEmpty()) {
            throw refusal(topic, "its type is unknown");
        }
        if (!EndpointData.isName(data.topic()) || !EndpointData.isName(data.type())) {
            throw refusal(topic, "its name and type must have 1 to " + Topic.MAX_NAME + " characters");
        }
        return data;
    }

    private static RefusedException refusal(Topic topic, String reason) {
        return new RefusedException("cannot open '" + Words.printable(topic.name()) + "' in DDS: " + reason);
    }

    boolean hasEndpoints() {
        return !writers.isEmpty() || !readers.isEmpty() || !services.isEmpty();
    }

    boolean isAlone() {
        return discovery.participants().isEmpty();
    }

    List<SessionInfo> sessions() {
        return discovery.participants().stream()
                .map(remote -> remote.info(domain))
                .toList();
    }

    void sweep(long nowNs) {
        discovery.followAddresses();
        discovery.sweep(nowNs);
        matchmaker.review(backlog);
        readers.forEach(Reader::watchForLoss);
        services.forEach(ServiceEnd::sweep);
    }

    /** Gives back memory that has been idle since the last call. */
    void relax(long nowNs) {
        writers.forEach(TopicWriter::relax);
        graph.relax();
        for (RemoteParticipant remote : discovery.participants()) {
            for (RemoteEndpoint writer : remote.endpoints.values()) {
                List<WriterProxy> proxies = writer.writerProxies;
                for (int i = 0; i < proxies.size(); i++) {
                    proxies.get(i).relax(nowNs);
                }
            }
        }
    }

    @Override
    public void close() {
        writers.forEach(writer -> writer.onDemand(() -> {}));
        readers.forEach(matchmaker::remove);
        services.forEach(end -> matchmaker.remove(end.reader));
        discovery.close();
        backlog.close();
        savedIdentity.close();
        List.copyOf(writers).forEach(TopicWriter::close);
        List.copyOf(services).forEach(ServiceEnd::close);
        graph.close();
        readers.clear();
        sockets.close();
    }
}
