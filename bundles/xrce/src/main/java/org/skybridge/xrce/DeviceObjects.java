package org.skybridge.xrce;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.Words;
import org.skybridge.api.health.Health;
import org.skybridge.api.route.Device;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a device's requests on its objects, and keeps its {@link Endpoints} in step with them. */
final class DeviceObjects implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(DeviceObjects.class);
    private static final String REFUSED = "entity_refused";
    private static final String CONFINED = "participant_not_confined";
    private static final int MAX_REASON_CHARS = 800;

    final ObjectTable table;
    final Endpoints endpoints;

    private final Health health;
    private final Device device;
    private final Endpoints.Owner owner;
    private final Profiles profiles;
    private final Quota quota;
    private @Nullable ObjectTable bequest;
    private boolean confined;

    DeviceObjects(Streams streams, Device device, Endpoints.Owner owner, AgentOptions options, Names names) {
        this.device = device;
        this.owner = owner;
        health = streams.channel.link().health();
        profiles = options.profiles();
        quota = new Quota(streams.channel.link().buffers());
        table = new ObjectTable(options, quota);
        endpoints = new Endpoints(streams, device, table, names, owner);
    }

    void restore(SessionRecord record) {
        takeOver(record.objects());
        endpoints.restore(record.reads());
        onParticipants();
    }

    private void takeOver(Map<Integer, ObjectTable.Entry> objects) {
        try {
            table.restore(objects);
        } catch (Refusal refusal) {
            health.raise(
                    REFUSED,
                    owner.name(),
                    "device " + owner.name() + " has lost some of its earlier objects: " + refusal.getMessage(),
                    "give the gateway more memory, and restart the device");
        }
    }

    /** What a later session of this device may inherit; null for nothing. */
    @Nullable
    ObjectTable estate() {
        return table.entries().isEmpty() ? bequest : table;
    }

    void mayInherit(@Nullable ObjectTable earlier) {
        bequest = earlier != null && quota.holdBequest(earlier.entries().size()) ? earlier : null;
    }

    /**
     * Call it before each request. A device that begins with a participant starts afresh. One that goes straight to an
     * object counts on those of its last session, and gets them, though not their reads.
     */
    void beforeRequest(int submessage, int object) {
        ObjectTable earlier = bequest;
        if (earlier == null || (submessage != Xrce.CREATE && earlier.get(object) == null)) {
            return;
        }
        bequest = null;
        quota.dropBequest();
        if (submessage != Xrce.CREATE || Xrce.kindOf(object) != Xrce.PARTICIPANT) {
            owner.onChange();
            takeOver(earlier.entries());
            table.entries().keySet().forEach(endpoints::start);
            onParticipants();
        }
    }

    /** Returns the status for the device. */
    int create(int object, int flags, CdrReader in) {
        try {
            int status = table.create(object, flags, Creation.read(Xrce.kindOf(object), in, profiles));
            if (status == Xrce.OK) {
                onChange(object);
                endpoints.start(object);
                log("has created", object);
            }
            return status;
        } catch (Refusal refusal) {
            if ((flags & Xrce.REPLACE) != 0) {
                // The device takes the id for the new object, so nothing may go on under its old meaning.
                delete(object);
            }
            String reason = String.valueOf(refusal.getMessage());
            reason = Words.printable(reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS)));
            health.raise(
                    REFUSED,
                    owner.name(),
                    "device %s could not create its object %04x: %s".formatted(owner.name(), object, reason),
                    refusal.status == Xrce.RESOURCES
                            ? "create fewer objects"
                            : "correct the firmware's description, or the link's refs file");
            return refusal.status;
        }
    }

    int delete(int object) {
        log("deletes", object);
        if (!table.remove(object)) {
            return Xrce.UNKNOWN_REFERENCE;
        }
        onChange(object);
        return Xrce.OK;
    }

    int read(ReadRequest request) {
        if (!endpoints.isReadable(request)) {
            return Xrce.UNKNOWN_REFERENCE;
        }
        if (request.format() != 0) {
            return Xrce.INCOMPATIBLE;
        }
        log(request.maxSamples() == 0 ? "stops reading" : "reads", Xrce.objectOf(request.request()));
        endpoints.read(request);
        return Xrce.OK;
    }

    boolean takesWrites(int request) {
        int kind = Xrce.kindOf(request);
        return (kind == Xrce.WRITER || kind >= Xrce.REQUESTER) && table.get(Xrce.objectOf(request)) != null;
    }

    /** Call it now and then, since routes and ranges change. */
    void reviewConfinement() {
        if (!confined) {
            return;
        }
        if (!device.reachesOtherHosts()) {
            health.clear(CONFINED, owner.name());
            return;
        }
        health.raise(
                CONFINED,
                owner.name(),
                "device " + owner.name() + " asks that its DDS traffic keep to certain interfaces (as PX4 does with"
                        + " UXRCE_DDS_PTCFG 1), but it is routed to a link that may go beyond this host",
                "to keep it on this host, route it only to dds links whose range is host or localhost");
    }

    @Override
    public void close() {
        endpoints.close();
        quota.close();
        health.clear(REFUSED, owner.name());
        health.clear(CONFINED, owner.name());
    }

    private void log(String action, int object) {
        ObjectTable.Entry entry = table.get(object);
        if (entry != null && LOG.isDebugEnabled()) {
            Object what =
                    entry.topic() != null ? entry.topic() : entry.creation().entity();
            LOG.debug("device {} {} object {}: {}", owner.name(), action, "%04x".formatted(object), what);
        }
    }

    private void onChange(int object) {
        owner.onChange();
        endpoints.stop(object);
        if (Xrce.kindOf(object) == Xrce.PARTICIPANT) {
            onParticipants();
        }
    }

    private void onParticipants() {
        confined = table.participants().stream().anyMatch(Entity.Participant::confined);
        if (!confined) {
            health.clear(CONFINED, owner.name());
        }
        reviewConfinement();
    }
}
