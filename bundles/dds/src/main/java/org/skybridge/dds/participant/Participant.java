package org.skybridge.dds.participant;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.dds.context.DiscoveryQueue;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.discovery.EndpointDiscovery;
import org.skybridge.dds.discovery.EndpointMatcher;
import org.skybridge.dds.discovery.ParticipantDiscovery;
import org.skybridge.dds.discovery.SavedGuids;
import org.skybridge.dds.remote.EarlyMessages;
import org.skybridge.dds.remote.LocalEndpoint;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.remote.RemoteParticipant;
import org.skybridge.dds.remote.WriterMatch;
import org.skybridge.dds.transport.ParticipantSockets;
import org.skybridge.dds.wire.Guid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Our RTPS participant in one domain: its sockets, its discovery, and the way in for messages. */
public final class Participant implements Handle {

    private static final Logger LOG = LoggerFactory.getLogger(Participant.class);

    public final int domain;
    public final Guid guid;

    private final ParticipantSockets sockets;
    public final EndpointMatcher matcher;
    private final EndpointDiscovery endpoints;
    private final ParticipantDiscovery discovery;
    private final DiscoveryQueue discoveryQueue;
    /** One for each way in, since a step of discovery drains the user port, and replays what has waited. */
    private final MessageReceiver discoveryInput;

    private final MessageReceiver userInput;
    private final MessageReceiver earlyInput;
    private final Handle savedGuid;

    /** Refused if the domain has no free index. */
    public Participant(SharedResources shared, SavedGuids savedGuids, int domain, Guid guid, int firstIndex) {

        this.domain = domain;
        this.guid = guid;
        sockets = ParticipantSockets.open(shared, domain, firstIndex, this::onDiscoveryDatagram, this::onUserDatagram);
        savedGuid = savedGuids.save(domain, guid);
        discoveryQueue = new DiscoveryQueue(shared.link);
        matcher = new EndpointMatcher(shared, domain);
        endpoints =
                new EndpointDiscovery(shared, guid, sockets, discoveryQueue, matcher, this::onEarlyMessage, this::find);

        discovery = new ParticipantDiscovery(shared, savedGuids, domain, guid, sockets, discoveryQueue, endpoints);
        discoveryInput = new MessageReceiver(shared, guid, discovery);
        userInput = new MessageReceiver(shared, guid, discovery);
        earlyInput = new MessageReceiver(shared, guid, discovery);
        discovery.restore();
        discovery.followAddresses();
        LOG.info(
                "{}: joined DDS domain {} on UDP port {}, range {}{}{}",
                shared.link.name(),
                domain,
                sockets.discoveryPort(),
                shared.scope.range().word(),
                shared.scope.peers().stream()
                        .map(peer -> " + " + peer.getHostAddress())
                        .collect(Collectors.joining()),
                shared.scope.servers().isEmpty() ? "" : ", as a client of a discovery server");
    }

    private void onDiscoveryDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        discoveryQueue.makeRoom();
        discoveryInput.onDatagram(datagram, from.getAddress(), receivedNs);
    }

    private void onUserDatagram(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        discoveryQueue.makeRoom();
        userInput.onDatagram(datagram, from.getAddress(), receivedNs);
    }

    private @Nullable RemoteParticipant find(Guid participant) {
        return discovery.find(participant);
    }

    private void onEarlyMessage(RemoteParticipant sender, EarlyMessages.Message message) {
        earlyInput.onDatagram(message.bytes(), sender.source(), message.receivedNs());
    }

    /** Announces one of our endpoints, and matches it. */
    public void open(LocalEndpoint endpoint) {
        endpoints.open(endpoint);
    }

    public void withdraw(LocalEndpoint endpoint) {
        endpoints.close(endpoint);
    }

    /** Ends an endpoint's matches without telling other participants. */
    public void unmatch(LocalEndpoint endpoint) {
        matcher.remove(endpoint);
    }

    /** Finishes what discovery has begun. It may call the router. */
    public void finishDiscovery() {
        discoveryQueue.runAll();
    }

    public void save(Snapshot to) {
        to.add("participant", "", domain, guid, sockets.index());
        discovery.save(to);
        endpoints.save(to);
    }

    /** The router has opened its endpoints again. */
    public void withdrawUnadopted() {
        endpoints.withdrawUnadopted();
    }

    public boolean isAlone() {
        return discovery.isAlone();
    }

    /** It is a client of discovery servers, and none answers. */
    public boolean lacksServer() {
        return discovery.lacksServer();
    }

    public List<SessionInfo> sessions() {
        return discovery.participants().stream()
                .map(remote -> remote.info(domain))
                .toList();
    }

    public void sweep(long nowNs) {
        discovery.followAddresses();
        discovery.sweep(nowNs);
        matcher.review(discoveryQueue);
    }

    /** Gives back memory that has been idle since the last call. */
    public void releaseIdleMemory(long nowNs) {

        for (RemoteParticipant remote : discovery.participants()) {
            for (RemoteEndpoint writer : remote.endpoints.values()) {
                List<WriterMatch> proxies = writer.writerProxies;
                for (int i = 0; i < proxies.size(); i++) {
                    proxies.get(i).releaseIdleMemory(nowNs);
                }
            }
        }
    }

    @Override
    public void close() {
        discovery.close();
        discoveryQueue.close();
        savedGuid.close();

        sockets.close();
    }
}
