package org.skybridge.zenoh.session;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Medium;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.Open;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;

/** One Zenoh session, in either role: its handshake, its lease and its transport messages. */
public final class ZenohSession {
    static final long LEASE_MS = 10_000;

    /** The lease is this many times longer on a serial line, where zenoh-pico's timers stall while it reads. */
    private static final int SERIAL_LEASES = 3;

    /** rmw_zenoh's. A node that announces so long a lease is answered with one as long. */
    private static final long LONGEST_LEASE_MS = 60_000;

    /** How long a peer may take nothing. Zenoh's Rust core may do so for as long as its lease, if that is more. */
    private static final long STUCK_NS = TimeUnit.SECONDS.toNanos(10);

    private static final long HANDSHAKE_NS = TimeUnit.SECONDS.toNanos(10);
    private static final long SHORTEST_KEEP_ALIVE_NS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final int SMALLEST_BATCH_BYTES = 64;
    private static final int SERIAL_BATCH_BYTES = 1500;
    private static final int HANDSHAKE_BYTES = 64;
    /** The session remembers its own handshake, so the cookie has nothing to carry. */
    private static final byte[] COOKIE = {0};

    /** What a session has once its handshake is complete. */
    private record Established(
            SessionSender sender, SessionReceiver receiver, SessionQuota quota, MessageHandler handler) {}

    public final Peer peer;
    private final SessionListener listener;
    private final ZenohContext context;
    private final boolean dials;
    private final Task timer;
    private final long startedNs;
    private Init agreed;
    private @Nullable Init remote;
    private @Nullable Established established;
    private long heardNs;
    private long leaseNs = HANDSHAKE_NS;
    private long keepAliveNs;
    private long keepAliveDueNs = Long.MAX_VALUE;
    private int pauses;
    private boolean closed;

    /** @param dials whether this side sends the first Init, as a client does */
    public ZenohSession(ZenohContext context, SessionListener listener, Peer peer, boolean dials) {
        this.context = context;
        this.listener = listener;
        this.peer = peer;
        this.dials = dials;
        this.startedNs = context.link().nowNs();
        this.heardNs = startedNs;
        this.agreed = Init.offer(
                dials ? Init.Mode.CLIENT : Init.Mode.ROUTER,
                context.zid(),
                peer.medium() == Medium.SERIAL ? SERIAL_BATCH_BYTES : Framing.MAX_FRAME);
        this.timer = context.link().task("zenoh lease", this::onTimer);
        timer.at(startedNs + leaseNs);
        peer.session(this);
        if (dials) {
            send(agreed.write(scratch(0), null));
        }
    }

    public long startedNs() {
        return startedNs;
    }

    public long heardNs() {
        return heardNs;
    }

    /** What the peer said of itself, once the session is open. */
    public Init remote() {
        return Objects.requireNonNull(remote);
    }

    /** The sizes that both sides use. */
    public Init agreed() {
        return agreed;
    }

    /** Names the session for people, by its identity, once it has given one, and its address. */
    public String name() {
        return remote == null ? peer.address() : remote.zid() + " at " + peer.address();
    }

    public void onBatch(WireReader in, long receivedNs) {
        heardNs = context.link().nowNs();
        if (established != null) {
            established.handler().onHeard(heardNs);
        }
        try {
            while (in.remaining() > 0 && !closed) {
                onMessage(in.u8(), in, receivedNs);
            }
        } catch (MalformedException e) {
            context.drops().malformed.add(e.isPastLimit() ? 0 : 1);
            fail(e.isPastLimit() ? SessionFault.PAST_LIMIT : SessionFault.MALFORMED, String.valueOf(e.getMessage()));
        }
    }

    private void onMessage(int header, WireReader in, long receivedNs) throws MalformedException {
        switch (header & Zenoh.ID) {
            case Zenoh.FRAME, Zenoh.FRAGMENT -> onData(header, in, receivedNs);
            case Zenoh.KEEP_ALIVE -> in.skipExtensions(header);
            case Zenoh.TRANSPORT_OAM -> in.skipOam(header);
            case Zenoh.INIT -> onInit(header, in);
            case Zenoh.OPEN -> onOpen(header, in);
            case Zenoh.CLOSE -> {
                end("it closed the session (" + Zenoh.closeReason(in.u8()) + ")", false);
                listener.hangUp(peer);
            }
            default -> throw MalformedException.unknown("transport message", header & Zenoh.ID);
        }
    }

