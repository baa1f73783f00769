package org.skybridge.link.failover;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.core.LinkState;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.peer.PeerTable;
import org.skybridge.link.wire.PeerPath;
import org.skybridge.link.wire.Wire;
import org.skybridge.link.wire.WireOwner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a link's best address open: it reconnects, fails over, and returns when a better address carries frames again. */
public final class WireSupervisor implements PeerTable.OpenWires {
    private static final Logger LOG = LoggerFactory.getLogger(WireSupervisor.class);

    /** PX4 speaks at least once a second, and gives up after three. */
    private static final long SILENT_NS = 1_500_000_000;

    /** Twice the longest that a server goes without a keep-alive or an answer to a ping. */
    private static final long UNANSWERED_NS = 5_000_000_000L;

    private static final long ROUND_NS = 200_000_000;
    private static final long SETTLED_ROUND_NS = 1_000_000_000;

    /** The peers that move between these wires. */
    public final PeerTable peers;

    private final LinkScope link;
    private final Task supervision;
    private final List<AddressSlot> slots = new ArrayList<>();
    private final RetiredWires retired;

    /** The wire that carried the latest frame. */
    private @Nullable Wire current;

    public WireSupervisor(LinkScope link) {
        this.link = link;
        peers = new PeerTable(link, this);
        retired = new RetiredWires(link, peers);
        supervision = link.task("supervision", this::supervise);
    }

    /** The open wires, the best first and retired ones last. */
    @Override
    public List<Wire> open() {
        List<Wire> wires = new ArrayList<>();
        for (AddressSlot slot : slots) {
            if (slot.wire != null) {
                wires.add(slot.wire);
            }
        }
        wires.addAll(retired.wires);
        return wires;
    }

    /** Switches to other addresses. A wire on a port that stays is kept, and the others are retired. */
    public void moveTo(AddressChange change) {
        open().stream().filter(wire -> change.displaces(wire.address)).forEach(wire -> drainAndClose(wire, true));
        List<Wire> before = open();
        before.forEach(change::applyTo);
        before.forEach(retired::add);
        slots.forEach(AddressSlot::close);
        slots.clear();
        current = null;
        WireOwner owner = new WireOwner(link, peers, this::onLost, this::onUnreachable);
        change.addresses.forEach(address -> slots.add(new AddressSlot(owner, address)));
        change.applyToFirst(slots.get(0));
        slots.forEach(this::reinstate);
        Wire best = slots.get(0).wire;
        if (best != null) {
            peers.attachServer(best, true);
            // The far end goes on sending the old way until it learns of the new one: from a connection at once, but on
            // UDP only from the next frame, which may be a heartbeat. It may also serve only one connection at a time.
            retired.movePeerTo(best, best.address.medium() == Medium.DATAGRAM ? SILENT_NS : ROUND_NS);
        }
        supervise();
    }

    private void reinstate(AddressSlot slot) {
        if (slot.wire == null) {
            slot.wire = retired.reinstate(slot.address);
        }
    }

    /** Retires the wires that are worse than this one. */
    @Override
    public void onCarried(Wire wire) {
        if (wire == current || wire.retiring || wire.isClosed()) {
            return;
        }
        wire.hasCarriedFrames = true;
        current = wire;
        for (AddressSlot worse : slots.subList(indexOf(wire) + 1, slots.size())) {
            if (worse.wire != null) {
                LOG.info("{}: back on {}", link.name(), wire.address.uri());
                retired.add(worse.wire);
                worse.wire = null;
            }
        }
        retired.onSuccessorCarried();
        supervision.soon();
    }

    /** The place of a wire's slot, or -1 if it is retired or closed. */
    private int indexOf(Wire wire) {
        return slots.stream().map(slot -> slot.wire).toList().indexOf(wire);
    }

    @Override
    public void drainRetired() {
        retired.drainUntilSucceeded();
    }

    @Override
    public boolean peersMayMove() {
        return slots.size() > 1 || !retired.wires.isEmpty();
    }

