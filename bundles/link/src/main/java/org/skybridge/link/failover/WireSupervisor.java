package org.skybridge.link.failover;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.core.LinkState;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.peer.PeerTable;
import org.skybridge.link.wire.PeerPath;
import org.skybridge.link.wire.Wire;
import org.skybridge.link.wire.WireListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a link's best address open: reconnects, fails over and returns, and retires a wire once its devices have left. */
public final class WireSupervisor implements PeerTable.OpenWires, WireListener {
    private static final Logger LOG = LoggerFactory.getLogger(WireSupervisor.class);

    /** PX4 speaks at least once a second, and gives up after three. */
    private static final long SILENT_NS = 1_500_000_000;

    /** Twice the longest that a server goes without a keep-alive or an answer to a ping. */
    private static final long UNANSWERED_NS = 5_000_000_000L;

    private static final String UNFINISHED = "swap_unfinished";
    private static final long ROUND_NS = 200_000_000;
    private static final long SETTLED_ROUND_NS = 1_000_000_000;

    /** A wire that is kept until the link's devices have shown up on its successor. */
    private static final class Retired {
        final Wire wire;
        long successorCarriedNs;

        /** When it closes although its successor has carried nothing. */
        long closesNs = Long.MAX_VALUE;

        Retired(Wire wire) {
            this.wire = wire;
        }
    }

    /** The peers that move between these wires. */
    public final PeerTable peers;

    private final LinkScope link;
    private final Counter faults;
    private final Task supervision;
    private final List<AddressSlot> slots = new ArrayList<>();
    private final List<Retired> retired = new ArrayList<>();

    /** The wire that carried the latest frame. */
    private @Nullable Wire current;

    public WireSupervisor(LinkScope link) {
        this.link = link;
        peers = new PeerTable(link, this);
        faults = link.health.drops("protocol_fault");
        supervision = link.loop.task(link.name() + " supervision", this::supervise);
    }

    /** The open wires, retired ones included. */
    @Override
    public List<Wire> open() {
        List<Wire> wires = new ArrayList<>();
        for (AddressSlot slot : slots) {
            if (slot.wire != null) {
                wires.add(slot.wire);
            }
        }
        retired.forEach(old -> wires.add(old.wire));
        return wires;
    }

    /**
     * Switches to other addresses, the best first. A wire on a port that stays is kept; the others are retired.
     *
     * @param first what came of opening the first address ahead of time
     */
    public void moveTo(List<LinkAddress> addresses, PreparedPort first) {
        List<Wire> before = open();

        slots.forEach(AddressSlot::close);
        slots.clear();
        for (LinkAddress address : addresses) {
            AddressSlot slot = new AddressSlot(link, this, address);
            slots.add(slot);
            PreparedPort prepared = slots.size() == 1 ? first : PreparedPort.NONE;
            for (Wire wire : List.copyOf(before)) {
                if (prepared.displaces(wire.address)) {
                    before.remove(wire);
                    wire.drain();
                    closeWire(wire, true);
                }
            }
            Wire kept = prepared.isNewWire() ? null : onPortOf(address, before);
            if (kept != null) {
                before.remove(kept);
                reinstate(slot, kept);
            }
            prepared.applyTo(slot);
        }
        before.forEach(this::retire);
        retired.forEach(old -> old.successorCarriedNs = 0);
        current = null;
        Wire best = slots.isEmpty() ? null : slots.get(0).wire;
        if (best != null) {
            peers.attachServer(best, true);
            // The far end goes on sending the old way until it learns of the new one: from a connection at once, but on
            // UDP only from the next frame, which may be a heartbeat. It may also serve only one connection at a time.
            long closesNs = link.loop.nowNs() + (best.address.medium() == Medium.DATAGRAM ? SILENT_NS : ROUND_NS);
            for (Retired old : List.copyOf(retired)) {
                if (peers.moveOnlyPeer(old.wire, best)) {
                    old.closesNs = closesNs;
                }
            }
        }
        supervise();
    }

    private static @Nullable Wire onPortOf(LinkAddress address, List<Wire> wires) {
        return wires.stream()
                .filter(wire -> wire.address.sharesPortWith(address))
                .findFirst()
                .orElse(null);
    }

    private void reinstate(AddressSlot slot, Wire wire) {
        removeRetired(wire);
        wire.retiring = false;
        slot.wire = wire;
    }

    private void removeRetired(Wire wire) {
        if (retired.removeIf(old -> old.wire == wire)) {
            link.health.clear(UNFINISHED, wire.address.uri().toString());
        }
    }