    private void onData(int header, WireReader in, long receivedNs) throws MalformedException {
        boolean mayRepeat = peer.medium() == Medium.DATAGRAM;
        if (established == null) {
            // Without a connection, these may be left over from the session before.
            if (peer.medium() == Medium.STREAM) {
                throw new MalformedException("data came before the session was open");
            }
            context.drops().noSession.increment();
            in.skip(in.remaining());
        } else if ((header & Zenoh.ID) == Zenoh.FRAGMENT) {
            established.receiver().onFragment(header, in, mayRepeat, established.handler(), receivedNs);
        } else if (established.receiver().onFrame(header, in, mayRepeat)) {
            established.handler().onMessages(in, Zenoh.has(header, Zenoh.RELIABLE), receivedNs);
        } else {
            in.skip(in.remaining());
        }
    }

    private void onInit(int header, WireReader in) throws MalformedException {
        List<byte[]> cookie = new ArrayList<>();
        Init init = Init.read(header, in, cookie::add);
        if (Zenoh.has(header, Zenoh.ACK) != dials || remote != null) {
            outOfTurn("Init");
            return;
        }
        remote = init;
        agreed = agreed.agreedWith(init);
        if (init.version() != Zenoh.VERSION) {
            fail(SessionFault.UNSUPPORTED, "it speaks protocol version " + init.version());
        } else if (agreed.batchBytes() < SMALLEST_BATCH_BYTES) {
            throw new MalformedException("a batch of " + agreed.batchBytes() + " bytes is too small");
        } else if (dials) {
            send(ownOpen(0).write(scratch(cookie.get(0).length), cookie.get(0)));
        } else {
            send(agreed.write(scratch(0), COOKIE));
        }
    }

    private void onOpen(int header, WireReader in) throws MalformedException {
        Open open = Open.read(header, in);
        Init init = remote;
        if (Zenoh.has(header, Zenoh.ACK) != dials || init == null || established != null) {
            outOfTurn("Open");
            return;
        }
        SessionQuota quota = new SessionQuota(context, name(), init.mode() == Init.Mode.ROUTER);
        ByteBuffer batch = quota.memory.take(Batcher.bufferBytes(agreed));
        if (batch == null) {
            context.drops().noMemory.increment();
            fail(SessionFault.NO_MEMORY, "the buffer budget is spent");
            return;
        }
        // zenoh-pico notices a dead gateway by the lease alone, so it is not given a long one.
        Open own = ownOpen(dials || init.isPico() ? 0 : open.leaseMs());
        if (!dials) {
            send(own.write(scratch(0), null));
        }
        long announcedNs = TimeUnit.MILLISECONDS.toNanos(open.leaseMs());
        long configuredNs = context.options().leaseNs();
        leaseNs = configuredNs > 0 ? configuredNs : announcedNs * (peer.medium() == Medium.SERIAL ? SERIAL_LEASES : 1);
        // zenoh-pico holds the other side to the shorter of the two leases.
        long shortestMs = Math.min(Math.min(open.leaseMs(), own.leaseMs()), LEASE_MS);
        keepAliveNs = Math.max(TimeUnit.MILLISECONDS.toNanos(shortestMs) / 4, SHORTEST_KEEP_ALIVE_NS);
        long stuckNs = init.isPico() ? STUCK_NS : Math.max(STUCK_NS, leaseNs);
        peer.allowStall(init.isPico() ? 0 : stuckNs);
        keepAliveDueNs = heardNs + keepAliveNs;
        timer.at(keepAliveDueNs);
        SessionSender sender = new SessionSender(context, this, quota.memory, batch, stuckNs);
        SessionReceiver receiver =
                new SessionReceiver(context, quota.memory, agreed, open.firstSequence(), init.isPico());
        established = new Established(sender, receiver, quota, listener.onOpen(this, sender, quota));
    }

