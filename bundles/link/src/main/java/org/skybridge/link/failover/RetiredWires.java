package org.skybridge.link.failover;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.peer.PeerTable;
import org.skybridge.link.wire.Wire;

/** The wires that others have replaced. Each is read until the link's devices have shown up on its successor. */
final class RetiredWires {
    private static final String UNFINISHED = "swap_unfinished";

    final List<Wire> wires = new ArrayList<>();

    private final LinkScope link;
    private final PeerTable peers;

    /** When a successor first carried a frame, or 0. */
    private long succeededNs;

    /** When the wires with one far end close, although no successor has carried a frame. */
    private long closesNs = Long.MAX_VALUE;

    RetiredWires(LinkScope link, PeerTable peers) {
        this.link = link;
        this.peers = peers;
    }

    void add(Wire wire) {
        if (!wire.retiring) {
            wire.retiring = true;
            wires.add(wire);
        }
        succeededNs = 0;
        closesNs = Long.MAX_VALUE;
    }

    /** Takes the wire at an address back into use, if there is one. */
    @Nullable
    Wire reinstate(LinkAddress address) {
        for (Wire wire : wires) {
            if (wire.address.equals(address)) {
                wires.remove(wire);
                wire.retiring = false;
                wire.findings.clear(UNFINISHED, address.uri().target());
                return wire;
            }
        }
        return null;
    }

    /** Where frames are forwarded, moves a wire's only peer to the successor, and reads that wire for a while longer. */
    void movePeerTo(Wire successor, long readForNs) {
        for (Wire old : List.copyOf(wires)) {
            if (peers.moveOnlyPeer(old, successor)) {
                closesNs = link.loop.nowNs() + readForNs;
            }
        }
    }

    void drainUntilSucceeded() {
        if (succeededNs == 0 && !wires.isEmpty()) {
            List.copyOf(wires).forEach(Wire::drain);
        }
    }

    void onSuccessorCarried() {
        if (succeededNs == 0) {
            succeededNs = link.loop.nowNs();
        }
    }

    /** Hands over each wire that is to close, and names those that a device keeps open. */
    void review(long nowNs, Consumer<Wire> close) {
        for (Wire old : List.copyOf(wires)) {
            if (isDone(old, nowNs)) {
                close.accept(old);
            } else if (succeededNs != 0 && nowNs - succeededNs > 2 * PeerTable.MOVE_NS) {
                // The subject leaves out the parameters, which may change while the wire stays.
                old.findings.raise(
                        UNFINISHED,
                        old.address.uri().target(),
                        old.address.uri() + " is still open, since a device has not moved from it",
                        "Point that device at the link's new address, or give it a link of its own.");
            }
        }
    }

    /** A wire goes when no session is left on it, or when those that are left are silent and others have moved on. */
    private boolean isDone(Wire old, long nowNs) {
        if (link.dials || (link.forwardsFrames && old.onlyPath != null)) {
            return succeededNs != 0 || nowNs >= closesNs;
        }
        // While the protocol is away, nobody knows which sessions there are.
        return peers.hasEngine() && !peers.isHeardOn(old, succeededNs == 0 ? 0 : nowNs - PeerTable.MOVE_NS);
    }
}
