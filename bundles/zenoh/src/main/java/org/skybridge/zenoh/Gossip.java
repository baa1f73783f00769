package org.skybridge.zenoh;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.skybridge.zenoh.codec.LinkState;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.routing.Broker;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.tables.Face;

/**
 * Tells nodes in peer mode of each other, as rmw_zenohd does, so that they connect and talk directly. The broker relays
 * between two of them until one reports that connection.
 */
final class Gossip {
    private static final int BYTES_BODY = 0x40;
    private static final int MAX_NUMBERS = 4096;
    private static final Pattern LOOPBACK =
            Pattern.compile("(?:\\w+/)?(?:127\\.|\\[::1]|\\[0:0:0:0:0:0:0:1]|localhost).*");

    /** A peer, and what it has told. */
    private static final class Node {
        /** What the gateway calls it. Zenoh keeps these in an array, so they stay small. */
        final int number;

        final Map<Long, Zid> zids = new HashMap<>();
        List<String> locators = List.of();

        Node(int number) {
            this.number = number;
        }
    }

    private final ZenohContext context;
    private final Broker broker;
    private final boolean introduces;
    private final Map<Face, Node> nodes = new LinkedHashMap<>();
    private final BitSet numbers = new BitSet();

    /** @param introduces false where all must pass through the gateway */
    Gossip(ZenohContext context, Broker broker, boolean introduces) {
        this.context = context;
        this.broker = broker;
        this.introduces = introduces;
        broker.onGossip = this::onGossip;
    }

    /** Sends the first gossip. The peer's start waits for it, and then for the connections to those that it names. */
    void onOpened(Face peer) {
        List<LinkState> states = new ArrayList<>(List.of(new LinkState(0, context.zid(), true, null, List.of())));
        nodes.keySet().forEach(known -> states.addAll(stateOf(known, peer)));
        send(peer, states);
        Node node = new Node(numbers.nextClearBit(1));
        numbers.set(node.number);
        nodes.put(peer, node);
        peer.held.add(() -> nodes.remove(peer));
        peer.held.add(() -> numbers.clear(node.number));
    }

    /** Only what a peer says of itself counts, and of that the last, since each change goes to all the others. */
    private void onGossip(Face from, List<LinkState> states) {
        Node node = nodes.get(from);
        if (node == null) {
            return;
        }
        for (LinkState state : states) {
            if (state.zid() != null && state.number() >= 0 && state.number() < MAX_NUMBERS) {
                node.zids.put(state.number(), state.zid());
            }
        }
        states.stream()
                .filter(state -> from.remote.zid().equals(node.zids.get(state.number())))
                .reduce((earlier, later) -> later)
                .ifPresent(state -> onOwnState(from, node, state));
    }

    private void onOwnState(Face from, Node node, LinkState state) {
        Set<Zid> links = state.links().stream()
                .map(node.zids::get)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        broker.setDirectLinks(from, links, nodes.keySet());
        if (state.locators() != null && !state.locators().equals(node.locators)) {
            node.locators = state.locators();
            // Both are told, since with rmw_zenoh only the one with the greater zid connects.
            nodes.keySet().forEach(other -> send(other, stateOf(from, other)));
        }
    }

    /** Empty if the listener has no way to reach the subject. */
    private List<LinkState> stateOf(Face subject, Face listener) {
        Node node = Objects.requireNonNull(nodes.get(subject));
        boolean sameHost = hostOf(subject).equals(hostOf(listener));
        List<String> locators = node.locators.stream()
                .filter(locator -> sameHost || !LOOPBACK.matcher(locator).matches())
                .toList();
        return !introduces || subject.equals(listener) || locators.isEmpty()
                ? List.of()
                : List.of(new LinkState(node.number, subject.remote.zid(), false, locators, List.of()));
    }

    private static String hostOf(Face face) {
        String address = face.session.peer.address();
        return LOOPBACK.matcher(address).matches() ? "" : address.replaceFirst(":\\d+$", "");
    }

    private void send(Face to, List<LinkState> states) {
        if (!states.isEmpty()) {
            byte[] body = LinkState.writeAll(states);
            WireWriter head = context.message().start(ByteBuffer.wrap(body), 0, body.length);
            head.u8(Zenoh.NETWORK_OAM | BYTES_BODY).varint(LinkState.OAM_ID).varint(body.length);
            to.sender.sendControl();
        }
    }
}
