package org.skybridge.xrce.agent;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.link.Store;
import org.skybridge.api.route.Device;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.support.HostFairness;
import org.skybridge.xrce.agent.objects.DeviceEndpoints;
import org.skybridge.xrce.agent.objects.DeviceObjects;
import org.skybridge.xrce.agent.options.AgentOptions;
import org.skybridge.xrce.agent.options.DeviceNames;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.stream.ReliableOutput;
import org.skybridge.xrce.stream.StreamContext;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.CdrWriter;
import org.skybridge.xrce.wire.CreateClient;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One device's session with the agent. */
final class AgentSession {
    private static final Logger LOG = LoggerFactory.getLogger(AgentSession.class);

    final String name;

    /** Where it was opened from. */
    final String address;

    /** What its entry in the link's list of devices gives it. */
    final String namespace;

    final CreateClient createClient;
    final Peer peer;
    final Device device;
    final Streams streams;
    final DeviceObjects objects;
    final DeviceClock clock;
    final long openedNs;
    final SessionSaver saver;
    final SessionIdentity identity;

    /** False for a saved session, until its device has been heard. */
    boolean confirmed = true;

    /** Whether the device has ever used the session. */
    boolean spoken;

    boolean wireLost;

    private final SessionTable sessions;
    private final FindingSet slowSync;
    private final LinkContext link;
    private final StreamContext context;
    private final SessionTimeout timeout;
    private final CdrWriter result = new CdrWriter(2);

    private @Nullable StreamOffset offset;

    private long acceptedNs;
    private boolean closed;
    private boolean hadWriter;

    AgentSession(
            SessionTable sessions, StreamContext context, Store.Slot slot, SessionRecord record, String namespace) {
        this.sessions = sessions;
        this.context = context;
        this.namespace = namespace;
        createClient = record.createClient();
        name = record.name();
        address = record.address();
        link = context.link();
        peer = context.peer();
        openedNs = link.nowNs();
        clock = new DeviceClock(link.store().uptimeNs(0));
        context.counters().keepIn(slot);
        saver = new SessionSaver(link, slot, this);
        identity = new SessionIdentity(this, context);
        device = link.exchange()
                .openDevice(name, Integer.toUnsignedLong(createClient.key()), HostFairness.host(address));
        device.heard(openedNs);
        if (!createClient.wantsOwnSamples()) {
            device.ignoreOwnOutput();
        }
        streams = new Streams(context, this::onSubmessage);
        AgentOptions options = sessions.options;
        slowSync = new FindingSet(link.health());
        var owner = new DeviceEndpoints.Owner(name, slot, saver::onChange, this::beforeWriter);
        objects = new DeviceObjects(streams, device, owner, options, new DeviceNames(namespace, options.remaps()));
        objects.restore(record.objects(), record.reads());
        timeout = new SessionTimeout(
                context, options.sessionTimeoutNs(), createClient.livelinessNs(), () -> sessions.onDead(this));
        device.probeWith(timeout::probe);
    }

    static @Nullable AgentSession of(Peer peer) {
        return peer.session() instanceof AgentSession session ? session : null;
    }

    /** Carries on from an engine in this process, whose peer is the same object. */
    void resumeAfterUpdate(Device earlier) {
        spoken = true;
        hadWriter = true;
        device.continues(earlier);
        objects.endpoints.resume(true);
    }

    /** Nothing is routed to or from the device until it has shown that it is still there. */
    void resumeAfterRestart(SessionSaver.LastState lastState) {
        spoken = true;
        confirmed = false;
        identity.challenge(lastState);
        // PX4 sends nothing for up to a second while it waits for the answer to a ping.
        context.control().infoUnasked();
        timeout.probe();
    }

    /** Answers the CREATE_CLIENT. */
    void acceptCreateClient() {
        acceptedNs = link.nowNs();
        context.control().statusAgent(Xrce.OK);
    }

    void onPortReopened() {
        saver.saveState();
        identity.challenge(SessionSaver.LastState.of(saver.slot, link));
        ReliableOutput.heartbeat(context, Xrce.RELIABLE);
    }

    /** Whether the device on the line is known to be this session's own. */
    boolean isProved() {
        return confirmed && identity.isProved();
    }

    /** Whether a CREATE_CLIENT like its own, received at this time, is most likely a copy that the network made. */
    boolean isNetworkCopy(long receivedNs) {
        return spoken && peer.medium() == Medium.DATAGRAM && receivedNs - acceptedNs < SessionIdentity.COPY_NS;
    }

    void onFrame(Header header, ByteBuffer frame, long receivedNs) {
        if (!isWorking()) {
            sessions.unknownSenders.forget(peer.address());
        }

        spoken = true;
        wireLost = false;
        saver.onHeard(receivedNs);
        timeout.heard(link.nowNs());
        device.heard(link.nowNs());
        if (!confirmed) {
            confirmed = true;
            LOG.info("{}: session {} carries on at {}", link.name(), name, peer.address());
            objects.endpoints.resume(false);
            // A device whose window filled up meanwhile waits until it is asked.
            streams.askForTails();
        }
        streams.receive(header, frame, receivedNs);
        if (streams.isBroken() && !closed) {
            sessions.end(this, "the device waits for part of a sample that was lost in the restart");
        }
        if (offset != null && isProved() && !closed) {
            offset.advance();
        }
    }