    private void onLost(Wire wire, String reason) {
        if (wire.isClosed()) {
            return;
        }
        int index = indexOf(wire);
        closeWire(wire, peersMayMove());
        slots.forEach(slot -> slot.revive(link.loop.nowNs() + ROUND_NS));
        if (index >= 0) {
            slots.get(index).lost(wire, reason);
        }
        supervision.soon();
    }

    /** Datagrams have no connection to lose, so only a refusal or silence tells a dialling link to try its next address. */
    private void onUnreachable(Wire wire) {
        int index = indexOf(wire);
        if (link.dials && slots.size() > 1 && index >= 0) {
            onLost(wire, "nobody answers there");
            // Opening it again would always succeed, and end a good session on the fallback for nothing.
            slots.get(index).giveUp();
        }
    }

    private void drainAndClose(Wire wire, boolean peersMayMove) {
        wire.drain();
        closeWire(wire, peersMayMove);
    }

    private void closeWire(Wire wire, boolean peersMayMove) {
        List<PeerPath> paths = wire.paths();
        retired.wires.remove(wire);
        slots.stream().filter(slot -> slot.wire == wire).forEach(slot -> slot.wire = null);
        if (current == wire) {
            current = null;
        }
        wire.close();
        paths.forEach(path -> peers.onPathLost(path, peersMayMove));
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
        retired.review(nowNs, old -> drainAndClose(old, false));
        peers.announceAll();
        boolean moving = peers.expireMoves(nowNs);
        for (AddressSlot slot : slots) {
            if (slot.wire != null) {
                slot.wire.monitor.review(nowNs, peers.hasSessions());
            }
        }
        if (!moving && isSettled()) {
            supervision.at(nowNs + SETTLED_ROUND_NS);
        }
        Wire active = activeWire();
        if (active != null && active.onlyPath != null) {
            peers.seekOn(active.onlyPath, nowNs, supervision);
        }
    }

    /** Whether nothing is opening or moving, so that one check a second is enough. Any change asks for a check itself. */
    private boolean isSettled() {
        AddressSlot first = slots.get(0);
        return !link.dials && !peersMayMove() && first.wire != null && !first.address.searchesBaud();
    }

    /** Opens each address in turn, down to the first that works. A silent one stays open, and the next opens too. */
    private void openWhatIsNeeded(long nowNs) {
        for (AddressSlot slot : slots) {
            reinstate(slot);
            Wire wire = slot.wire;
            if (wire == null) {
                slot.tryOpen(nowNs, supervision);
                if (slot.status.state() == LinkState.OPENING) {
                    return;
                }
            } else if (link.dials) {
                dialOn(wire, nowNs);
                return;
            } else if (nowNs - wire.heardNs < SILENT_NS) {
                return;
            }
        }
        // Nothing works, so the addresses that were given up get another try.
        slots.forEach(slot -> slot.revive(nowNs + ROUND_NS));
    }

    /** A dialling link uses its best open wire, and closes the worse ones. */
    private void dialOn(Wire best, long nowNs) {
        peers.attachServer(best, false);
        open().stream().filter(wire -> wire != best && !wire.retiring).forEach(wire -> drainAndClose(wire, false));
        if (best.address.medium() == Medium.DATAGRAM && nowNs - best.heardNs > UNANSWERED_NS) {
            onUnreachable(best);
        }
    }

    /** The wire that carries the traffic, else the best that is open. */
    public @Nullable Wire activeWire() {
        return current != null && !current.retiring
                ? current
                : open().stream().filter(wire -> !wire.retiring).findFirst().orElse(null);
    }

    /** The active wire's address, else the first. */
    public @Nullable LinkUri activeUri() {
        Wire wire = activeWire();
        return wire != null
                ? wire.address.uri()
                : slots.isEmpty() ? null : slots.get(0).address.uri();
    }

    public LinkStatus status() {
        Wire wire = activeWire();
        if (wire == null) {
            return slots.isEmpty() ? LinkStatus.UP : slots.get(0).status;
        }
        return wire.lacksFraming()
                ? LinkStatus.waitingFor("the " + wire.address.framing() + " framing")
                : LinkStatus.UP;
    }

    public void close() {
        supervision.close();
        open().forEach(Wire::close);
        slots.forEach(AddressSlot::close);
        slots.clear();
        retired.wires.clear();
    }
}
