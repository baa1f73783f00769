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

/** Our RTPS participant in one domain: its sockets, its discovery, and the way in for messages. */
final class Participant implements Handle {
    

    private static final Logger LOG = LoggerFactory.getLogger(Participant.class);
    

    final int domain;
    final Guid guid;
    

    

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
    

    /** Refused if the domain has no free index. */
    Participant(Shared shared, SavedIdentities identities, int domain, Guid guid) {
        
        this.domain = domain;
        this.guid = guid;
        sockets = Sockets.open(shared, domain, this::onDiscoveryDatagram, this::onUserDatagram);
        savedIdentity = identities.save(domain, guid);
        backlog = new Backlog(shared.link);
        matchmaker = new Matchmaker(shared, domain);
        endpoints = new EndpointDiscovery(shared, guid, sockets, backlog, matchmaker, this::onEarlyMessage);
        
        discovery = new Discovery(shared, identities, domain, guid, sockets, backlog, endpoints);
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

    /** Announces one of our endpoints, and matches it. */
    void open(LocalEndpoint endpoint) {
        endpoints.open(endpoint);
    }

    void withdraw(LocalEndpoint endpoint) {
        endpoints.close(endpoint);
    }

    /** Ends an endpoint's matches without telling other participants. */
    void unmatch(LocalEndpoint endpoint) {
        matchmaker.remove(endpoint);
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
        
    }

    /** Gives back memory that has been idle since the last call. */
    void relax(long nowNs) {
        
        for (RemoteParticipant remote : discovery.participants()) {
            for (RemoteEndpoint writer : remote.endpoints.values()) {
                List<WriterMatch> proxies = writer.writerProxies;
                for (int i = 0; i < proxies.size(); i++) {
                    proxies.get(i).relax(nowNs);
                }
            }
        }
    }

    @Override
    public void close() {
        discovery.close();
        backlog.close();
        savedIdentity.close();
        
        sockets.close();
    }
}
