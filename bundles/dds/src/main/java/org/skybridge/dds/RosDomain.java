package org.skybridge.dds;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Words;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Topic;

/** The topics and services that the router has opened in one domain, as endpoints of that domain's participant. */
final class RosDomain implements Handle {
    private static final int MAX_ENDPOINTS = EndpointDiscovery.MAX_LOCAL_ENDPOINTS;
    private static final int MAX_ENTITY_KEY = 0xfffffe;

    final Participant participant;
    final Graph graph;

    private final Shared shared;
    private final Set<TopicWriter> writers = new LinkedHashSet<>();
    private final Set<Reader> readers = new LinkedHashSet<>();
    private final Set<ServiceEnd> services = new LinkedHashSet<>();
    private int lastEntityKey;

    /** Closes the participant when it closes. */
    RosDomain(Shared shared, Participant participant) {
        this.shared = shared;
        this.participant = participant;
        graph = new Graph(shared, participant);
    }

    Outlet openOutlet(Topic topic, Mark mark, Runnable onDemand) {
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

    Handle subscribe(Topic topic, Inlet inlet) {
        Reader reader = new Reader(
                shared, describe(topic, Rtps.KEYLESS_READER, Mark.NONE), new TopicListener(shared.drops, inlet));
        readers.add(reader);
        participant.open(reader);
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
        participant.open(end.reader);
        participant.open(end.writer);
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
        participant.withdraw(endpoint);
    }

    EndpointData describe(Topic topic, int kind, Mark mark) {
        if (writers.size() + readers.size() + 2 * services.size() >= MAX_ENDPOINTS || lastEntityKey == MAX_ENTITY_KEY) {
            throw refusal(topic, "domain " + participant.domain + " has reached its limit of " + MAX_ENDPOINTS + " endpoints");
        }
        EndpointData data = EndpointData.of(participant.guid.with((++lastEntityKey << 8) | kind), topic, mark);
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

    void sweep(long nowNs) {
        participant.sweep(nowNs);
        readers.forEach(Reader::watchForLoss);
        services.forEach(ServiceEnd::sweep);
    }

    /** Gives back memory that has been idle since the last call. */
    void relax(long nowNs) {
        writers.forEach(TopicWriter::relax);
        graph.relax();
        participant.relax(nowNs);
    }

    /** The participant's goodbye stands for all its endpoints, and the router hears of nothing meanwhile. */
    @Override
    public void close() {
        writers.forEach(writer -> writer.onDemand(() -> {}));
        readers.forEach(participant::unmatch);
        services.forEach(end -> participant.unmatch(end.reader));
        participant.close();
        List.copyOf(writers).forEach(TopicWriter::close);
        List.copyOf(services).forEach(ServiceEnd::close);
        graph.close();
        readers.clear();
    }
}
