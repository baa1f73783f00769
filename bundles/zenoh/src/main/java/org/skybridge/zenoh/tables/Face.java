package org.skybridge.zenoh.tables;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.session.SessionQuota;
import org.skybridge.zenoh.session.SessionSender;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.session.ZenohSession;
import org.skybridge.zenoh.support.Handles;

/** An open session as the routing sees it: what the session has declared, and how to send to it. */
public final class Face {
    /** A declaration's number is unique within its kind. */
    public record Id(DeclarationKind kind, long number) {}

    /** Unique on the link. */
    public final String id;

    public final ZenohContext context;
    public final ZenohSession session;
    public final Init remote;

    /** See {@link Init#isPico}. */
    public final boolean isPico;

    /** Whether the peer is a gateway, or a router behind which there may be gateways. */
    public final boolean leadsToGateways;

    /** Whether the peer itself is a gateway. */
    public final boolean isGateway;

    public final SessionSender sender;
    public final SessionQuota quota;
    public final RemoteScopes remoteScopes;
    public final LocalScopes localScopes;
    public final Map<Id, Declaration> declared = new LinkedHashMap<>();
    public final Map<Long, Interest> interests = new LinkedHashMap<>();

    /** What is to close when the session has ended, after its declarations and queries. */
    public final Handles held = new Handles();

    /** Both are set before the session's first message. */
    public Permissions permissions = Permissions.ALL;

    public @Nullable AccessControl access;

    /** The peers that it has reported a connection to. */
    public Set<Zid> directLinks = Set.of();

    /** How many queries of its own the session has open. */
    public int asked;

    private final Runnable resume;

    public Face(ZenohContext context, String id, ZenohSession session, SessionSender sender, SessionQuota quota) {
        this.context = context;
        this.id = id;
        this.session = session;
        this.remote = session.remote();
        this.sender = sender;
        this.quota = quota;
        this.isPico = remote.isPico();
        this.leadsToGateways = remote.leadsToGateways();
        this.isGateway = remote.zid().isGateway();
        this.resume = () -> session.pause(false);
        this.remoteScopes = new RemoteScopes(quota);
        this.localScopes = new LocalScopes(context.message(), sender, quota.memory, isPico);
    }

    /** Whether its {@link AccessControl} or its {@link Permissions} keep it from the key. */
    public boolean refuses(KeyExpr key) {
        return (access != null && access.refuses(key)) || !permissions.mayUse(key);
    }

    /** For a key that the session itself has used, which is reported if it may not. */
    public boolean mayUse(KeyExpr key) {
        boolean allowed = permissions.mayUse(key);
        if (!allowed) {
            permissions.onDenied(key);
        }
        return allowed;
    }

    /** Routers are taken to reach each other, since a sample would circle if they did and the gateway relayed it. */
    public boolean reachesDirectly(Face other) {
        return directLinks.contains(other.remote.zid())
                || other.directLinks.contains(remote.zid())
                || (remote.mode() == Init.Mode.ROUTER && other.remote.mode() == Init.Mode.ROUTER);
    }

    /**
     * Stops reading this session while too many of its blocking samples wait for a subscriber. A vehicle, a gateway and
     * a router are read on, since others depend on them.
     */
    public void waitFor(PushDestination subscriber) {
        boolean mayWait = !leadsToGateways && (access == null || !access.isVehicle());
        if (mayWait && subscriber.face().sender.awaitRoom(subscriber.key(), resume)) {
            session.pause(true);
        }
    }

    /** The QoS extension that the gateway gives a message of its own making. zenoh-pico has no use for one. */
    public long qos(long wanted) {
        return isPico ? Zenoh.NO_QOS : wanted;
    }

    /** The header's flag for a message that gets {@link #writeExtensions}. */
    int extendedFlag(long qos) {
        return qos != Zenoh.NO_QOS || isGateway ? Zenoh.EXTENDED : 0;
    }

    /** Writes a message's QoS if it has one, and for a gateway the time of writing. */
    public WireWriter writeExtensions(WireWriter head, long qos, long writtenNs, boolean more) {
        if (qos != Zenoh.NO_QOS) {
            head.u8(Zenoh.EXT_QOS | (more || isGateway ? Zenoh.EXTENDED : 0)).varint(qos);
        }
        if (isGateway) {
            head.u8(Zenoh.EXT_STAMP | (more ? Zenoh.EXTENDED : 0)).varint(Zenoh.stampMs(writtenNs));
        }
        return head;
    }

    /** Where drops of a topic or key on its way here are reported. For a device or a command they raise a finding. */
    public DropReport dropsOf(String name, boolean isCommand) {
        return isPico || isCommand ? context.link().exchange().dropsOf(name) : context.drops().ofOthers;
    }

    public int count(DeclarationKind kind) {
        return (int) declared.keySet().stream().filter(id -> id.kind() == kind).count();
    }
}
