package org.skybridge.xrce.agent.objects;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.link.Store;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;
import org.skybridge.xrce.agent.options.DeviceNames;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.stream.DeliveryReport;
import org.skybridge.xrce.stream.InletWriter;
import org.skybridge.xrce.stream.StreamContext;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.Xrce;

/** The router's side of a device's objects: its nodes, writers, running reads, servers and clients. */
public final class DeviceEndpoints implements Handle {
    /**
     * What a device's objects need of their session.
     *
     * @param slot keeps the samples of durable writers
     * @param onChange the session's saved record is out of date
     */
    public record Owner(String name, Store.Slot slot, Runnable onChange, Runnable beforeWriter) {}

    enum Start {
        FRESH,
        AFTER_UPDATE,
        AFTER_RESTART
    }

    private final Streams streams;
    private final Device device;
    private final ObjectTable table;
    private final DeviceNames names;
    private final Owner owner;
    private final Map<Integer, ReadData> requests = new LinkedHashMap<>();
    private final Map<Integer, DeviceReader> reads = new HashMap<>();

    /** What runs for as long as its object exists: nodes, writers and requesters. */
    private final Map<Integer, Handle> running = new HashMap<>();

    /** The writers again, by their ids, since each sample looks one up. */
    private @Nullable InletWriter[] writers = new InletWriter[0];

    private boolean closed;

    DeviceEndpoints(Streams streams, Device device, ObjectTable table, DeviceNames names, Owner owner) {
        this.streams = streams;
        this.device = device;
        this.table = table;
        this.names = names;
        this.owner = owner;
    }

    public List<ReadData> requests() {
        return List.copyOf(requests.values());
    }

    /** Notes the reads of a saved session, to be started by {@link #resume}. */
    void restore(List<ReadData> saved) {
        saved.stream().filter(this::isReadable).forEach(read -> requests.put(Xrce.objectOf(read.request()), read));
    }

    /** Readers go first, so that a vehicle that the router refuses has no writer routed even for a moment. */
    public void resume(boolean afterUpdate) {
        Start start = afterUpdate ? Start.AFTER_UPDATE : Start.AFTER_RESTART;
        requests().forEach(request -> startRead(request, start));
        table.entries().keySet().forEach(object -> start(object, start));
    }

    /** The object has been created. */
    void start(int object, Start start) {
        switch (Xrce.kindOf(object)) {
            case Xrce.PARTICIPANT ->
                running.put(object, device.openNode(entry(object).domain(), node(object)));
            case Xrce.WRITER -> startWriter(object, start);
            case Xrce.REQUESTER -> {
                Service service = service(object);
                Requests calls = device.openClient(service, node(object));
                running.put(object, new Requester(streams, calls, report(service.name()), () -> requests.get(object)));
            }
            default -> {}
        }
    }

    /** The object is gone. */
    void stop(int object) {
        if (writer(object) != null) {
            writers[Xrce.idOf(object)] = null;
        }
        stopRead(object);
        Handle stopped = running.remove(object);
        if (stopped != null) {
            stopped.close();
        }
    }

    boolean isReadable(ReadData request) {
        int object = Xrce.objectOf(request.request());
        return table.get(object) != null && Xrce.kindOf(object) >= Xrce.READER;
    }

    void read(ReadData request) {
        int object = Xrce.objectOf(request.request());
        if (request.maxSamples() == 0) {
            stopRead(object);
            return;
        }
        // A device that asks for each sample anew must not cause a save for each.
        if (!request.hasLimitsOf(requests.put(object, request))) {
            owner.onChange().run();
        }
        DeviceReader reader = reads.get(object);
        if (reader != null) {
            reader.restart(request);
        } else {
            startRead(request, Start.FRESH);
        }
    }

    public void write(int request, CdrReader content, long receivedNs) {
        InletWriter writer = writer(request);
        if (writer != null) {
            writer.publish(content, receivedNs);
        } else if (reads.get(Xrce.objectOf(request)) instanceof Replier replier) {
            replier.onReply(content, receivedNs);
        } else if (running.get(Xrce.objectOf(request)) instanceof Requester requester) {
            requester.onRequest(request, content, receivedNs);
        } else if (request != Xrce.NO_REQUEST) {
            streams.context.drops().unknownObject.increment();
        }
    }