    /** Counts a handshake message that UDP has delivered twice. On any other medium such a message is a fault. */
    private void outOfTurn(String message) throws MalformedException {
        if (peer.medium() != Medium.DATAGRAM) {
            throw new MalformedException("an " + message + " came out of turn");
        }
        context.drops().repeatedFrame.increment();
    }

    /** Leaves the peer's input unread until as many calls with false have followed. Its lease waits meanwhile. */
    public void pause(boolean pause) {
        pauses += pause ? 1 : -1;
        if (!closed) {
            heardNs = context.link().nowNs();
            peer.pauseInput(pauses > 0);
        }
    }

    private Open ownOpen(long peersLeaseMs) {
        long configuredMs = TimeUnit.NANOSECONDS.toMillis(context.options().leaseNs());
        long usualMs = Math.max(LEASE_MS, Math.min(peersLeaseMs, LONGEST_LEASE_MS));
        return new Open(configuredMs > 0 ? configuredMs : usualMs, firstSequence());
    }

    int firstSequence() {
        return Objects.hash(context.zid(), startedNs) & agreed.sequenceMask();
    }

    private void onTimer() {
        long nowNs = context.link().nowNs();
        long endNs = (established == null ? startedNs : pauses > 0 ? nowNs : heardNs) + leaseNs;
        if (nowNs >= endNs) {
            close(Zenoh.EXPIRED, established == null ? "the handshake was not finished" : "its lease ran out");
            return;
        }
        if (established != null && nowNs >= keepAliveDueNs) {
            established.sender().keepAlive();
            established.receiver().trim();
            keepAliveDueNs = nowNs + keepAliveNs;
        }
        timer.at(Math.min(endNs, keepAliveDueNs));
    }

    /** See {@link Engine#continues}. Zenoh's batches name no session, so their numbering is all there is to go by. */
    public boolean isContinuedBy(WireReader in) {
        try {
            int header = in.u8();
            if (header == Zenoh.KEEP_ALIVE && in.remaining() > 0) {
                header = in.u8();
            }
            int id = header & Zenoh.ID;
            boolean isNumbered = id == Zenoh.FRAME || id == Zenoh.FRAGMENT;
            return established != null
                    && (isNumbered ? established.receiver().expects(header, in) : id == Zenoh.KEEP_ALIVE);
        } catch (MalformedException e) {
            return false;
        }
    }

    void fail(SessionFault fault, String problem) {
        String subject = remote == null ? peer.address() : remote.zid().text();
        context.sessionFaults().raise(fault.code(), subject, name() + " was dropped: " + problem, fault.advice());
        close(fault.reason(), problem);
    }

    /** Ends the session and tells the peer, upon which zenoh-pico reconnects at once. */
    public void close(int reason, String why) {
        if (!closed) {
            end(why, true);
            sendClose(peer, reason);
            listener.hangUp(peer);
        }
    }

    /** Sends a Close, which needs no session. Returns false if the peer cannot be reached. */
    public static boolean sendClose(Peer peer, int reason) {
        return peer.send(ByteBuffer.wrap(new byte[] {Zenoh.CLOSE | Zenoh.WHOLE_SESSION, (byte) reason}));
    }

    /** Ends the session, and sends no Close. */
    public void end(String why, boolean flush) {
        if (closed) {
            return;
        }
        closed = true;
        timer.close();
        peer.pauseInput(false);
        peer.session(null);
        if (established != null) {
            established.sender().close(flush);
        }
        listener.onClosed(this, why);
        if (established != null) {
            // This also gives back all of the session's buffers.
            established.quota().close();
        }
    }

    public long leaseNs() {
        return leaseNs;
    }

    private static WireWriter scratch(int extraBytes) {
        return new WireWriter(new byte[HANDSHAKE_BYTES + extraBytes]);
    }

    private void send(WireWriter message) {
        peer.send(ByteBuffer.wrap(message.toBytes()));
    }
}
