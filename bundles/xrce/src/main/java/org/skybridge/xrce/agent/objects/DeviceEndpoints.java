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
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Store;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;
import org.skybridge.xrce.agent.options.DeviceNames;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.sample.InletWriter;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.Xrce;

/** The router's side of a device's objects: its writers, running reads, servers and clients. */
public final class DeviceEndpoints implements Handle {
    private final Streams streams;
    private final LinkContext link;
    private final Device device;
    private final ObjectTable table;
    private final DeviceNames names;
    private final Owner owner;

    private final Map<Integer, ReadData> requests = new LinkedHashMap<>();
    private final Map<Integer, DeviceReader> reads = new HashMap<>();
    private final Map<Integer, Replier> repliers = new HashMap<>();
    private final Map<Integer, Requester> requesters = new HashMap<>();
    private final Map<Integer, Handle> nodes = new HashMap<>();
    private @Nullable InletWriter[] writers = new InletWriter[0];

    private boolean closed;

    /** The session. */
    public interface Owner {
        String name();

        void beforeWriter();

        Store.History history(int writer, int depth);

        /** The session's saved record is out of date. */
        void onChange();
    }

    private enum Start {
        FRESH,
        AFTER_UPDATE,
        AFTER_RESTART
    }

    DeviceEndpoints(Streams streams, Device device, ObjectTable table, DeviceNames names, Owner owner) {
        this.streams = streams;
        this.device = device;
        this.table = table;
        this.names = names;
        this.owner = owner;
        link = streams.context.link();
    }

    public List<ReadData> requests() {
        return List.copyOf(requests.values());
    }

    /** Notes the reads of a saved session, to be started by {@link #resume}. */
    void restore(List<ReadData> saved) {
        for (ReadData request : saved) {
            if (isReadable(request)) {
                requests.put(Xrce.objectOf(request.request()), request);
            }
        }
    }

    /** Readers go first, so that a vehicle that the router refuses has no writer routed even for a moment. */
    public void resume(boolean afterUpdate) {
        Start start = afterUpdate ? Start.AFTER_UPDATE : Start.AFTER_RESTART;
        List.copyOf(requests.keySet()).forEach(object -> startRead(object, start));
        table.entries().keySet().forEach(object -> start(object, start));
    }

    /** The object has been created. */
    void start(int object) {
        start(object, Start.FRESH);
    }

    private void start(int object, Start start) {
        if (Xrce.kindOf(object) == Xrce.WRITER) {
            startWriter(object, start);
        } else if (Xrce.kindOf(object) == Xrce.PARTICIPANT) {
            nodes.put(object, device.openNode(entry(object).domain(), node(object)));
        } else if (Xrce.kindOf(object) == Xrce.REQUESTER) {
            Requests calls = device.openClient(service(object), node(object));
            requesters.put(
                    object,
                    new Requester(streams, calls, subject(object), dropsOf(object), () -> requests.get(object)));
        }
    }

    /** The object is gone. */
    void stop(int object) {
        stopWriter(object);
        stopRead(object);
        Handle node = nodes.remove(object);
        if (node != null) {
            node.close();
        }
        Requester requester = requesters.remove(object);
        if (requester != null) {
            requester.close();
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
            owner.onChange();
        }
        DeviceReader running = reads.get(object);
        if (running != null) {
            running.restart(request);
            return;
        }

        startRead(object, Start.FRESH);
    }

    public void write(int request, CdrReader content, long receivedNs) {
        InletWriter writer = writer(request);
        if (writer != null) {
            writer.publish(content, receivedNs);
            return;
        }
        Replier replier = repliers.get(Xrce.objectOf(request));
        Requester requester = requesters.get(Xrce.objectOf(request));
        if (replier != null) {
            replier.onReply(content, receivedNs);
        } else if (requester != null) {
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
        requesters.values().forEach(Requester::close);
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
        owner.beforeWriter();
        Topic topic = topic(object, declared(object).qos());
        Store.History history =
                topic.qos().durable() ? owner.history(object, topic.qos().depth()) : null;
        // After an update, the networks' writers still have the samples.
        List<Sample> restored = history != null && start == Start.AFTER_RESTART ? history.samples() : List.of();
        writers[id] = new InletWriter(
                device.openWriter(topic, node(object), restored),
                history,
                link,
                streams.context.parameters().key(),
                object);
        if (topic.qos().reliable()) {
            streams.expectReliableSamples();
        }
    }

    private void stopWriter(int object) {
        InletWriter writer = writer(object);
        if (writer != null) {
            writers[Xrce.idOf(object)] = null;
            writer.close();
        }
    }

    private void startRead(int object, Start start) {
        if (reads.containsKey(object) || Xrce.kindOf(object) == Xrce.REQUESTER) {
            return;
        }
        ReadData request = Objects.requireNonNull(requests.get(object));
        DeviceReader reader =
                new DeviceReader(streams, subject(object), dropsOf(object), request, () -> stopRead(object));
        reads.put(object, reader);
        if (Xrce.kindOf(object) == Xrce.REPLIER) {
            Replier replier = new Replier(streams.context, reader, device, service(object), node(object));
            repliers.put(object, replier);
            reader.feedFrom(replier);
            return;
        }
        Qos qos = declared(object).qos();
        // The device has had the retained samples, and must not get one of them twice.
        Topic topic = topic(object, start == Start.FRESH ? qos : new Qos(qos.reliable(), false, qos.depth()));
        reader.feedFrom(
                start == Start.AFTER_UPDATE
                        ? device.reopenReader(topic, node(object), reader)
                        : device.openReader(topic, node(object), reader));
    }

    private void stopRead(int object) {
        if (requests.remove(object) != null) {
            owner.onChange();
        }
        repliers.remove(object);
        DeviceReader reader = reads.remove(object);
        if (reader != null) {
            reader.close();
        }
    }

    private ObjectTable.Entry entry(int object) {
        return Objects.requireNonNull(table.get(object));
    }

    private Topic declared(int object) {
        return Objects.requireNonNull(entry(object).topic());
    }

    private Topic topic(int object, Qos qos) {
        Topic topic = declared(object);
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

    private String subject(int object) {
        return owner.name() + " " + Words.printable(nameOf(object));
    }

    private DropReport dropsOf(int object) {
        return device.dropsOf(nameOf(object));
    }

    private String nameOf(int object) {
        return Xrce.kindOf(object) == Xrce.READER
                ? topic(object, declared(object).qos()).name()
                : service(object).name();
    }
}
