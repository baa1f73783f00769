package org.skybridge.zenoh;

import java.util.LinkedHashMap;
import java.util.Map;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.Peer;
import org.skybridge.zenoh.codec.Init;

/** An open session as the routing sees it: what it has declared, and the way to it. */
final class Face {
    /** A declaration's number is unique within its kind. */
    record Id(Kind kind, long number) {}

    final Peer peer;
    final Init remote;
    /** It is zenoh-pico, which has little memory and understands less than the Rust core. */
    final boolean embedded;

    /** It is a gateway, or a router behind which there may be some. */
    final boolean leadsToGateways;

    final Outbox outbox;
    final Quota quota;
    final Scopes scopes;
    final Aliases aliases;
    final Queries.Pending pending;
    final Map<Id, Declaration> declared = new LinkedHashMap<>();
    final Map<Long, Interest> interests = new LinkedHashMap<>();
    private final Node node;

    /** Unique on the link. */
    String id;

    long heardNs;

    Face(Node node, Peer peer, Init remote, Init agreed, Outbox outbox, Quota quota) {
        this.quota = quota;
        this.scopes = new Scopes(quota);
        this.peer = peer;
        this.remote = remote;
        this.id = remote.zid().text();
        this.leadsToGateways = remote.zid().isGateway() || remote.mode() == Init.Mode.ROUTER;
        this.embedded = isEmbedded(remote);
        this.node = node;
        this.outbox = outbox;
        this.aliases = new Aliases(node.message(), outbox, quota.memory, embedded);
        this.pending = new Queries.Pending(agreed.requestMask());
    }

    static boolean isEmbedded(Init remote) {
        return !remote.offersQos() && !remote.zid().isGateway() && remote.mode() != Init.Mode.ROUTER;
    }

    /** Where drops of a topic or key on its way here are reported. For a device they raise a finding. */
    DropReport dropsOf(String name) {
        return embedded ? node.link().exchange().dropsOf(name) : node.drops().ofOthers;
    }

    int count(Kind kind) {
        return (int)
                declared.keySet().stream().filter(each -> each.kind() == kind).count();
    }

    int publishers() {
        return (int) interests.values().stream().filter(Interest::isPublisher).count();
    }

    /** The first ROS node that it has announced, or an empty string. */
    String nodeName() {
        return remote.mode() == Init.Mode.ROUTER
                ? ""
                : declared.values().stream()
                        .map(declaration -> Tokens.nodeName(declaration.key))
                        .filter(name -> !name.isEmpty())
                        .findFirst()
                        .orElse("");
    }

    @Override
    public String toString() {
        return remote.zid() + " at " + peer.address();
    }
}
