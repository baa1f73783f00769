package org.skybridge.xrce;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.Words;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Topic;

/** Carries out a device's requests on its objects, and keeps the router's endpoints in step with them. */
final class DeviceObjects implements Handle {
    private static final String REFUSED = "entity_refused";
    private static final String CONFINED = "participant_not_confined";
    private static final int MAX_REASON_CHARS = 800;

    final ObjectTable table;
    private final Streams streams;
    private final LinkContext link;
    private final Device device;
    private final String name;
    private final Profiles profiles;
    private final Runnable beforeWriter;
    private final Map<Integer, DeviceReader> reads = new HashMap<>();
    private final Map<Integer, ReadRequest> serviceReads = new HashMap<>();
    private @Nullable SampleSource[] writers = new SampleSource[0];

    DeviceObjects(Streams streams, Device device, String name, AgentOptions options, Runnable beforeWriter) {
        this.streams = streams;
        this.device = device;
        this.name = name;
        this.beforeWriter = beforeWriter;
        link = streams.channel.link();
        profiles = options.profiles();
        table = new ObjectTable(options);
    }

    /** Returns the status for the device. */
    int create(int object, int flags, CdrReader in) {
        try {
            int status = table.create(object, flags, Creation.read(Xrce.kindOf(object), in, profiles));
            if (status == Xrce.OK) {
                stop(object);
                start(object);
            }
            return status;
        } catch (Refusal refusal) {
            if ((flags & Xrce.REPLACE) != 0) {
                // The device takes the id for the new object, so nothing may go on under its old meaning.
                delete(object);
            }
            String reason = String.valueOf(refusal.getMessage());
            reason = Words.printable(reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS)));
            link.health()
                    .raise(
                            REFUSED,
                            name,
                            "device %s could not create its object %04x: %s".formatted(name, object, reason),
                            "correct the firmware's description, or the link's refs file");
            return refusal.status;
        }
    }

    int delete(int object) {
        if (!table.remove(object)) {
            return Xrce.UNKNOWN_REFERENCE;
        }
        stop(object);
        if (Xrce.kindOf(object) == Xrce.PARTICIPANT) {
            reportConfinement();
        }
        return Xrce.OK;
    }

    int read(ReadRequest request) {
        int object = Xrce.objectOf(request.request());
        ObjectTable.Entry entry = table.get(object);
        if (entry == null || Xrce.kindOf(object) < Xrce.READER) {
            return Xrce.UNKNOWN_REFERENCE;
        }
        if (request.format() != 0) {
            return Xrce.INCOMPATIBLE;
        }
        Topic topic = entry.topic();
        DeviceReader running = reads.get(object);
        if (request.maxSamples() == 0) {
            stop(object);
        } else if (topic == null) {
            serviceReads.put(object, request);
        } else if (running != null) {
            running.restart(request);
        } else {
            String subject = name + " " + Words.printable(topic.name());
            DeviceReader reader = new DeviceReader(streams, subject, request, () -> stop(object));
            reads.put(object, reader);
            reader.open(device, topic);
        }
        return Xrce.OK;
    }

    void write(int request, CdrReader sample, long receivedNs) {
        SampleSource writer = writer(request);
        if (writer != null) {
            writer.publish(sample, receivedNs);
        } else if (isService(request)) {
            streams.channel.drops().serviceCall.increment();
        } else if (request != Xrce.NO_REQUEST) {
            streams.channel.drops().unknownObject.increment();
        }
    }

    boolean takesWrites(int request) {
        return writer(request) != null || isService(request);
    }

    /** Leaves the inlets to {@link Device#close}, by which the router tells a lost device from a deleted writer. */
    @Override
    public void close() {
        reads.values().forEach(DeviceReader::close);
        reads.clear();
        link.health().clear(REFUSED, name);
        link.health().clear(CONFINED, name);
    }

    private @Nullable SampleSource writer(int request) {
        int id = Xrce.idOf(request);
        return Xrce.kindOf(request) == Xrce.WRITER && id < writers.length ? writers[id] : null;
    }

    private boolean isService(int request) {
        return Xrce.kindOf(request) >= Xrce.REQUESTER && table.get(Xrce.objectOf(request)) != null;
    }

    private void start(int object) {
        if (Xrce.kindOf(object) == Xrce.PARTICIPANT) {
            reportConfinement();
        } else if (Xrce.kindOf(object) == Xrce.WRITER) {
            Topic topic = Objects.requireNonNull(
                    Objects.requireNonNull(table.get(object)).topic());
            int id = Xrce.idOf(object);
            if (id >= writers.length) {
                writers = Arrays.copyOf(writers, Math.min(2 * id + 1, Xrce.MAX_ID + 1));
            }
            beforeWriter.run();
            writers[id] = new SampleSource(
                    device.openWriter(topic), link, streams.channel.terms().key(), object);
            if (topic.qos().reliable()) {
                streams.expectReliableSamples();
            }
        }
    }

    private void stop(int object) {
        SampleSource writer = writer(object);
        if (writer != null) {
            writers[Xrce.idOf(object)] = null;
            writer.inlet().close();
        }
        DeviceReader reader = reads.remove(object);
        if (reader != null) {
            reader.close();
        }
        serviceReads.remove(object);
    }

    private void reportConfinement() {
        if (table.participants().stream().noneMatch(Entity.Participant::confined)) {
            link.health().clear(CONFINED, name);
            return;
        }
        link.health()
                .raise(
                        CONFINED,
                        name,
                        "device " + name + " asks that its DDS traffic keep to certain interfaces (as PX4 does with"
                                + " UXRCE_DDS_PTCFG 1), but here the routes and each link's range decide who reaches it",
                        "to keep it on this host, route it only to dds links whose range is host or localhost");
    }
}
