package org.skybridge.zenoh;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Medium;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.Open;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.WireWriter;

/** One Zenoh session, in either role: its handshake, its lease and its transport messages. */
final class Session {
    static final long LEASE_MS = 10_000;

    /** On a serial line zenoh-pico's timers stall while it reads, and its signs of life come late. */
    private static final int SERIAL_LEASES = 3;

    private static final long HANDSHAKE_NS = TimeUnit.SECONDS.toNanos(10);
    private static final long SHORTEST_KEEP_ALIVE_NS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final int SMALLEST_BATCH_BYTES = 64;
    private static final int SERIAL_BATCH_BYTES = 1500;
    private static final int HANDSHAKE_BYTES = 64;
    /** The session remembers its own handshake, so the cookie has nothing to carry. */
    private static final byte[] COOKIE = {0};

    final Peer peer;

    private final ZenohEngine engine;
    private final Node node;
    private final boolean dials;
    private final Task timer;
    private final long startedNs;
    private Init agreed;
    private @Nullable Init remote;
    private @Nullable Face face;
    private @Nullable Inbox inbox;
    private long heardNs;
    private long leaseNs = HANDSHAKE_NS;
    private long keepAliveNs;
    private long keepAliveDueNs = Long.MAX_VALUE;
    private boolean closed;

    Session(ZenohEngine engine, Peer peer, boolean dials) {
        this.engine = engine;
        this.node = engine.node;
        this.peer = peer;
        this.dials = dials;
        this.startedNs = node.link().nowNs();
        this.heardNs = startedNs;
        this.agreed = Init.offer(
                dials ? Init.Mode.CLIENT : Init.Mode.ROUTER,
                node.zid(),
                peer.medium() == Medium.SERIAL ? SERIAL_BATCH_BYTES : Framing.MAX_FRAME);
        this.timer = node.link().task("zenoh lease", this::onTimer);
        timer.at(startedNs + leaseNs);
        peer.session(this);
        if (dials) {
            send(agreed.write(scratch(0), null));
        }
    }

    /** Its side of the routing; null until the session is open. */
    @Nullable
    Face face() {
        return face;
    }

    long heardNs() {
        return heardNs;
    }

    /** For people: its identity, once it has given one, and its address. */
    String name() {
        return remote == null ? peer.address() : remote.zid() + " at " + peer.address();
    }

    void onBatch(WireReader in, long receivedNs) {
        heardNs = node.link().nowNs();
        if (face != null) {
            face.heardNs = heardNs;
        }
        try {
            while (in.remaining() > 0 && !closed) {
                onMessage(in.u8(), in, receivedNs);
            }
        } catch (MalformedException e) {
            if (e.isPastLimit()) {
                fail(Wire.INVALID, Quota.LIMIT, String.valueOf(e.getMessage()), "Declare fewer or shorter keys.");
                return;
            }
            node.drops().malformed.increment();
            fail(
                    Wire.INVALID,
                    "malformed_message",
                    String.valueOf(e.getMessage()),
                    "Check that it speaks Zenoh 1.x, and that the line loses no frames.");
        }
    }

    private void onMessage(int header, WireReader in, long receivedNs) throws MalformedException {
        switch (header & Wire.ID) {
            case Wire.FRAME, Wire.FRAGMENT -> onData(header, in, receivedNs);
            case Wire.KEEP_ALIVE -> in.skipExtensions(header);
            case Wire.TRANSPORT_OAM -> in.skipOam(header);
            case Wire.INIT -> onInit(header, in);
            case Wire.OPEN -> onOpen(header, in);
            case Wire.CLOSE -> {
                end("it closed the session (" + Wire.closeReason(in.u8()) + ")", false);
                engine.hangUp(peer);
            }
            default -> throw MalformedException.unknown("transport message", header & Wire.ID);
        }
    }

    private void onData(int header, WireReader in, long receivedNs) throws MalformedException {
        boolean mayRepeat = peer.medium() == Medium.DATAGRAM;
        if (inbox == null || face == null) {
            // Without a connection, these may be left over from the session before.
            if (peer.medium() == Medium.STREAM) {
                throw new MalformedException("data came before the session was open");
            }
            node.drops().noSession.increment();
            in.skip(in.remaining());
        } else if ((header & Wire.ID) == Wire.FRAGMENT) {
            inbox.onFragment(header, in, mayRepeat, engine.dispatcher, face, receivedNs);
        } else if (inbox.onFrame(header, in, mayRepeat)) {
            engine.dispatcher.dispatch(face, in, Wire.has(header, Wire.RELIABLE), receivedNs);
        } else {
            in.skip(in.remaining());
        }
    }

    private void onInit(int header, WireReader in) throws MalformedException {
        List<byte[]> cookie = new ArrayList<>();
        Init init = Init.read(header, in, cookie::add);
        if (Wire.has(header, Wire.ACK) != dials || remote != null) {
            outOfTurn("Init");
            return;
        }
        remote = init;
        agreed = agreed.agreedWith(init);
        if (init.version() != Wire.VERSION) {
            fail(
                    Wire.UNSUPPORTED,
                    "unsupported_peer",
                    "it speaks protocol version " + init.version(),
                    "Use Zenoh 1.x.");
        } else if (!dials && init.mode() == Init.Mode.ROUTER) {
            fail(Wire.UNSUPPORTED, "unsupported_peer", "it is a router", "Join a router with a zenoh-client link.");
        } else if (agreed.batchBytes() < SMALLEST_BATCH_BYTES) {
            throw new MalformedException("a batch of " + agreed.batchBytes() + " bytes is too small");
        } else if (dials) {
            send(ownOpen().write(scratch(cookie.get(0).length), cookie.get(0)));
        } else {
            send(agreed.write(scratch(0), COOKIE));
        }
    }

