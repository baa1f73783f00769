package org.skybridge.router;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Topic;

/**
 * Keeps gateways that share two networks from looping a sample, or delivering it twice. Each marks its links and its
 * writers, and a writer's mark tells which link feeds it. Then:
 *
 * <ul>
 *   <li>what another gateway wrote is not carried to the network that it took it from, or to one where it writes it too;
 *   <li>where an end could have it from two networks, it gets it from the one where it started, or else from one only;
 *   <li>of two gateways that would carry a topic from one network to the other, the one with the lower number does.
 * </ul>
 */
final class Relays {
    private record Presence(Side side, Mark link) {}

    private final Resolver resolver;
    private final int gateway;
    private final Index<Integer, Presence> met = new Index<>();
    private final Map<Presence, Integer> counts = new HashMap<>();
    private final Map<String, Mark> links = new HashMap<>();
    private long version;

    Relays(Resolver resolver, int gateway) {
        this.gateway = gateway;
        this.resolver = resolver;
    }

    /** It goes by the name, so that a link whose protocol is restarted finds its lingering writers again. */
    Mark markOf(String link) {
        return links.computeIfAbsent(link, unused -> new Mark(gateway, links.size() % Mark.MAX_LINK + 1, 0));
    }

    static Mark writerMark(Side from, Side to) {
        return new Mark(to.mark().gateway(), to.mark().link(), from.mark().link());
    }

    Handle meet(Side side, Mark link) {
        if (link.equals(Mark.NONE)) {
            return () -> {};
        }
        Presence presence = new Presence(side, link);
        count(presence, 1);
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                count(presence, -1);
            }
        };
    }

    private void count(Presence presence, int change) {
        if (counts.merge(presence, change, Integer::sum) == 0) {
            counts.remove(presence);
            met.remove(presence.link().gateway(), presence);
        } else {
            met.add(presence.link().gateway(), presence);
        }
        onChange(presence.side(), presence.link());
    }

    /** A gateway's link or writer has come or gone. That matters only if the gateway is on another network too. */
    void onChange(Side side, Mark mark) {
        if (met.get(mark.gateway()).stream()
                .anyMatch(presence -> !presence.side().equals(side))) {
            reconsider();
        }
    }

    void reconsider() {
        version++;
        resolver.reviseOffersSoon();
    }

    /** {@link #repeaters} holds while this stays the same. */
    long version() {
        return version;
    }

    /** The writers whose samples a route is to drop. */
    List<Mark> repeaters(Source source, Target target) {
        NetworkSide from = source.side.network;
        if (from == null || source.device != null) {
            return List.of();
        }
        Topic topic = source.topic;
        return from.gatewayWriters(topic.domain(), topic.name()).stream()
                .filter(writer -> repeats(
                        writer,
                        from.side,
                        topic.domain(),
                        topic.name(),
                        target.side(),
                        target.topic().name()))
                .toList();
    }

    /** Whether a route between two networks would add nothing. Without it, no writer outlives the topic's real ones. */
    boolean leavesToOthers(Offer offer, NetworkSide from, NetworkSide to, String as) {
        int domain = offer.key.domain();
        boolean carried = to.gatewayWriters(domain, as).stream()
                .anyMatch(writer -> writer.gateway() < gateway && isOn(from.side, writer.sourceLink()));
        return carried
                || (!offer.standing
                        && offer.writers.stream()
                                .allMatch(writer -> repeats(writer, from.side, domain, offer.key.name(), to.side, as)));
    }

    private boolean repeats(Mark writer, Side from, int domain, String name, Side to, String as) {
        if (isOn(to, writer.sourceLink()) || alsoWrites(writer, to, domain, as)) {
            return true;
        }
        for (Presence other : met.get(writer.gateway())) {
            Side side = other.side();
            boolean preferred = isOn(side, writer.sourceLink())
                    || (side.mark().link() < from.mark().link() && alsoWrites(writer, side, domain, name));
            if (!side.equals(from) && !side.equals(to) && preferred && carries(side, name, to, as)) {
                return true;
            }
        }
        return false;
    }

    boolean isOn(Side side, Mark link) {
        return counts.containsKey(new Presence(side, link));
    }

    private static boolean alsoWrites(Mark writer, Side side, int domain, String name) {
        return side.network != null
                && side.network.gatewayWriters(domain, name).stream()
                        .anyMatch(other -> other.sourceLink().equals(writer.sourceLink()));
    }

    private boolean carries(Side from, String name, Side to, String as) {
        return resolver.rules().outOf(from.name(), name).matches().stream()
                .anyMatch(match ->
                        match.rule().to().equals(to.name()) && match.name().equals(as));
    }
}
