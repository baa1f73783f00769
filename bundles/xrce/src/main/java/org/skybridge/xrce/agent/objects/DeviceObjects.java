package org.skybridge.xrce.agent.objects;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Device;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.text.Words;
import org.skybridge.xrce.agent.options.AgentOptions;
import org.skybridge.xrce.agent.options.DeviceNames;
import org.skybridge.xrce.entity.CreateRefusedException;
import org.skybridge.xrce.entity.CreateRequest;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.entity.Profiles;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.Xrce;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a device's requests on its objects, and keeps its {@link DeviceEndpoints} in step with them. */
public final class DeviceObjects implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(DeviceObjects.class);
    private static final String REFUSED = "entity_refused";
    private static final String CONFINED = "participant_not_confined";
    private static final int MAX_REASON_CHARS = 800;

    public final ObjectTable table;
    public final DeviceEndpoints endpoints;

    private final FindingSet findings;
    private final Device device;
    private final DeviceEndpoints.Owner owner;
    private final Profiles profiles;
    private final ObjectQuota quota;
    private @Nullable ObjectTable previousObjects;
    private boolean confined;

    public DeviceObjects(
            Streams streams, Device device, DeviceEndpoints.Owner owner, AgentOptions options, DeviceNames names) {
        this.device = device;
        this.owner = owner;
        findings = new FindingSet(streams.context.link().health());
        profiles = options.profiles();
        quota = new ObjectQuota(streams.context.link().buffers());
        table = new ObjectTable(options, quota);
        endpoints = new DeviceEndpoints(streams, device, table, names, owner);
    }

    public void restore(Map<Integer, ObjectTable.Entry> objects, List<ReadData> reads) {
        takeOver(objects);
        endpoints.restore(reads);
    }

    private void takeOver(Map<Integer, ObjectTable.Entry> objects) {
        try {
            table.restore(objects);
        } catch (CreateRefusedException refusal) {
            findings.raise(
                    REFUSED,
                    owner.name(),
                    "device " + owner.name() + " has lost some of its earlier objects: " + refusal.getMessage(),
                    "give the gateway more memory, and restart the device");
        }
        onParticipants();
    }

    /** What a later session of this device may inherit; null for nothing. */
    public @Nullable ObjectTable reusableObjects() {
        return table.entries().isEmpty() ? previousObjects : table;
    }

    public void offerPreviousObjects(@Nullable ObjectTable earlier) {
        previousObjects =
                earlier != null && quota.holdPreviousObjects(earlier.entries().size()) ? earlier : null;
    }

    /**
     * Call it before each request. A device that begins with a participant starts afresh. One that goes straight to an
     * object counts on those of its last session, and gets them, though not their reads.
     */
    public void beforeRequest(int submessage, int object) {
        ObjectTable earlier = previousObjects;
        if (earlier == null || (submessage != Xrce.CREATE && earlier.get(object) == null)) {
            return;
        }
        previousObjects = null;
        quota.releasePreviousObjects();
        if (submessage != Xrce.CREATE || Xrce.kindOf(object) != Xrce.PARTICIPANT) {
            owner.onChange().run();
            takeOver(earlier.entries());
            table.entries().keySet().forEach(each -> endpoints.start(each, DeviceEndpoints.Start.FRESH));
        }
    }

    /** Returns the status for the device. */
    public int create(int object, int flags, CdrReader in) {
        try {
            int status = table.create(object, flags, CreateRequest.read(Xrce.kindOf(object), in, profiles));
            if (status == Xrce.OK) {
                onChange(object);
                endpoints.start(object, DeviceEndpoints.Start.FRESH);
                log("has created", object);
            }
            return status;
        } catch (CreateRefusedException refusal) {
            if ((flags & Xrce.REPLACE) != 0) {
                // The device takes the id for the new object, so nothing may go on under its old meaning.
                delete(object);
            }
            String reason = String.valueOf(refusal.getMessage());
            reason = Words.printable(reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS)));
            findings.raise(
                    REFUSED,
                    owner.name(),
                    "device %s could not create its object %04x: %s".formatted(owner.name(), object, reason),
                    refusal.status == Xrce.RESOURCES
                            ? "create fewer objects"
                            : "correct the firmware's description, or the link's refs file");
            return refusal.status;
        }
    }

    public int delete(int object) {
        log("deletes", object);
        if (!table.remove(object)) {
            return Xrce.UNKNOWN_REFERENCE;
        }
        onChange(object);
        return Xrce.OK;
    }

    public int read(ReadData request) {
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

    public boolean takesWrites(int request) {
        int kind = Xrce.kindOf(request);
        return (kind == Xrce.WRITER || kind >= Xrce.REQUESTER) && table.get(Xrce.objectOf(request)) != null;
    }

    /** Call it now and then, since routes and ranges change. */
    public void reviewConfinement() {
        if (confined && device.reachesOtherHosts()) {
            findings.raise(
                    CONFINED,
                    owner.name(),
                    "device " + owner.name() + " asks that its DDS traffic keep to certain interfaces (as PX4 does with"
                            + " UXRCE_DDS_PTCFG 1), but it is routed to a link that may go beyond this host",
                    "to keep it on this host, route it only to dds links whose range is host or localhost");
        } else if (findings.size() > 0) {
            findings.clear(CONFINED, owner.name());
        }
    }

    @Override
    public void close() {
        endpoints.close();
        quota.close();
        findings.close();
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
        owner.onChange().run();
        endpoints.stop(object);
        if (Xrce.kindOf(object) == Xrce.PARTICIPANT) {
            onParticipants();
        }
    }

    private void onParticipants() {
        confined = table.participants().stream().anyMatch(Entity.Participant::confined);
        reviewConfinement();
    }
}