    private void onOpen(int header, WireReader in) throws MalformedException {
        Open open = Open.read(header, in);
        Init init = remote;
        if (Wire.has(header, Wire.ACK) != dials || init == null || face != null) {
            outOfTurn("Open");
            return;
        }
        Quota quota = new Quota(node, name(), init.mode() == Init.Mode.ROUTER);
        ByteBuffer batch = quota.memory.take(Batcher.bufferBytes(agreed));
        if (batch == null) {
            node.drops().noMemory.increment();
            fail(Wire.MAX_SESSIONS, "no_memory", "the buffer budget is spent", "See sky:loop for the budget.");
            return;
        }
        Open own = ownOpen();
        if (!dials) {
            send(own.write(scratch(0), null));
        }
        long announcedNs = TimeUnit.MILLISECONDS.toNanos(open.leaseMs());
        long configuredNs = node.options().leaseNs();
        leaseNs = configuredNs > 0 ? configuredNs : announcedNs * (peer.medium() == Medium.SERIAL ? SERIAL_LEASES : 1);
        // zenoh-pico holds the other side to the shorter of the two leases.
        keepAliveNs =
                Math.max(Math.min(announcedNs, TimeUnit.MILLISECONDS.toNanos(LEASE_MS)) / 4, SHORTEST_KEEP_ALIVE_NS);
        keepAliveDueNs = heardNs + keepAliveNs;
        timer.at(keepAliveDueNs);
        Outbox outbox = new Outbox(
                node,
                peer,
                quota.memory,
                batch,
                agreed,
                (int) own.firstSequence(),
                Face.isEmbedded(init),
                this::onStuck);
        face = new Face(node, peer, init, agreed, outbox, quota);
        inbox = new Inbox(node, quota.memory, agreed, open.firstSequence(), face.embedded);
        engine.onOpen(this, face);
    }

    /** A datagram may come twice. */
    private void outOfTurn(String message) throws MalformedException {
        if (peer.medium() != Medium.DATAGRAM) {
            throw new MalformedException("an " + message + " came out of turn");
        }
        node.drops().repeatedFrame.increment();
    }

    private Open ownOpen() {
        return new Open(LEASE_MS, Objects.hash(node.zid(), startedNs) & agreed.sequenceMask());
    }

    private void onStuck(String reason) {
        fail(
                Wire.UNRESPONSIVE,
                "stuck_subscriber",
                reason,
                "Check that it is running, and that its link is fast enough.");
    }

    private void onTimer() {
        long nowNs = node.link().nowNs();
        long endNs = (face == null ? startedNs : heardNs) + leaseNs;
        if (nowNs >= endNs) {
            close(Wire.EXPIRED, face == null ? "the handshake was not finished" : "its lease ran out");
            return;
        }
        if (face != null && inbox != null && nowNs >= keepAliveDueNs) {
            face.outbox.keepAlive();
            inbox.trim();
            keepAliveDueNs = nowNs + keepAliveNs;
        }
        timer.at(Math.min(endNs, keepAliveDueNs));
    }

    /** See {@link Engine#continues}. Zenoh's batches name no session, so their numbering is all there is to go by. */
    boolean isContinuedBy(WireReader in) {
        try {
            int header = in.u8();
            if (header == Wire.KEEP_ALIVE && in.remaining() > 0) {
                header = in.u8();
            }
            return inbox != null
                    && switch (header & Wire.ID) {
                        case Wire.KEEP_ALIVE -> true;
                        case Wire.FRAME, Wire.FRAGMENT -> inbox.expects(header, in);
                        default -> false;
                    };
        } catch (MalformedException e) {
            return false;
        }
    }

    private void fail(int reason, String code, String problem, String advice) {
        engine.report(
                code,
                remote == null ? peer.address() : remote.zid().text(),
                name() + " was dropped: " + problem,
                advice);
        close(reason, problem);
    }

    /** Ends the session and tells the peer, upon which zenoh-pico reconnects at once. */
    void close(int reason, String why) {
        if (!closed) {
            end(why, true);
            engine.dismiss(peer, reason);
        }
    }

    /** Ends the session without a word. */
    void end(String why, boolean flush) {
        if (closed) {
            return;
        }
        closed = true;
        timer.close();
        peer.session(null);
        if (face != null && inbox != null) {
            face.outbox.close(flush);
            inbox.close();
        }
        engine.onClosed(this, why);
        if (face != null) {
            face.quota.close();
        }
    }

    SessionInfo info(Face open) {
        long nowNs = node.link().nowNs();
        Map<String, String> details = new TreeMap<>(Map.of(
                "mode", open.remote.mode().name().toLowerCase(Locale.ROOT),
                "batch_bytes", String.valueOf(agreed.batchBytes()),
                "lease_ms", String.valueOf(TimeUnit.NANOSECONDS.toMillis(leaseNs)),
                "queryables", String.valueOf(open.count(Kind.QUERYABLE)),
                "tokens", String.valueOf(open.count(Kind.TOKEN)),
                "queued", String.valueOf(open.outbox.queued())));
        return new SessionInfo(
                node.link().name(),
                open.id,
                open.nodeName(),
                peer.address(),
                nowNs - startedNs,
                nowNs - heardNs,
                open.publishers(),
                open.count(Kind.SUBSCRIBER),
                details);
    }

    private static WireWriter scratch(int extraBytes) {
        return new WireWriter(new byte[HANDSHAKE_BYTES + extraBytes]);
    }

    private void send(WireWriter message) {
        peer.send(ByteBuffer.wrap(message.toBytes()));
    }
}