    /** Leaves the inlets to {@link Device#close}, by which the router tells a lost device from a deleted writer. */
    @Override
    public void close() {
        closed = true;
        reads.values().forEach(DeviceReader::close);
        running.values().stream().filter(Requester.class::isInstance).forEach(Handle::close);
        reads.clear();
        requests.clear();
    }

    private @Nullable InletWriter writer(int request) {
        int id = Xrce.idOf(request);
        return Xrce.kindOf(request) == Xrce.WRITER && id < writers.length ? writers[id] : null;
    }

    private void startWriter(int object, Start start) {
        if (closed) {
            return;
        }
        int id = Xrce.idOf(object);
        if (id >= writers.length) {
            writers = Arrays.copyOf(writers, Math.min(2 * id + 1, Xrce.MAX_ID + 1));
        }
        owner.beforeWriter().run();
        Topic topic = topic(object, true);
        Store.History history =
                topic.qos().durable() ? owner.slot().history(object, topic.qos().depth()) : null;
        // After an update, the networks' writers still have the samples.
        List<Sample> restored = history != null && start == Start.AFTER_RESTART ? history.samples() : List.of();
        Inlet inlet = device.openWriter(topic, node(object), restored);
        StreamContext context = streams.context;
        writers[id] = new InletWriter(
                inlet, history, context.link(), context.parameters().key(), object);
        running.put(object, writers[id]);
        if (topic.qos().reliable()) {
            streams.expectReliableSamples();
        }
    }

    private void startRead(ReadData request, Start start) {
        int object = Xrce.objectOf(request.request());
        if (reads.containsKey(object) || Xrce.kindOf(object) == Xrce.REQUESTER) {
            return;
        }
        if (Xrce.kindOf(object) == Xrce.REPLIER) {
            Service service = service(object);
            Replier replier = new Replier(streams, report(service.name()), request, () -> stopRead(object));
            reads.put(object, replier);
            replier.serve(device, service, node(object));
            return;
        }
        // A resumed device has had the retained samples, and must not get one of them twice.
        Topic topic = topic(object, start == Start.FRESH);
        DeviceReader reader = new DeviceReader(streams, report(topic.name()), request, () -> stopRead(object));
        reads.put(object, reader);
        reader.route = start == Start.AFTER_UPDATE
                ? device.reopenReader(topic, node(object), reader)
                : device.openReader(topic, node(object), reader);
    }

    private void stopRead(int object) {
        if (requests.remove(object) != null) {
            owner.onChange().run();
        }
        DeviceReader reader = reads.remove(object);
        if (reader != null) {
            reader.close();
        }
    }

    private ObjectTable.Entry entry(int object) {
        return Objects.requireNonNull(table.get(object));
    }

    private Topic topic(int object, boolean mayBeDurable) {
        Topic topic = Objects.requireNonNull(entry(object).topic());
        Qos qos = mayBeDurable
                ? topic.qos()
                : new Qos(topic.qos().reliable(), false, topic.qos().depth());
        return new Topic(topic.domain(), names.topic(participant(object), topic.name()), topic.type(), qos);
    }

    private Service service(int object) {
        ObjectTable.Entry entry = entry(object);
        Service service = ((Entity.Service) entry.creation().entity()).in(entry.domain());
        return new Service(service.domain(), names.service(participant(object), service.name()), service.type());
    }

    private String node(int object) {
        return names.node(participant(object));
    }

    private String participant(int object) {
        ObjectTable.Entry parent = table.get(entry(object).participant());
        return parent != null && parent.creation().entity() instanceof Entity.Participant named ? named.name() : "";
    }

    private DeliveryReport report(String name) {
        String advice =
                "make the sample smaller, or read it on a reliable stream and raise the device's MTU or its stream history";
        String subject = owner.name() + " " + Words.printable(name);
        return new DeliveryReport(device.dropsOf(name), streams.context.link().health(), subject, advice);
    }
}
