package org.skybridge.dds.transport;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.dds.context.BatchedTask;
import org.skybridge.dds.context.DiscoveryQueue;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.Submessages;

/** Gathers what one turn has for one port of a remote participant into as few datagrams as fit the path. */
public final class Outbox extends BatchedTask.Item implements CacheChange.Destination, Handle {
    /** Fits Ethernet, and a WireGuard tunnel over it. */
    public static final int NETWORK_BYTES = 1392;

    static final int LOOPBACK_BYTES = 64_000;

    private static final int PREAMBLE_BYTES = Rtps.HEADER_BYTES + Submessages.INFO_DST_BYTES;
    private static final int FRAGMENT_HEAD_BYTES = Submessages.INFO_TS_BYTES + Submessages.DATA_FRAG_HEAD_BYTES;

    public final boolean onThisHost;
    public final Pacer pace;

    private final SharedResources shared;
    private final ParticipantSockets sockets;
    private final ConnectedSocket connected;
    private final Guid sender;
    private final Guid receiver;
    private final int limitBytes;
    private InetSocketAddress address;
    private @Nullable ByteBuffer gathered;
    private @Nullable DiscoveryQueue discoveryQueue;
    private @Nullable Outbox ahead;
    private boolean isQueued;
    private boolean closed;

    public Outbox(
            SharedResources shared,
            ParticipantSockets sockets,
            Guid sender,
            Guid receiver,
            InetSocketAddress address,
            boolean onThisHost) {
        this.shared = shared;
        this.sockets = sockets;
        this.connected = new ConnectedSocket(shared.link.datagrams());
        this.sender = sender;
        this.receiver = receiver;
        this.address = address;
        this.onThisHost = onThisHost;
        this.limitBytes = onThisHost ? LOOPBACK_BYTES : NETWORK_BYTES;
        this.pace = new Pacer(onThisHost);
    }

    /** Makes it send as a step of discovery, and not at the end of the turn. */
    public Outbox sendingFrom(DiscoveryQueue steps) {
        discoveryQueue = steps;
        return this;
    }

    /** Makes it flush the discovery outbox first, so that no sample leaves before its writer's announcement. */
    public Outbox sendingAfter(Outbox discovery) {
        ahead = discovery;
        return this;
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    public void moveTo(InetSocketAddress newAddress) {
        if (!newAddress.equals(address)) {
            connected.close();
        }
        address = newAddress;
    }

    private int fragmentBytes(CacheChange change) {
        return limitBytes - PREAMBLE_BYTES - FRAGMENT_HEAD_BYTES - change.identityBytes();
    }

    /** How many fragments a change is cut into; 0 if it goes whole. */
    private int fragments(CacheChange change) {
        boolean whole = PREAMBLE_BYTES + Submessages.dataBytes(change) <= limitBytes;
        return whole ? 0 : (change.payloadBytes() + fragmentBytes(change) - 1) / fragmentBytes(change);
    }

    /** A piece is a fragment, or all of a change that goes whole. */
    public int pieces(CacheChange change) {
        return Math.max(1, fragments(change));
    }

    public int pieceBytes(CacheChange change) {
        return Math.min(Submessages.dataBytes(change), fragmentBytes(change));
    }

    public void data(int reader, int writer, CacheChange change) {
        for (int i = 0, pieces = pieces(change); i < pieces; i++) {
            piece(reader, writer, change, i);
        }
    }

    public void piece(int reader, int writer, CacheChange change, int piece) {
        if (fragments(change) > 0) {
            fragment(reader, writer, change, piece);
            return;
        }
        ByteBuffer out = room(Submessages.dataBytes(change));
        if (out != null) {
            Submessages.data(out, reader, writer, change);
        }
    }

    private void fragment(int reader, int writer, CacheChange change, int fragment) {
        int bytes = Math.min(fragmentBytes(change), change.payloadBytes() - fragment * fragmentBytes(change));
        ByteBuffer out = room(FRAGMENT_HEAD_BYTES + change.identityBytes() + bytes);
        if (out != null) {
            Submessages.fragment(out, reader, writer, change, fragment, fragmentBytes(change));
        }
    }

    public void heartbeat(int reader, int writer, long first, long last, boolean asks) {
        ByteBuffer out = room(Submessages.HEARTBEAT_BYTES);
        if (out != null) {
            Submessages.heartbeat(out, reader, writer, first, last, shared.nextCount(), asks);
        }
    }

    public void gap(int reader, int writer, long from, long to) {
        ByteBuffer out = room(Submessages.GAP_BYTES);
        if (out != null) {
            Submessages.gap(out, reader, writer, from, to);
        }
    }

    public void ackNack(int reader, int writer, NumberSet missing, boolean asks) {
        ByteBuffer out = room(Submessages.MAX_REQUEST_BYTES);
        if (out != null) {
            Submessages.ackNack(out, reader, writer, missing, shared.nextCount(), asks);
        }
    }

    public void nackFrag(int reader, int writer, long sequence, NumberSet missing) {
        ByteBuffer out = room(Submessages.MAX_REQUEST_BYTES);
        if (out != null) {
            Submessages.nackFrag(out, reader, writer, sequence, missing, shared.nextCount());
        }
    }

    /** Sends a whole message of its own, ahead of what is gathered. */
    public void sendNow(ByteBuffer message) {
        sockets.send(message, address, onThisHost);
    }

    public void flush() {
        if (gathered != null && gathered.position() > PREAMBLE_BYTES) {
            if (ahead != null) {
                ahead.flush();
            }
            gathered.flip();
            if (!onThisHost || !connected.send(gathered, address)) {
                sendNow(gathered);
            }
            gathered.clear().position(PREAMBLE_BYTES);
        }
    }

    @Override
    protected long runIfDue(long nowNs) {
        isQueued = false;
        flush();
        pace.endTurn();
        return BatchedTask.NEVER;
    }

    /** Where to write so many bytes; null, and counted, if there is no memory for them. */
    private @Nullable ByteBuffer room(int bytes) {
        if (closed) {
            return null;
        }
        if (gathered != null && gathered.position() + bytes > limitBytes) {
            flush();
        }
        if (gathered == null || gathered.remaining() < bytes) {
            grow(bytes);
        }
        if (gathered == null || gathered.remaining() < bytes) {
            shared.drops.noMemory.increment();
            return null;
        }
        if (discoveryQueue == null) {
            shared.unsent.add(this);
        } else if (!isQueued) {
            isQueued = true;
            discoveryQueue.add(() -> runIfDue(shared.link.nowNs()));
        }
        return gathered;
    }

    private void grow(int bytes) {
        int needed = (gathered == null ? PREAMBLE_BYTES : gathered.position()) + bytes;
        ByteBuffer larger = shared.link.buffers().take(Math.min(limitBytes, Math.max(NETWORK_BYTES, 2 * needed)));
        if (larger == null) {
            flush();
            return;
        }
        if (gathered == null) {
            Submessages.header(larger, sender);
            Submessages.destination(larger, receiver);
        } else {
            larger.put(gathered.flip());
            shared.link.buffers().release(gathered);
        }
        gathered = larger;
    }

    @Override
    public void close() {
        closed = true;
        connected.close();
        if (gathered != null) {
            shared.link.buffers().release(gathered);
            gathered = null;
        }
    }
}