    private void retire(Wire wire) {
        if (!wire.retiring) {
            wire.retiring = true;
            retired.add(new Retired(wire));
        }
    }

    /** For each frame of a session. */
    @Override
    public void onCarried(Wire wire) {
        if (wire == current || wire.retiring || wire.isClosed()) {
            return;
        }
        wire.hasCarriedFrames = true;
        current = wire;
        boolean worse = false;
        for (AddressSlot slot : slots) {
            if (worse && slot.wire != null) {
                LOG.info("{}: back on {}", link.name(), wire.address.uri());
                retire(slot.wire);
                slot.wire = null;
            }
            worse |= slot.wire == wire;
        }
        for (Retired old : retired) {
            if (old.successorCarriedNs == 0) {
                old.successorCarriedNs = link.loop.nowNs();
            }
        }
        supervision.soon();
    }

    /** A fault in one frame costs that frame, and not the bytes or the sessions around it. */
    @Override
    public void onFrame(PeerPath path, ByteBuffer frame, int station, long receivedNs) {
        try {
            if (current == null && !retired.isEmpty() && !path.wire.retiring && link.forwardsFrames()) {
                // What was sent the old way comes first.
                List.copyOf(retired).forEach(old -> old.wire.drain());
            }
            peers.onFrame(path, frame, station, receivedNs);
        } catch (RuntimeException | LinkageError e) {
            faults.increment();
            if (Long.bitCount(faults.value()) == 1) {
                LOG.error("{}: fault {} in a frame from {}", link.name(), faults.value(), path.address(), e);
            }
        }
    }

    @Override
    public void onRestart(PeerPath path) {
        peers.onRestart(path);
    }

    @Override
    public void onHangUp(PeerPath path) {
        LinkServices.post(link.loop, link.name() + " restart", () -> peers.onRestart(path));
    }

    @Override
    public void onAccepted(PeerPath path) {
        peers.announce(path);
    }

    @Override
    public void onPathLost(PeerPath path) {
        peers.onPathLost(path, devicesMayMove());
    }

    @Override
    public boolean hasSessions() {
        return peers.hasSessions();
    }

    private boolean devicesMayMove() {
        return slots.size() > 1 || !retired.isEmpty();
    }

    @Override
    public void onLost(Wire wire, String reason) {
        if (wire.isClosed()) {
            return;
        }
        closeWire(wire, devicesMayMove());
        for (AddressSlot slot : slots) {
            if (slot.wire == wire) {
                slot.lost(wire, reason);
            } else if (slot.retryAtNs == Long.MAX_VALUE) {
                slot.retryAtNs = link.loop.nowNs() + ROUND_NS;
            }
        }
        supervision.soon();
    }

    /** Datagrams have no connection to lose, so only a refusal or silence tells a dialling link to try its next address. */
    @Override
    public void onUnreachable(Wire wire) {
        if (link.dials() && slots.size() > 1 && !wire.retiring) {
            List<AddressSlot> own =
                    slots.stream().filter(slot -> slot.wire == wire).toList();
            onLost(wire, "nobody answers there");
            // Opening it again would always succeed, and end a good session on the fallback for nothing.
            own.forEach(slot -> slot.retryAtNs = Long.MAX_VALUE);
        }
    }

    @Override
    public void onReachable(Wire wire) {
        peers.seekUnheard(wire);
    }

    private void closeWire(Wire wire, boolean mayMove) {
        List<PeerPath> paths = List.copyOf(wire.paths());
        removeRetired(wire);
        if (current == wire) {
            current = null;
        }
        wire.close();
        paths.forEach(path -> peers.onPathLost(path, mayMove));
    }

    @Override
    public void superviseSoon() {
        supervision.soon();
    }

    private void supervise() {
        long nowNs = link.loop.nowNs();
        if (slots.isEmpty()) {
            return;
        }
        supervision.at(nowNs + ROUND_NS);
        openWhatIsNeeded(nowNs);
        for (Retired old : List.copyOf(retired)) {
            if (isDone(old, nowNs)) {
                old.wire.drain();
                closeWire(old.wire, false);
            } else if (old.successorCarriedNs != 0 && nowNs - old.successorCarriedNs > 2 * PeerTable.MOVE_NS) {
                String at = old.wire.address.uri().toString();
                link.health.raise(
                        UNFINISHED,
                        at,
                        at + " is still open, since a device has not moved from it",
                        "Point that device at the link's new address, or give it a link of its own.");
            }
        }
        peers.announceAll();
        boolean moving = peers.expireMoves(nowNs);

        for (int i = 0; i < slots.size(); i++) {
            Wire wire = slots.get(i).wire;
            if (wire != null) {
                wire.monitor.review(nowNs);
            }
        }
        if (!moving && isSettled()) {
            supervision.at(nowNs + SETTLED_ROUND_NS);
        }
        Wire active = activeWire();
        PeerPath next = active == null ? null : active.onlyPath();
        if (next != null) {
            peers.seekOn(next, nowNs, supervision);
        }
    }

