package org.skybridge.link;

import org.skybridge.api.health.Counter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkState;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a link's best address open: reconnects, fails over and returns, and retires a wire once its devices have left. */
final class Wires implements Peers.OpenWires, WireListener {
    private static final Logger LOG = LoggerFactory.getLogger(Wires.class);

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

        Retired(Wire wire) {
            this.wire = wire;
        }
    }

    /** The peers that move between these wires. */
final Peers peers;

private final LinkScope link;
private final Counter faults;
    private final Task supervision;
    private final List<Berth> berths = new ArrayList<>();
    private final List<Retired> retired = new ArrayList<>();

    /** The wire that carried the latest frame. */
    private @Nullable Wire current;

    Wires(LinkScope link) { this.link = link;
peers = new Peers(link, this);
faults = link.health.drops("protocol_fault");
        supervision = link.loop.task(link.name() + " supervision", this::supervise);
    }

    /** The open wires, retired ones included. */
    @Override public List<Wire> open() {
        List<Wire> wires = new ArrayList<>();
        for (Berth berth : berths) {
            if (berth.wire != null) {
                wires.add(berth.wire);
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
    void moveTo(List<Address> addresses, Opening first) {
        List<Wire> before = open();

        berths.forEach(Berth::close);
        berths.clear();
        for (Address address : addresses) {
            Berth berth = new Berth(link, this, address);
            berths.add(berth);
            Opening opening = berths.size() == 1 ? first : Opening.NONE;
            for (Wire wire : List.copyOf(before)) {
                if (opening.displaces(wire.address)) {
                    before.remove(wire);
                    wire.drain();
                    shut(wire, true);
                }
            }
            Wire kept = opening.isNewWire() ? null : onPortOf(address, before);
            if (kept != null) {
                before.remove(kept);
                takeBack(berth, kept);
            }
            opening.applyTo(berth);
        }
        before.forEach(this::retire);
        retired.forEach(old -> old.successorCarriedNs = 0);
        current = null;
        Wire best = berths.isEmpty() ? null : berths.get(0).wire;
        if (best != null) {
            peers.dial(best, true);
        }
        supervise();
    }

    private static @Nullable Wire onPortOf(Address address, List<Wire> wires) {
        return wires.stream()
                .filter(wire -> wire.address.sharesPortWith(address))
                .findFirst()
                .orElse(null);
    }

    private void takeBack(Berth berth, Wire wire) {
        unlist(wire);
        wire.retiring = false;
        berth.wire = wire;
    }

    private void unlist(Wire wire) {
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
    @Override public void onCarried(Wire wire) {
        if (wire == current || wire.retiring || wire.isClosed()) {
            return;
        }
        wire.carried = true;
        current = wire;
        boolean worse = false;
        for (Berth berth : berths) {
            if (worse && berth.wire != null) {
                LOG.info("{}: back on {}", link.name(), wire.address.uri());
                retire(berth.wire);
                berth.wire = null;
            }
            worse |= berth.wire == wire;
        }
        for (Retired old : retired) {
            if (old.successorCarriedNs == 0) {
                old.successorCarriedNs = link.loop.nowNs();
            }
        }
        supervision.soon();
    }

    /** A fault in one frame costs that frame, and not the bytes or the sessions around it. */
@Override public void onFrame(Lane lane, ByteBuffer frame, int station, long receivedNs) {
try {
peers.onFrame(lane, frame, station, receivedNs);
} catch (RuntimeException | LinkageError e) {
faults.increment();
if (Long.bitCount(faults.value()) == 1) {
LOG.error("{}: fault {} in a frame from {}", link.name(), faults.value(), lane.address(), e);
}
}
}

@Override public void onRestart(Lane lane) { peers.onRestart(lane); }

@Override public void onHangUp(Lane lane) { Workshop.post(link.loop, link.name() + " restart", () -> peers.onRestart(lane)); }

@Override public void onLaneLost(Lane lane) { peers.onLaneLost(lane, devicesMayMove()); }

@Override public boolean hasSessions() { return peers.hasSessions(); }

    private boolean devicesMayMove() {
        return berths.size() > 1 || !retired.isEmpty();
    }

    @Override public void onLost(Wire wire, String reason) {
        if (wire.isClosed()) {
            return;
        }
        shut(wire, devicesMayMove());
        for (Berth berth : berths) {
            if (berth.wire == wire) {
                berth.lost(wire, reason);
            } else if (berth.retryAtNs == Long.MAX_VALUE) {
                berth.retryAtNs = link.loop.nowNs() + ROUND_NS;
            }
        }
        supervision.soon();
    }

    /** Datagrams have no connection to lose, so only a refusal or silence tells a dialling link to try its next address. */
    @Override public void onUnreachable(Wire wire) {
        if (link.dials() && berths.size() > 1 && !wire.retiring) {
            List<Berth> own =
                    berths.stream().filter(berth -> berth.wire == wire).toList();
            onLost(wire, "nobody answers there");
            // Opening it again would always succeed, and end a good session on the fallback for nothing.
            own.forEach(berth -> berth.retryAtNs = Long.MAX_VALUE);
        }
    }

    private void shut(Wire wire, boolean mayMove) {
        List<Lane> lanes = List.copyOf(wire.lanes());
        unlist(wire);
        if (current == wire) {
            current = null;
        }
        wire.close();
        lanes.forEach(lane -> peers.onLaneLost(lane, mayMove));
    }

    @Override public void superviseSoon() {
        supervision.soon();
    }

    private void supervise() {
        long nowNs = link.loop.nowNs();
        if (berths.isEmpty()) {
            return;
        }
        supervision.at(nowNs + ROUND_NS);
        openWhatIsNeeded(nowNs);
        for (Retired old : List.copyOf(retired)) {
            if (isDone(old, nowNs)) {
                old.wire.drain();
                shut(old.wire, false);
            } else if (old.successorCarriedNs != 0 && nowNs - old.successorCarriedNs > 2 * Peers.MOVE_NS) {
                String at = old.wire.address.uri().toString();
                link.health.raise(
                        UNFINISHED,
                        at,
                        at + " is still open, since a device has not moved from it",
                        "Point that device at the link's new address, or give it a link of its own.");
            }
        }
        boolean moving = peers.expireMoves(nowNs);

        for (int i = 0; i < berths.size(); i++) {
            Wire wire = berths.get(i).wire;
            if (wire != null) {
                wire.line.review(nowNs);
            }
        }
        if (!moving && isSettled()) {
            supervision.at(nowNs + SETTLED_ROUND_NS);
        }
        Wire active = activeWire();
        Lane next = active == null ? null : active.onlyLane();
        if (next != null) {
            peers.seekOn(next, nowNs, supervision);
        }
    }

    /** Whether only the line is left to watch. Whatever ends that asks for a round itself. */
    private boolean isSettled() {
        return !link.dials()
                && !devicesMayMove()
                && berths.stream().allMatch(berth -> berth.wire != null && !berth.address.huntsBaud());
    }

    /** Opens each address in turn, down to the first that works. A silent one stays open, and the next opens too. */
    private void openWhatIsNeeded(long nowNs) {
        for (int i = 0; i < berths.size(); i++) {
            Berth berth = berths.get(i);
            Wire held = berth.wire == null ? onPortOf(berth.address, open()) : null;
            if (held != null && held.address.equals(berth.address)) {
                takeBack(berth, held);
            }
            Wire wire = berth.wire;
            if (wire == null) {
                berth.tryOpen(nowNs, supervision::soon);
                if (berth.retryAtNs > nowNs) {
                    supervision.by(berth.retryAtNs);
                }
                if (berth.status.state() == LinkState.OPENING) {
                    return;
                }
            } else if (link.dials()) {
                peers.dial(wire, false);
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
        berths.forEach(
                berth -> berth.retryAtNs = berth.retryAtNs == Long.MAX_VALUE ? nowNs + ROUND_NS : berth.retryAtNs);
    }

    private void closeBelow(int best) {
        for (Berth berth : berths.subList(best + 1, berths.size())) {
            Wire worse = berth.wire;
            if (worse != null) {
                worse.drain();
                shut(worse, false);
                berth.wire = null;
            }
        }
    }

    /** A retired wire goes when no session is left on it, or when those that are left are silent and others moved on. */
    private boolean isDone(Retired old, long nowNs) {
        if (link.dials()) {
            return old.successorCarriedNs != 0;
        }
        // While the protocol is away, nobody knows which sessions there are.
        return peers.hasEngine()
                && !peers.isHeardOn(old.wire, old.successorCarriedNs == 0 ? 0 : nowNs - Peers.MOVE_NS);
    }

    /** The address that carries the traffic, else the best that is open, else the first. */
    @Nullable
    Address active() {
        Wire wire = activeWire();
        if (wire != null) {
            return wire.address;
        }
        return berths.isEmpty() ? null : berths.get(0).address;
    }

    private @Nullable Wire activeWire() {
        return current != null && !current.retiring
                ? current
                : open().stream().filter(wire -> !wire.retiring).findFirst().orElse(null);
    }

    String describeActive() {
        Wire wire = activeWire();
        Address address = active();
        return address == null ? "" : (wire == null ? address.uri() : wire.line.withFoundBaud()).toString();
    }

    long bytesPerSecond() {
        Wire wire = activeWire();
        return wire == null ? 0 : wire.bytesPerSecond();
    }

    Status status() {
        Wire wire = activeWire();
        if (wire != null) {
            String framing = wire.address.framing();
            return framing.isEmpty() || link.shop.providers.framing(framing) != null
                    ? Status.UP
                    : Status.waitingFor("the " + framing + " framing");
        }
        return berths.isEmpty() ? Status.UP : berths.get(0).status;
    }

    void close() {
        supervision.close();
        open().forEach(Wire::close);
        berths.forEach(Berth::close);
        berths.clear();
        retired.clear();
    }
}
