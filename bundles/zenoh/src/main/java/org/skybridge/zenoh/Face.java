package org.skybridge.zenoh;

import java.util.LinkedHashMap;
import java.util.Map;
import org.skybridge.api.link.Peer;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.MalformedException;

/** An open session as the routing sees it: what it has declared, and the way to it. */
final class Face {
    /** Roughly the memory that one session's declarations may take: about 1,500 ROS endpoints. */
    static final int MAX_DECLARED_BYTES = 4 << 20;

    private static final int BYTES_PER_ENTRY = 200;
    /** A router speaks for a whole network. */
    private static final int ROUTER_SHARES = 4;

    /** A declaration's number is unique within its kind. */
    record Id(Kind kind, long number) {}

    final Peer peer;
    final Init remote;
    /** It is zenoh-pico, which has little memory and understands less than the Rust core. */
    final boolean embedded;

    /** It is a gateway, or a router behind which there may be some. */
    final boolean leadsToGateways;

    final Outbox outbox;
    final Scopes scopes = new Scopes();
    final Aliases aliases;
    final Queries.Pending pending;
    final Map<Id, Declaration> declared = new LinkedHashMap<>();
    final Map<Long, Interest> interests = new LinkedHashMap<>();
    /** Unique on the link. */
    String id;

    long heardNs;

    private long declaredBytes;

    Face(Node node, Peer peer, Init remote, Init agreed, Outbox outbox) {
        this.peer = peer;
        this.remote = remote;
        this.id = remote.zid().text();
        this.leadsToGateways = remote.zid().isGateway() || remote.mode() == Init.Mode.ROUTER;
        this.embedded = !remote.offersQos() && !leadsToGateways;
        this.outbox = outbox;
        this.aliases = new Aliases(node.message(), outbox, embedded);
        this.pending = new Queries.Pending(agreed.requestMask());
    }

    /** Accounts for one more thing that is kept for this session. */
    void charge(String key) throws MalformedException {
        declaredBytes += cost(key);
        if (declaredBytes > (long) MAX_DECLARED_BYTES * (remote.mode() == Init.Mode.ROUTER ? ROUTER_SHARES : 1)) {
            throw new MalformedException("it has declared more than one session may");
        }
    }

    void refund(KeyExpr key) {
        refund(key.text());
    }

    void refund(String key) {
        declaredBytes -= cost(key);
    }

    static int cost(String key) {
        return BYTES_PER_ENTRY + 3 * key.length();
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
