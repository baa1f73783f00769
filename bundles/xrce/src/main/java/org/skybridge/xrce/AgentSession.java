package org.skybridge.xrce;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.route.Device;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One device's session with the agent. */
final class AgentSession {
    private static final Logger LOG = LoggerFactory.getLogger(AgentSession.class);
    private static final String SLOW_SYNC = "slow_time_sync";

    final String name;
    final Hello hello;
    final Peer peer;
    final Device device;
    final Streams streams;
    final DeviceObjects objects;
    final DeviceClock clock = new DeviceClock();
    final long openedNs;

    private final AgentEngine agent;
    private final LinkContext link;
    private final Channel channel;
    private final Liveness liveness;
    private final CdrWriter result = new CdrWriter(2);
    private boolean spoken;
    private boolean wireLost;
    private boolean hadWriter;
    private boolean slowSync;

    AgentSession(AgentEngine agent, Channel channel, Hello hello, String name, AgentOptions options) {
        this.agent = agent;
        this.channel = channel;
        this.hello = hello;
        this.name = name;
        link = channel.link();
        peer = channel.peer();
        openedNs = link.nowNs();
        device = link.exchange().openDevice(name, Integer.toUnsignedLong(hello.key()));
        device.heard(openedNs);
        streams = new Streams(channel, this::onSubmessage);
        objects = new DeviceObjects(streams, device, name, options, this::beforeWriter);
        liveness = new Liveness(channel, options.sessionTimeoutNs(), hello.livelinessNs(), () -> agent.onDead(this));
    }

    void onFrame(Header header, ByteBuffer frame, long receivedNs) {
        if (!isWorking()) {
            agent.strangers.forget(peer.address());
        }
        spoken = true;
        wireLost = false;
        liveness.heard(link.nowNs());
        device.heard(link.nowNs());
        streams.receive(header, frame, receivedNs);
    }

    /** Whether the device has ever used the session. */
    boolean hasSpoken() {
        return spoken;
    }

    boolean isWorking() {
        return spoken && !wireLost && !liveness.ignoresProbes();
    }

    long heardNs() {
        return liveness.heardNs();
    }

    void onWireLost() {
        wireLost = true;
    }

    boolean isWireLost() {
        return wireLost;
    }

    SessionInfo info() {
        List<Entity.Participant> participants = objects.table.participants();
        Map<String, String> details = new LinkedHashMap<>();
        details.put("key", "0x%08x".formatted(hello.key()));
        details.put("session", "0x%02x".formatted(hello.session()));
        details.put("mtu", String.valueOf(hello.mtu()));
        details.put(
                "services", String.valueOf(objects.table.count(Xrce.REQUESTER) + objects.table.count(Xrce.REPLIER)));
        details.put("wire", wireLost ? "lost" : "up");
        return new SessionInfo(
                link.name(),
                name,
                participants.isEmpty() ? "" : participants.get(0).name(),
                peer.address(),
                link.nowNs() - openedNs,
                link.nowNs() - heardNs(),
                objects.table.count(Xrce.WRITER),
                objects.table.count(Xrce.READER),
                details);
    }

    void close() {
        streams.close();
        liveness.close();
        objects.close();
        device.close();
        link.health().clear(SLOW_SYNC, name);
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
                    channel.control().timestampReply(link.wallNs(link.nowNs()), deviceNs);
                    clock.onTimestamp(deviceNs, link.nowNs());
                    reportSync();
                }
            }
            case Xrce.RESET -> streams.reset();
            // Answers to a probe. eProsima's has no submessage header, and so reads as an empty CREATE_CLIENT.
            case Xrce.INFO, Xrce.CREATE_CLIENT -> {}
            default -> channel.drops().unsupported.increment();
        }
        return in.ok();
    }

    private boolean onRequest(int stream, Submessage submessage, int request, long receivedNs) {
        CdrReader in = submessage.payload;
        int object = Xrce.objectOf(request);
        switch (submessage.id) {
            case Xrce.WRITE_DATA -> {
                if ((submessage.flags & Xrce.DATA_FORMAT) == 0) {
                    objects.write(request, in, receivedNs);
                } else {
                    channel.drops().unsupported.increment();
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
                    channel.control().status(request, Xrce.OK);
                    agent.end(this, "closed by the device");
                } else {
                    reply(stream, request, objects.delete(object));
                }
            }
            case Xrce.READ_DATA -> {
                ReadRequest read = ReadRequest.read(request, in);
                int status = in.ok() ? objects.read(read) : Xrce.INVALID_DATA;
                if (status != Xrce.OK) {
                    reply(stream, request, status);
                }
            }
            default -> channel.control().pong(request, true);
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
        Device earlier = agent.departures.claim(this, link.nowNs());
        if (earlier != null) {
            LOG.info("{}: device {} is back without a reboot", link.name(), name);
            device.continues(earlier);
        }
    }

    private void reportSync() {
        if (slowSync == clock.isStuckSyncing()) {
            return;
        }
        slowSync = !slowSync;
        if (slowSync) {
            link.health()
                    .raise(
                            SLOW_SYNC,
                            name,
                            "the time sync of device " + name
                                    + " does not end; PX4 counts only answers that are back within 10 ms",
                            "use 115200 baud or more, shorten a USB adapter's latency timer, or set UXRCE_DDS_SYNCT to 0");
        } else {
            link.health().clear(SLOW_SYNC, name);
        }
    }
}