    /** Whether nothing is opening or moving, so that one check a second is enough. Any change asks for a check itself. */
    private boolean isSettled() {
        return !link.dials()
                && !devicesMayMove()
                && slots.stream().allMatch(slot -> slot.wire != null && !slot.address.searchesBaud());
    }

    /** Opens each address in turn, down to the first that works. A silent one stays open, and the next opens too. */
    private void openWhatIsNeeded(long nowNs) {
        for (int i = 0; i < slots.size(); i++) {
            AddressSlot slot = slots.get(i);
            Wire held = slot.wire == null ? onPortOf(slot.address, open()) : null;
            if (held != null && held.address.equals(slot.address)) {
                reinstate(slot, held);
            }
            Wire wire = slot.wire;
            if (wire == null) {
                slot.tryOpen(nowNs, supervision::soon);
                if (slot.retryAtNs > nowNs) {
                    supervision.by(slot.retryAtNs);
                }
                if (slot.status.state() == LinkState.OPENING) {
                    return;
                }
            } else if (link.dials()) {
                peers.attachServer(wire, false);
                closeBelow(i);
                if (wire.address.medium() == Medium.DATAGRAM && nowNs - wire.heardNs > UNANSWERED_NS) {
                    onUnreachable(wire);
                }
                return;
            } else if (nowNs - wire.heardNs < SILENT_NS) {
                return;
            }
        }
        // Nothing works, so the addresses that were given up get another try.
        slots.forEach(slot -> slot.retryAtNs = slot.retryAtNs == Long.MAX_VALUE ? nowNs + ROUND_NS : slot.retryAtNs);
    }

    private void closeBelow(int best) {
        for (AddressSlot slot : slots.subList(best + 1, slots.size())) {
            Wire worse = slot.wire;
            if (worse != null) {
                worse.drain();
                closeWire(worse, false);
                slot.wire = null;
            }
        }
    }

    /** A retired wire goes when no session is left on it, or when those that are left are silent and others moved on. */
    private boolean isDone(Retired old, long nowNs) {
        if (link.dials() || (link.forwardsFrames() && old.wire.onlyPath() != null)) {
            return old.successorCarriedNs != 0 || nowNs >= old.closesNs;
        }
        // While the protocol is away, nobody knows which sessions there are.
        return peers.hasEngine()
                && !peers.isHeardOn(old.wire, old.successorCarriedNs == 0 ? 0 : nowNs - PeerTable.MOVE_NS);
    }

    /** The address that carries the traffic, else the best that is open, else the first. */
    public @Nullable LinkAddress active() {
        Wire wire = activeWire();
        if (wire != null) {
            return wire.address;
        }
        return slots.isEmpty() ? null : slots.get(0).address;
    }

    private @Nullable Wire activeWire() {
        return current != null && !current.retiring
                ? current
                : open().stream().filter(wire -> !wire.retiring).findFirst().orElse(null);
    }

    public String describeActive() {
        Wire wire = activeWire();
        LinkAddress address = active();
        return address == null ? "" : (wire == null ? address.uri() : wire.monitor.withFoundBaud()).toString();
    }

    public long bytesPerSecond() {
        Wire wire = activeWire();
        return wire == null ? 0 : wire.bytesPerSecond();
    }

    public LinkStatus status() {
        Wire wire = activeWire();
        if (wire != null) {
            String framing = wire.address.framing();
            return framing.isEmpty() || link.services.providers.framing(framing) != null
                    ? LinkStatus.UP
                    : LinkStatus.waitingFor("the " + framing + " framing");
        }
        return slots.isEmpty() ? LinkStatus.UP : slots.get(0).status;
    }

    public void close() {
        supervision.close();
        open().forEach(Wire::close);
        slots.forEach(AddressSlot::close);
        slots.clear();
        retired.clear();
    }
}