    /** Once a second. */
    void review() {
        saver.saveState();
        objects.reviewConfinement();
        if (offset == null
                && isProved()
                && !wireLost
                && peer.medium() == Medium.SERIAL
                && objects.table.count(Xrce.READER) + objects.table.count(Xrce.REPLIER) > 0) {
            offset = new StreamOffset(streams);
            offset.advance();
        }
        if (!confirmed && peer.room() > 0) {
            timeout.probe();
        }
    }

    SessionRecord record() {
        return new SessionRecord(name, address, createClient, objects.table.entries(), objects.endpoints.requests());
    }

    boolean isWorking() {
        return spoken && !wireLost && !timeout.ignoresProbes();
    }

    long heardNs() {
        return timeout.heardNs();
    }

    SessionInfo info() {
        List<Entity.Participant> participants = objects.table.participants();
        Map<String, String> details = new LinkedHashMap<>();
        details.put("key", "0x%08x".formatted(createClient.key()));
        details.put("session", "0x%02x".formatted(createClient.session()));
        details.put("mtu", String.valueOf(createClient.mtu()));
        details.put(
                "services", String.valueOf(objects.table.count(Xrce.REQUESTER) + objects.table.count(Xrce.REPLIER)));
        details.put("wire", wireLost ? "lost" : confirmed ? "up" : "resuming");
        return new SessionInfo(
                link.name(),
                name,
                participants.isEmpty() ? "" : participants.get(0).name(),
                wireLost ? peer.address() + " (lost)" : peer.address(),
                link.nowNs() - openedNs,
                link.nowNs() - heardNs(),
                objects.table.count(Xrce.WRITER),
                objects.table.count(Xrce.READER),
                details);
    }

    void close() {
        closed = true;

        streams.close();
        timeout.close();
        objects.close();
        device.close();

        slowSync.close();
    }

    private boolean onSubmessage(int stream, Submessage submessage, long receivedNs) {
        CdrReader in = submessage.payload;
        switch (submessage.id) {
            case Xrce.WRITE_DATA, Xrce.CREATE, Xrce.DELETE, Xrce.READ_DATA, Xrce.GET_INFO -> {
                int request = in.octets4();
                return in.ok() && onRequest(stream, submessage, request, receivedNs);
            }
            case Xrce.TIMESTAMP -> {
                long deviceNs = in.timeNs();
                if (in.ok()) {
                    onTimestamp(deviceNs);
                }
            }
            case Xrce.RESET -> streams.reset();
            // Answers to a probe. eProsima's has no submessage header, and so reads as an empty CREATE_CLIENT.
            case Xrce.INFO, Xrce.CREATE_CLIENT -> {}
            default -> context.drops().unsupported.increment();
        }
        return in.ok();
    }

    private void onTimestamp(long deviceNs) {
        long agentNs = sessions.clock.read();
        if (agentNs != AgentClock.UNKNOWN) {
            context.control().timestampReply(agentNs, deviceNs);
        }

        clock.onTimestamp(deviceNs, link.nowNs());
        saver.onTimestamp(deviceNs);
        reportSync();
    }

    private boolean onRequest(int stream, Submessage submessage, int request, long receivedNs) {
        CdrReader in = submessage.payload;
        int object = Xrce.objectOf(request);
        objects.beforeRequest(submessage.id, object);
        switch (submessage.id) {
            case Xrce.WRITE_DATA -> {
                if ((submessage.flags & Xrce.DATA_FORMAT) == 0) {
                    objects.endpoints.write(request, in, receivedNs);
                } else {
                    context.drops().unsupported.increment();
                }
            }
            case Xrce.CREATE -> {
                reply(stream, request, objects.create(object, submessage.flags, in));
                clock.endAttempt();
                reportSync();
            }
            case Xrce.DELETE -> {
                if (object == Xrce.CLIENT_OBJECT) {
                    streams.flush();
                    context.control().status(request, Xrce.OK);
                    sessions.end(this, "closed by the device");
                } else {
                    reply(stream, request, objects.delete(object));
                }
            }
            case Xrce.READ_DATA -> {
                ReadData read = ReadData.read(request, in);
                int status = in.ok() ? objects.read(read) : Xrce.INVALID_DATA;
                // The router may have refused it just now, which the next engine must know.
                saver.saveState();
                if (status != Xrce.OK) {
                    reply(stream, request, status);
                }
            }
            default -> context.control().info(request, true);
        }
        return in.ok();
    }

    /** Clients read an object's status only from a stream, and have only the first of each kind for certain. */
    private void reply(int askedOn, int request, int status) {
        int stream = askedOn == Xrce.NO_STREAM || Xrce.isReliable(askedOn) ? Xrce.RELIABLE : Xrce.BEST_EFFORT;
        streams.send(stream, Xrce.STATUS, 0, request, result.clear().u8(status).u8(0));
    }

    private void beforeWriter() {
        if (hadWriter) {
            return;
        }
        hadWriter = true;
        Device earlier = sessions.ended.takeEarlierSessionOf(this, link.nowNs());
        if (earlier != null) {
            LOG.info("{}: device {} is back without a reboot", link.name(), name);
            device.continues(earlier);
        }
    }

    private void reportSync() {
        if (clock.isStuckSyncing() && slowSync.size() == 0) {
            slowSync.raise(
                    "slow_time_sync",
                    name,
                    "the time sync of device " + name
                            + " does not end; PX4 counts only answers that are back within 10 ms",
                    "use 115200 baud or more, shorten a USB adapter's latency timer, or set UXRCE_DDS_SYNCT to 0");
        } else if (!clock.isStuckSyncing() && slowSync.size() > 0) {
            slowSync.close();
        }
    }
}
