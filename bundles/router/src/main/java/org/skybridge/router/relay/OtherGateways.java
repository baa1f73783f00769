package org.skybridge.router.relay;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;

/**
 * Keeps gateways that share two networks from looping a sample, or delivering it twice. Each marks its links and its
 * writers, and a writer's mark tells which link feeds it. Then:
 *
 * <ul>
 *   <li>what another gateway wrote is not carried to the network that it took it from, or to one where it writes it too;
 *   <li>where a reader could get it from two networks, it gets it from the one where it started, or else from one only;
 *   <li>of two gateways that would carry a topic from one network to the other, the one with the lower number does.
 * </ul>
 */
public final class OtherGateways {
    /** A topic on one of this gateway's links. */
    public record Place(RoutedLink link, int domain, String name) {}

    /** Another gateway's link, seen on one of this gateway's. */
    private record Sighting(RoutedLink link, Mark other) {}

    private record TopicName(RoutedLink link, String name) {}

    private record Writer(int domain, Mark mark) {}

    private final RoutingTable table;
    private final Runnable onChange;
    private final MultiMap<Integer, Sighting> byGateway = new MultiMap<>();
    private final MultiMap<TopicName, Writer> writers = new MultiMap<>();
    private final Map<String, Mark> ownMarks = new HashMap<>();
    private int ownNumber;
    private long version;

    /** {@code onChange} runs when routes between networks may have to change. */
    public OtherGateways(RoutingTable table, int ownNumber, Runnable onChange) {
        this.table = table;
        this.ownNumber = ownNumber;
        this.onChange = onChange;
    }

    public int ownNumber() {
        return ownNumber;
    }

    public Map<String, Mark> ownMarks() {
        return Map.copyOf(ownMarks);
    }

    /** Keeps the marks that an earlier router has announced. Call it before any link is attached. */
    public void adopt(int number, Map<String, Mark> marks) {
        ownNumber = number;
        ownMarks.putAll(marks);
    }

    /** It goes by the name, so that a link whose protocol is restarted finds its idle writers again. */
    public Mark markOf(String link) {
        return ownMarks.computeIfAbsent(link, unused -> new Mark(ownNumber, ownMarks.size() % Mark.MAX_LINK + 1, 0));
    }

    public static Mark writerMark(RoutedLink from, RoutedLink to) {
        return new Mark(to.mark.gateway(), to.mark.link(), from.mark.link());
    }

    /** Notes another gateway's link on a network, until the handle is closed. */
    public Handle meet(RoutedLink link, Mark other) {
        if (other.equals(Mark.NONE)) {
            return () -> {};
        }
        return byGateway.hold(other.gateway(), new Sighting(link, other), () -> onGatewayChanged(link, other));
    }

    /** Notes a writer on a network, until the handle is closed. */
    public Handle noteWriter(RoutedLink link, Topic topic, Mark mark) {
        if (mark.equals(Mark.NONE)) {
            return () -> {};
        }
        TopicName name = new TopicName(link, topic.name());
        return writers.hold(name, new Writer(topic.domain(), mark), () -> onGatewayChanged(link, mark));
    }

    /** A gateway's link or writer has come or gone. That matters only if the gateway is on another network too. */
    private void onGatewayChanged(RoutedLink link, Mark mark) {
        if (byGateway.get(mark.gateway()).stream()
                .anyMatch(sighting -> !sighting.link().equals(link))) {
            reconsider();
        }
    }

    public void reconsider() {
        version++;
        onChange.run();
    }

    /** {@link #repeaters} holds while this stays the same. */
    long version() {
        return version;
    }

    /** The writers on a network whose samples a route from there is to drop. */
    List<Mark> repeaters(Place from, RoutedLink to, String as) {
        return writersAt(from.link(), from.domain(), from.name())
                .filter(writer -> repeats(writer, from, to, as))
                .toList();
    }

    /** Whether a gateway with a lower number carries the topic between the same two networks. */
    public boolean isCarriedByAnother(Place from, RoutedLink to, String as) {
        return writersAt(to, from.domain(), as)
                .anyMatch(writer -> writer.gateway() < ownNumber && isOn(from.link(), writer.sourceLink()));
    }

    /** Whether the far end of a route gets this writer's samples by another way. */
    public boolean repeats(Mark writer, Place from, RoutedLink to, String as) {
        if (isOn(to, writer.sourceLink()) || alsoWrites(writer, to, from.domain(), as)) {
            return true;
        }
        for (Sighting sighting : byGateway.get(writer.gateway())) {
            RoutedLink link = sighting.link();
            boolean preferred = isOn(link, writer.sourceLink())
                    || (link.mark.link() < from.link().mark.link()
                            && alsoWrites(writer, link, from.domain(), from.name()));
            if (!link.equals(from.link()) && !link.equals(to) && preferred && carries(link, from.name(), to, as)) {
                return true;
            }
        }
        return false;
    }

    /** Whether another gateway's link is on the same network as one of this gateway's. */
    public boolean isOn(RoutedLink link, Mark other) {
        return byGateway.get(other.gateway()).contains(new Sighting(link, other));
    }

    private Stream<Mark> writersAt(RoutedLink link, int domain, String name) {
        return writers.get(new TopicName(link, name)).stream()
                .filter(writer -> writer.domain() == link.domainFor(domain) || writer.domain() == domain)
                .map(Writer::mark);
    }

    private boolean alsoWrites(Mark writer, RoutedLink link, int domain, String name) {
        return writersAt(link, domain, name)
                .anyMatch(other -> other.sourceLink().equals(writer.sourceLink()));
    }

    private boolean carries(RoutedLink from, String name, RoutedLink to, String as) {
        return table.rules().outOf(from.name(), name).matches().stream()
                .anyMatch(match ->
                        match.rule().to().equals(to.name()) && match.name().equals(as));
    }
}
