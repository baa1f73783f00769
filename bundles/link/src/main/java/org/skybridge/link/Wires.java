package org.skybridge.link;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkState;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a link's best address open: reconnects, fails over and returns, and retires a wire once its devices have left. */
final class Wires {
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

    private final Link link;
    private final Task supervision;
    private final List<Berth> berths = new ArrayList<>();
    private final List<Retired> retired = new ArrayList<>();

    /** The wire that carried the latest frame. */
    private @Nullable Wire current;

    Wires(Link link) {
        this.link = link;
        supervision = link.shop.loop.task(link.name() + " supervision", this::supervise);
    }

    /** The open wires, retired ones included. */
    List<Wire> open() {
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
            Berth berth = new Berth(link, address);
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
            link.peers.dial(best, true);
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
    void onCarried(Wire wire) {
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
                old.successorCarriedNs = link.shop.loop.nowNs();
            }
        }
        supervision.soon();
    }

    void drainOthers(Wire wire) {
        for (Wire other : open()) {
            if (other != wire) {
                other.drain();
            }
        }
    }

    boolean devicesMayMove() {
        return berths.size() > 1 || !retired.isEmpty();
    }

    void onLost(Wire wire, String reason) {
        if (wire.isClosed()) {
            return;
        }
        shut(wire, devicesMayMove());
        for (Berth berth : berths) {
            if (berth.wire == wire) {
                berth.lost(wire, reason);
            } else if (berth.retryAtNs == Long.MAX_VALUE) {
                berth.retryAtNs = link.shop.loop.nowNs() + ROUND_NS;
            }
        }
        supervision.soon();
    }

    /** Datagrams have no connection to lose, so only a refusal or silence tells a dialling link to try its next address. */
    void onUnreachable(Wire wire) {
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
        lanes.forEach(lane -> link.peers.onLaneLost(lane, mayMove));
    }

    void superviseSoon() {
        supervision.soon();
    }

    private void supervise() {
        long nowNs = link.shop.loop.nowNs();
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
        boolean moving = link.peers.expireMoves(nowNs);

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
            link.peers.seekOn(next, nowNs, supervision);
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
                link.peers.dial(wire, false);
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
        return link.engine() != null
                && !link.peers.isHeardOn(old.wire, old.successorCarriedNs == 0 ? 0 : nowNs - Peers.MOVE_NS);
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
