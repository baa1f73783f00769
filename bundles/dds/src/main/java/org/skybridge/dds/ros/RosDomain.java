package org.skybridge.dds.ros;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.context.Snapshot;
import org.skybridge.dds.discovery.EndpointDiscovery;
import org.skybridge.dds.participant.Participant;
import org.skybridge.dds.reader.StatefulReader;
import org.skybridge.dds.remote.LocalEndpoint;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.internal.text.Words;

/** The topics and services that the router has opened in one domain, as endpoints of that domain's participant. */
public final class RosDomain implements Handle {
    private static final int MAX_ENDPOINTS = EndpointDiscovery.MAX_LOCAL_ENDPOINTS;
    private static final int MAX_ENTITY_KEY = 0xfffffe;

    public final Participant participant;
    final GraphPublisher graph;

    private final SharedResources shared;
    private final Set<TopicWriter> writers = new LinkedHashSet<>();
    private final Set<StatefulReader> readers = new LinkedHashSet<>();
    private final Set<ServiceEndpoints> services = new LinkedHashSet<>();
    private int lastEntityKey;

    /** Closes the participant when it closes. */
    public RosDomain(SharedResources shared, Participant participant) {
        this.shared = shared;
        this.participant = participant;
        shared.inherited.take("entity keys", participant.guid, row -> lastEntityKey = row.nextInt());
        graph = new GraphPublisher(shared, participant);
    }

    public Outlet openOutlet(Topic topic, Mark mark, Runnable onDemand) {
        TopicWriter writer = new TopicWriter(shared, this, describe(topic, Rtps.KEYLESS_WRITER, mark));
        writers.add(writer);
        participant.open(writer.writer());
        writer.onDemand(onDemand);
        return writer;
    }

    void remove(TopicWriter writer) {
        writers.remove(writer);
        withdraw(writer.writer());
    }

    public Handle subscribe(Topic topic, Inlet inlet) {
        StatefulReader reader = new StatefulReader(
                shared, describe(topic, Rtps.KEYLESS_READER, Mark.NONE), new TopicListener(shared.drops, inlet));
        readers.add(reader);
        participant.open(reader);
        return new GraphPublisher.Member() {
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

    public ServiceServer openServer(Service service, Mark mark, Requests requests) {
        return open(new ServiceServer(shared, this, service, mark, requests));
    }

    public ServiceClient openClient(Service service, Replies replies) {
        return open(new ServiceClient(shared, this, service, replies));
    }

    /** See {@link org.skybridge.api.route.CallNetwork#resumeCall}. */
    public static Caller resumeCall(Handle server, Object address) {
        return ((ServiceServer) server).resume(address);
    }

    public Handle showNode(String node) {
        return graph.show(node);
    }

    private <E extends ServiceEndpoints> E open(E end) {
        services.add(end);
        participant.open(end.reader);
        participant.open(end.writer);
        return end;
    }

    void remove(ServiceEndpoints end) {
        if (services.remove(end)) {
            withdraw(end.reader);
            withdraw(end.writer);
        }
    }

    private void withdraw(LocalEndpoint endpoint) {
        graph.name(endpoint.data(), Set.of());
        participant.withdraw(endpoint);
    }

    EndpointData describe(Topic topic, int kind, Mark mark) {
        if (writers.size() + readers.size() + 2 * services.size() >= MAX_ENDPOINTS || lastEntityKey == MAX_ENTITY_KEY) {
            throw refusal(
                    topic,
                    "domain " + participant.domain + " has reached its limit of " + MAX_ENDPOINTS + " endpoints");
        }
        EndpointData data = EndpointData.of(guidFor(topic, kind, mark), topic, mark);
        if (topic.type().isEmpty()) {
            throw refusal(topic, "its type is unknown");
        }
        if (!EndpointData.isName(data.topic()) || !EndpointData.isName(data.type())) {
            throw refusal(topic, "its name and type must have 1 to " + Topic.MAX_NAME + " characters");
        }
        participant.matcher.restrict(data.guid(), topic.match());
        return data;
    }

    /** That of an equal endpoint of the engine before, or a new one. */
    private Guid guidFor(Topic topic, int kind, Mark mark) {
        List<Guid> inherited = new ArrayList<>(1);
        EndpointData wanted = EndpointData.of(participant.guid.with(kind), topic, mark);
        return shared.inherited.take("endpoint", likeness(wanted), row -> inherited.add(row.nextGuid()))
                ? inherited.get(0)
                : participant.guid.with((++lastEntityKey << 8) | kind);
    }

    /** All that is announced of an endpoint, but for its identity. */
    private List<Object> likeness(EndpointData data) {
        return List.of(
                participant.domain,
                data.writer(),
                data.topic(),
                data.type(),
                data.hash(),
                data.reliable(),
                data.durability(),
                data.depth(),
                data.timing(),
                data.mark());
    }

    /** Saves the participant and its endpoints. Nothing but closing may follow. */
    public void save(Snapshot to) {
        participant.save(to);
        to.add("entity keys", participant.guid, lastEntityKey);
        List<LocalEndpoint> endpoints = new ArrayList<>(readers);
        writers.forEach(writer -> endpoints.add(writer.writer()));
        services.forEach(end -> endpoints.addAll(List.of(end.writer, end.reader)));
        endpoints.forEach(endpoint ->
                to.add("endpoint", likeness(endpoint.data()), endpoint.data().guid()));
        writers.forEach(writer -> writer.save(to));
        readers.forEach(reader -> reader.save(to));
        services.forEach(end -> end.save(to));
        graph.save(to);
    }

    private static RefusedException refusal(Topic topic, String reason) {
        return new RefusedException("cannot open '" + Words.printable(topic.name()) + "' in DDS: " + reason);
    }

    public boolean isUsed() {
        return graph.showsNodes() || !writers.isEmpty() || !readers.isEmpty() || !services.isEmpty();
    }

    public void sweep(long nowNs) {
        participant.sweep(nowNs);
        readers.forEach(StatefulReader::watchForLoss);
        services.forEach(ServiceEndpoints::sweep);
    }

    /** Gives back memory that has been idle since the last call. */
    public void releaseIdleMemory(long nowNs) {
        writers.forEach(TopicWriter::releaseIdleMemory);
        graph.releaseIdleMemory();
        participant.releaseIdleMemory(nowNs);
    }

    /** The participant's goodbye stands for all its endpoints, and the router hears of nothing meanwhile. */
    @Override
    public void close() {
        writers.forEach(writer -> writer.onDemand(() -> {}));
        readers.forEach(participant::unmatch);
        services.forEach(end -> participant.unmatch(end.reader));
        participant.close();
        List.copyOf(writers).forEach(TopicWriter::close);
        List.copyOf(services).forEach(ServiceEndpoints::close);
        graph.close();
        readers.clear();
    }
}
