package org.skybridge.zenoh.routing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.WireReader;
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

    public final SessionSender sender;
    public final SessionQuota quota;
    final RemoteScopes remoteScopes;
    final LocalScopes localScopes;
    final QueryTable.PendingQueries pending;
    final Map<Id, Declaration> declared = new LinkedHashMap<>();
    final Map<Long, Interest> interests = new LinkedHashMap<>();
    AccessControl access = AccessControl.ALLOW_ALL;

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
        this.leadsToGateways = remote.zid().isGateway() || remote.mode() == Init.Mode.ROUTER;
        this.remoteScopes = new RemoteScopes(quota);
        this.localScopes = new LocalScopes(context.message(), sender, quota.memory, isPico);
        this.pending = new QueryTable.PendingQueries(agreed.requestMask());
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
        return access.refuses(key);
    }

    /** Where drops of a topic or key on its way here are reported. For a device they raise a finding. */
    DropReport dropsOf(String name) {
        return isPico ? context.link().exchange().dropsOf(name) : context.drops().ofOthers;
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
