package org.skybridge.mavlink.routing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.support.HostFairness;

/** A link's peers, and the senders behind them. It limits, reviews and saves them. */
final class Endpoints {
    private static final long REVIEW_NS = 1_000_000_000;
    private static final long SAVE_NS = 50_000_000;
    /** A UDP client that has been silent for this long has gone, if another has been heard since. */
    private static final long CLIENT_SILENT_NS = 30_000_000_000L;

    private static final int MAX_CLIENTS = 256;
    private static final int MAX_SENDERS = 1024;

    final ArrayList<Endpoint> all = new ArrayList<>();

    private final LinkContext context;
    private final MavlinkNetwork network;
    private final @Nullable Group group;
    private final FindingSet findings;
    private final Counter tooMany;
    private final Task review;
    private final Task save;

    /** It starts with those that an earlier engine saved. */
    Endpoints(LinkContext context, MavlinkNetwork network, @Nullable Group group) {
        this.context = context;
        this.network = network;
        this.group = group;
        findings = new FindingSet(context.health(), 100);
        tooMany = context.health().drops("too_many_senders");
        review = context.task("review", this::review);
        save = context.task("save", this::save);
        for (Store.Slot slot : context.store().inherit()) {
            Endpoint endpoint = Endpoint.inherit(context, slot, group, network);
            if (endpoint == null) {
                slot.discard();
            } else {
                all.add(endpoint);
            }
        }
        review.at(context.nowNs() + REVIEW_NS);
    }

    Endpoint open(Peer peer, boolean isClient) {
        Endpoint endpoint = new Endpoint(context, context.store().open(peer), peer, group, isClient);
        all.add(endpoint);
        saveSoon();
        return endpoint;
    }

    /** For a peer's first frame. Null if there is no room. */
    @Nullable
    Endpoint admit(Peer peer) {
        if (all.size() >= MAX_CLIENTS) {
            Endpoint leaving =
                    HostFairness.givesWay(all, each -> each.peer.address(), each -> each.heardNs, peer.address());
            tooMany.increment();
            if (leaving == null || !leaving.isClient) {
                return null;
            }
            discard(leaving);
        }
        return open(peer, peer.medium() == Medium.DATAGRAM);
    }

    void discard(Endpoint endpoint) {
        all.remove(endpoint);
        endpoint.discard();
        network.relearn();
    }

    Sender add(Endpoint from, int address, long nowNs) {
        if (from.senders.size() >= MAX_SENDERS) {
            // Half go at once, so that a peer which makes up addresses costs little.
            long medianNs = from.senders.stream()
                    .mapToLong(each -> each.heardNs)
                    .sorted()
                    .toArray()[MAX_SENDERS / 2];
            network.forget(List.of(from), each -> each.heardNs <= medianNs);
            tooMany.increment();
        }
        network.known.add(address);
        return from.add(address, nowNs);
    }

    private void review() {
        long nowNs = context.nowNs();
        review.at(nowNs + REVIEW_NS);
        long latestNs = all.stream().mapToLong(each -> each.heardNs).max().orElse(0);
        // Where the link also names an address, that one is sent to again once its clients have gone.
        boolean hasOwnAddress = all.stream().anyMatch(each -> !each.isClient);
        for (Endpoint endpoint : List.copyOf(all)) {
            boolean replaced = endpoint.heardNs < latestNs || hasOwnAddress;
            if (endpoint.isClient && nowNs - endpoint.heardNs > CLIENT_SILENT_NS && replaced) {
                discard(endpoint);
            }
        }
        network.forget(all, sender -> network.hasMoved(sender, nowNs));
        for (Endpoint endpoint : all) {
            endpoint.queues.dropExpired(nowNs);
            for (Sender sender : endpoint.senders) {
                sender.findings.review(findings, endpoint, network.known, nowNs);
                if (sender.isVehicle()) {
                    network.claims.review(findings, endpoint, sender, nowNs);
                }
            }
        }
        findings.clearUnrenewed();
        save();
    }

    /** A saved vehicle says whether it holds its system id. */
    void saveVehicles() {
        all.forEach(endpoint -> endpoint.unsaved |= !endpoint.vehicles.isEmpty());
        saveSoon();
    }

    void saveSoon() {
        save.by(context.nowNs() + SAVE_NS);
    }

    private void save() {
        for (Endpoint endpoint : all) {
            if (endpoint.unsaved) {
                endpoint.save(network.claims);
            }
        }
    }

    List<SessionInfo> sessions() {
        List<SessionInfo> sessions = new ArrayList<>();
        Set<Integer> listed = new HashSet<>();
        for (Endpoint endpoint : all) {
            for (Sender sender : endpoint.senders) {
                String suffix = listed.add(sender.address) ? "" : "@" + endpoint.peer.address();
                sessions.add(session(AddressSet.text(sender.address) + suffix, endpoint, sender));
            }
        }
        return sessions;
    }

    private SessionInfo session(String id, Endpoint endpoint, Sender sender) {
        Map<String, String> details =
                new HashMap<>(Map.of("frames", String.valueOf(sender.received), "lost", String.valueOf(sender.lost)));
        if (sender.isVehicle() && network.claims.refuses(endpoint, sender.system())) {
            details.put("commands", "refused");
        }
        if (endpoint.queues.waiting() > 0) {
            details.put("queued", String.valueOf(endpoint.queues.waiting()));
        }
        long nowNs = context.nowNs();
        return new SessionInfo(
                context.name(),
                id,
                sender.describe(),
                endpoint.peer.address(),
                nowNs - sender.firstNs,
                nowNs - sender.heardNs,
                sender.streams.size(),
                0,
                details);
    }

    void close() {
        save();
        all.forEach(Endpoint::close);
        all.clear();
    }
}
