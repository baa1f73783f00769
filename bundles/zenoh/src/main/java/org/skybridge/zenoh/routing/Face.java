package org.skybridge.zenoh.routing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.Peer;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.session.MessageHandler;
import org.skybridge.zenoh.session.SessionQuota;
import org.skybridge.zenoh.session.SessionSender;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.session.ZenohSession;

/** An open session as the routing sees it: what the session has declared, and how to send to it. */
public final class Face implements MessageHandler {
    /** A declaration's number is unique within its kind. */
    record Id(DeclarationKind kind, long number) {}

    /** Unique on the link. */
    public final String id;

    public final Init remote;

    /** See {@link Init#isPico}. */
    public final boolean isPico;

    /** Whether the peer is a gateway, or a router behind which there may be gateways. */
    public final boolean leadsToGateways;

    /** Whether the peer itself is a gateway. */
    public final boolean isGateway;

    public final SessionSender sender;
    public final SessionQuota quota;
    final RemoteScopes remoteScopes;
    final LocalScopes localScopes;
    final PendingQueries pending;
    final Map<Id, Declaration> declared = new LinkedHashMap<>();
    final Map<Long, Interest> interests = new LinkedHashMap<>();
    AccessControl access = AccessControl.ALLOW_ALL;

    /** The peers that it has reported a connection to. */
    Set<Zid> directLinks = Set.of();

    private Predicate<KeyExpr> mayUse = key -> true;
    private Consumer<KeyExpr> onDenied = key -> {};
    private final Runnable resume;
    private final ZenohContext context;
    private final MessageDemux demux;
    private final ZenohSession session;

    Face(
            ZenohContext context,
            MessageDemux demux,
            String id,
            ZenohSession session,
            Init remote,
            Init agreed,
            SessionSender sender,
            SessionQuota quota) {
        this.context = context;
        this.demux = demux;
        this.id = id;
        this.session = session;
        this.remote = remote;
        this.sender = sender;
        this.quota = quota;
        this.isPico = remote.isPico();
        this.leadsToGateways = remote.leadsToGateways();
        this.isGateway = remote.zid().isGateway();
        this.resume = () -> session.pause(false);
        this.remoteScopes = new RemoteScopes(quota);
        this.localScopes = new LocalScopes(context.message(), sender, quota.memory, isPico);
        this.pending = new PendingQueries(agreed.requestMask());
    }

    @Override
    public void onHeard(long nowNs) {
        access.onHeard(nowNs);
    }

    @Override
    public void onMessages(WireReader in, boolean reliable, long receivedNs) throws MalformedException {
        demux.dispatch(this, in, reliable, receivedNs);
    }

    /** Call it before the session's first message. */
    public void restrict(AccessControl control) {
        access = control;
    }

    /** See {@link AccessControl#refuses}. */
    public boolean refuses(KeyExpr key) {
        return access.refuses(key) || !mayUse.test(key);
    }

    /** Limits the keys that the session may declare, send and ask on. Call it before the session's first message. */
    public void limitTo(Predicate<KeyExpr> keys, Consumer<KeyExpr> onDenied) {
        mayUse = keys;
        this.onDenied = onDenied;
    }

    /** For a key that the session itself has used, which is reported if it may not. */
    public boolean mayUse(KeyExpr key) {
        boolean allowed = mayUse.test(key);
        if (!allowed) {
            onDenied.accept(key);
        }
        return allowed;
    }

    public Peer peer() {
        return session.peer;
    }

    /** Routers are taken to reach each other, since a sample would circle if they did and the gateway relayed it. */
    boolean reachesDirectly(Face other) {
        return directLinks.contains(other.remote.zid())
                || other.directLinks.contains(remote.zid())
                || (remote.mode() == Init.Mode.ROUTER && other.remote.mode() == Init.Mode.ROUTER);
    }

    /**
     * Stops reading this session while too many of its blocking samples wait for a subscriber. A vehicle, a gateway and
     * a router are read on, since others depend on them.
     */
    void waitFor(PushDestination subscriber) {
        if (!leadsToGateways && !access.isVehicle() && subscriber.face().sender.awaitRoom(subscriber.key(), resume)) {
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
    WireWriter writeExtensions(WireWriter head, long qos, long writtenNs, boolean more) {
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

    /** A copy, in the order in which they were made. */
    public List<Declaration> declarations() {
        return List.copyOf(declared.values());
    }

    public int count(DeclarationKind kind) {
        return (int)
                declared.keySet().stream().filter(each -> each.kind() == kind).count();
    }

    public int publishers() {
        return (int) interests.values().stream().filter(Interest::isPublisher).count();
    }

    @Override
    public String toString() {
        return session.name();
    }
}
