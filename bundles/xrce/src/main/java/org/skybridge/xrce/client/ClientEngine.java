package org.skybridge.xrce.client;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.Task;
import org.skybridge.xrce.stream.StreamContext;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.stream.XrceDrops;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.ControlSender;
import org.skybridge.xrce.wire.Header;
import org.skybridge.xrce.wire.SessionParameters;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The client on one link: it finds the agent, opens a session, keeps it alive, and starts over when it is lost. */
final class ClientEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(ClientEngine.class);
    private static final String SILENT = "agent_silent";
    private static final String REFUSED = "session_refused";
    private static final long TICK_NS = Xrce.SECOND_NS;
    /** Ticks without an answer. Counting them, and not the time, keeps a stall of the gateway from ending the session. */
    private static final int MAX_UNANSWERED_TICKS = 4;

    private enum State {
        NO_WIRE,
        PINGING,
        OPENING,
        OPEN
    }

    private final LinkContext link;

    private final XrceDrops drops;
    private final RemoteObjects objects;
    private final Task ticker;
    private final Header header = new Header();
    private final Submessage first = new Submessage();
    private final long startedNs;
    private SessionParameters parameters;
    private State state = State.NO_WIRE;
    private @Nullable Peer peer;
    private @Nullable Streams streams;
    private int unanswered;
    private long openedNs;
    private long heardNs;
    private long roundTripNs = -1;
    private long offsetNs;

    ClientEngine(LinkContext link, ClientOptions options) {
        this.link = link;
        // So that an engine is unlikely to start with the id that the one before it had.
        parameters = options.parameters().withSession(link.nowNs() / Xrce.MILLISECOND_NS);
        drops = new XrceDrops(link.health());
        objects = new RemoteObjects(link, options, drops);
        ticker = link.task("xrce client", this::tick);
        startedNs = link.nowNs();
        link.exchange().serve(objects);
    }

    @Override
    public void onPeerUp(Peer peer) {
        endSession("the connection is new");
        this.peer = peer;
        peer.session(this);
        enter(State.PINGING);
    }

    @Override
    public void onPeerLost(Peer peer) {
        endSession("the connection ended");
        state = State.NO_WIRE;
        ticker.cancel();
    }

    @Override
    public void onFrame(Peer from, ByteBuffer frame, long receivedNs) {
        if (!header.read(frame) || !first.read(frame, header.body, frame.limit())) {
            drops.malformed.increment();
        } else if (streams != null && header.belongsTo(parameters)) {
            heardNs = link.nowNs();
            unanswered = 0;
            streams.receive(header, frame, receivedNs);
            objects.declare();
        } else if (state == State.PINGING && first.id == Xrce.INFO) {
            link.health().clear(SILENT, link.name());
            enter(State.OPENING);
        } else if (state == State.OPENING && first.id == Xrce.STATUS_AGENT && header.belongsTo(parameters)) {
            onStatusAgent(from, first.payload.u8());
        } else if (first.id != Xrce.INFO && first.id != Xrce.STATUS) {
            drops.unknownSession.increment();
        }
    }

    @Override
    public boolean continues(Peer peer, ByteBuffer frame, String address) {
        Header other = new Header();
        return state == State.OPEN
                && other.read(frame)
                && other.belongsTo(parameters)
                && frame.get(other.body) != Xrce.STATUS_AGENT;
    }

    @Override
    public List<SessionInfo> sessions() {
        if (streams == null) {
            return List.of();
        }
        Map<String, String> details = new LinkedHashMap<>();
        details.put("key", "0x%08x".formatted(parameters.key()));
        details.put("mtu", String.valueOf(parameters.mtu()));
        if (roundTripNs >= 0) {
            details.put("round_trip_us", String.valueOf(roundTripNs / 1000));
            details.put("clock_offset_us", String.valueOf(offsetNs / 1000));
        }
        return List.of(new SessionInfo(
                link.name(),
                HexFormat.of().toHexDigits(parameters.key()),
                "agent",
                streams.context.peer().address(),
                link.nowNs() - openedNs,
                link.nowNs() - heardNs,
                objects.countCreated(Xrce.WRITER),
                objects.countCreated(Xrce.READER),
                details));
    }

    @Override
    public void close() {
        if (streams != null) {
            streams.flush();
            streams.context.control().deleteSession();
        }
        endSession("the link is closing");
        state = State.NO_WIRE;
        ticker.close();
        if (peer != null) {
            peer.session(null);
        }
    }

    private void enter(State next) {
        state = next;
        unanswered = 0;
        tick();
    }

    private void tick() {
        ticker.at(link.nowNs() + TICK_NS);
        Peer agent = Objects.requireNonNull(peer);
        boolean givesUp = unanswered++ == MAX_UNANSWERED_TICKS;
        if (streams != null && !givesUp) {
            streams.context.control().ping();
            // Time since this link's start, by which an agent can tell a reconnection from a restart.
            streams.context.control().timestamp(link.nowNs() - startedNs);
            objects.retry();
        } else if (streams != null) {
            streams.context.control().deleteSession();
            startOver("the agent fell silent");
        } else if (state == State.OPENING && givesUp) {
            enter(State.PINGING);
        } else if (state == State.OPENING) {
            new ControlSender(agent, Xrce.NO_SESSION, 0).createClient(parameters);
        } else {
            new ControlSender(agent, Xrce.NO_SESSION, 0).ping();
            if (givesUp) {
                String advice = "start the agent, and check the address and any baud rate";
                link.health().raise(SILENT, link.name(), "no agent answers at " + agent.address(), advice);
            }
        }
    }

    private void onStatusAgent(Peer agent, int status) {
        if (!first.payload.ok()) {
            drops.malformed.increment();
            return;
        }
        if (status != Xrce.OK) {
            String problem = "the agent refuses the session with status 0x%02x".formatted(status);
            link.health().raise(REFUSED, link.name(), problem, "see the agent's log");
            return;
        }
        StreamContext context = StreamContext.open(link, agent, parameters, drops);
        if (context != null) {
            link.health().clear(REFUSED, link.name());
            LOG.info("{}: session opened with the agent at {}", link.name(), agent.address());
            Streams opened = new Streams(context, this::onSubmessage);
            streams = opened;
            openedNs = link.nowNs();
            heardNs = openedNs;
            objects.attach(opened);
            enter(State.OPEN);
        }
    }

    private boolean onSubmessage(int stream, Submessage submessage, long receivedNs) {
        CdrReader in = submessage.payload;
        switch (submessage.id) {
            case Xrce.DATA -> {
                int request = in.octets4();
                if ((submessage.flags & Xrce.DATA_FORMAT) != 0) {
                    drops.unsupported.increment();
                } else if (in.ok()) {
                    objects.onData(request, in, receivedNs);
                }
            }
            case Xrce.STATUS -> {
                int request = in.octets4();
                int status = in.u8();
                if (in.ok()) {
                    objects.onStatus(request, status);
                }
            }
            case Xrce.INFO -> {
                in.octets4();
                in.u8();
                if (!in.present() && in.ok()) {
                    startOver("the agent no longer knows it");
                }
            }
            case Xrce.TIMESTAMP_REPLY -> onTimestampReply(in);
            // A probe is met by the next ping, and a second STATUS_AGENT answers a repeated request.
            case Xrce.GET_INFO, Xrce.STATUS_AGENT -> {}
            default -> drops.unsupported.increment();
        }
        return in.ok();
    }

    private void onTimestampReply(CdrReader in) {
        long agentNs = in.timeNs() / 2 + in.timeNs() / 2;
        long sentNs = startedNs + in.timeNs();
        if (in.ok() && sentNs >= openedNs && sentNs <= link.nowNs()) {
            roundTripNs = link.nowNs() - sentNs;
            offsetNs = agentNs - link.wallNs(sentNs + roundTripNs / 2);
        }
    }

    private void startOver(String reason) {
        endSession(reason);
        enter(State.PINGING);
    }

    private void endSession(String reason) {
        if (streams != null) {
            streams.close();
            streams = null;
            roundTripNs = -1;
            // Numbers start again at 0, so only its id tells the next session from this one's late datagrams.
            parameters = parameters.withNextSession();
            objects.detach();
            LOG.info("{}: session ended: {}", link.name(), reason);
        }
    }
}
