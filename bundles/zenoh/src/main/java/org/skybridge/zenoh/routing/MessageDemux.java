package org.skybridge.zenoh.routing;

import org.skybridge.api.link.LinkContext;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.LinkState;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.ZenohContext;

/** Decodes network messages in place. Each message goes to the broker only once it has been read to its end. */
final class MessageDemux {
    private final LinkContext link;
    private final Broker broker;
    private final Payload payload = new Payload();
    private final QueryTable.RequestExtensions extensions = new QueryTable.RequestExtensions();

    MessageDemux(ZenohContext context, Broker broker) {
        this.link = context.link();
        this.broker = broker;
    }

    /** Reads to the end of a Frame, which has no length: it ends before the first byte that is no network message. */
    void dispatch(Face from, WireReader in, boolean reliable, long receivedNs) throws MalformedException {
        long nowNs = link.nowNs();
        while (in.remaining() > 0 && (in.peek() & Zenoh.ID) >= Zenoh.INTEREST) {
            int header = in.u8();
            switch (header & Zenoh.ID) {
                case Zenoh.PUSH -> {
                    Resource resource = resource(from, header, in);
                    payload.readExtensions(in, header);
                    payload.readPush(in);
                    broker.push(from, resource, payload, reliable, receivedNs, nowNs);
                }
                case Zenoh.REQUEST -> request(from, header, in, receivedNs);
                case Zenoh.RESPONSE -> response(from, header, in, receivedNs);
                case Zenoh.RESPONSE_FINAL -> {
                    long id = in.varint(32);
                    in.skipExtensions(header);
                    broker.queries.onFinal(from, id);
                }
                case Zenoh.DECLARE -> declaration(from, header, in, receivedNs);
                case Zenoh.INTEREST -> interest(from, header, in);
                default -> gossip(from, in.skipOam(header), in);
            }
        }
    }

    private void gossip(Face from, int length, WireReader in) throws MalformedException {
        if (length > 0 && from.remote.mode() == Init.Mode.PEER) {
            WireReader states = new WireReader().wrap(in.buffer(), in.at() - length, in.at());
            broker.onGossip.accept(from, LinkState.readAll(states));
        }
    }

    private void request(Face from, int header, WireReader in, long receivedNs) throws MalformedException {
        long id = in.varint(32);
        Resource resource = resource(from, header, in);
        extensions.reset();
        payload.stampMs = 0;
        for (boolean more = Zenoh.has(header, Zenoh.EXTENDED); more; ) {
            more = in.nextExtension();
            switch (in.extension()) {
                case Zenoh.EXT_QOS -> extensions.qos = in.extensionValue();
                case Zenoh.EXT_STAMP -> payload.stampMs = in.extensionValue();
                case Zenoh.EXT_TARGET -> extensions.target = in.extensionValue();
                case Zenoh.EXT_BUDGET -> extensions.budget = in.extensionValue();
                case Zenoh.EXT_TIMEOUT -> extensions.timeoutMs = in.extensionValue();
                case Zenoh.EXT_NODE_ID -> {}
                default -> in.ignoreExtension();
            }
        }
        if (extensions.target < Zenoh.BEST_MATCHING || extensions.target > Zenoh.ALL_COMPLETE) {
            throw MalformedException.unknown("query target", (int) extensions.target);
        }
        payload.readQuery(in);
        payload.writtenNs = broker.dating.ofNewest(from, payload, receivedNs);
        broker.queries.onRequest(from, id, resource, extensions, payload);
    }

    private void response(Face from, int header, WireReader in, long receivedNs) throws MalformedException {
        long id = in.varint(32);
        Scope scope = scope(from, header, in);
        int length = suffix(header, in);
        KeyExpr key = length == 0 && scope.prefix.isEmpty() ? null : resource(from, scope, length, in).key;
        payload.readExtensions(in, header);
        payload.readResponse(in);
        broker.queries.onResponse(from, id, key, payload, broker.dating, receivedNs);
    }

    private void declaration(Face from, int outer, WireReader in, long receivedNs) throws MalformedException {
        long interestId = Zenoh.has(outer, Zenoh.ANSWERS_INTEREST) ? in.varint(32) : -1;
        in.extensionOr(outer, Zenoh.EXT_NODE_ID, 0);
        int header = in.u8();
        int what = header & Zenoh.ID;
        DeclarationKind kind = DeclarationKind.of(what);
        if (what == Zenoh.DECLARE_FINAL) {
            in.skipExtensions(header);
            broker.onAnswered(from, interestId);
        } else if (what == Zenoh.DECLARE_KEY || what == Zenoh.UNDECLARE_KEY) {
            keyDeclaration(from, header, in);
        } else if (kind == null) {
            throw MalformedException.unknown("declaration", what);
        } else if (what == kind.declare) {
            Face.Id id = new Face.Id(kind, in.varint(32));
            int scopeId = (int) in.varint(16);
            Scope scope = scope(from, scopeId, Zenoh.has(header, Zenoh.SENDERS_SCOPE));
            KeyExpr key = RemoteScopes.parse(text(scope, header, in));
            boolean complete = (in.extensionOr(header, Zenoh.EXT_QUERYABLE_INFO, 0) & 1) != 0;
            if (!from.mayUse(key)) {
                return;
            }
            from.quota.charge(key.text());
            boolean isOwnScope = Zenoh.has(header, Zenoh.SENDERS_SCOPE) && scope.prefix.equals(key.text());
            if (kind == DeclarationKind.TOKEN
                    && isOwnScope
                    && !from.leadsToGateways
                    && key.text().startsWith("@ros2_lv/")) {
                from.remoteScopes.onEntityToken(id.number(), scopeId);
            }
            broker.declare(from, id, new Declaration(kind, key, from, complete, receivedNs));
        } else {
            Face.Id id = new Face.Id(kind, in.varint(32));
            in.extensionOr(header, Zenoh.EXT_UNDECLARED_KEY, 0);
            if (kind == DeclarationKind.TOKEN) {
                from.remoteScopes.onTokenGone(id.number());
            }
            broker.undeclare(from, id);
        }
    }

    private static void keyDeclaration(Face from, int header, WireReader in) throws MalformedException {
        int id = (int) in.varint(16);
        if ((header & Zenoh.ID) == Zenoh.DECLARE_KEY) {
            // No flag says whose scope this is, so the sender's is tried first.
            int within = (int) in.varint(16);
            from.remoteScopes.put(id, text(scope(from, within, from.remoteScopes.find(within) != null), header, in));
        } else {
            from.remoteScopes.remove(id);
        }
        in.skipExtensions(header);
    }

    private void interest(Face from, int header, WireReader in) throws MalformedException {
        long id = in.varint(32);
        if (!Zenoh.has(header, Zenoh.CURRENT | Zenoh.FUTURE)) {
            in.extensionOr(header, Zenoh.EXT_NODE_ID, 0);
            broker.withdraw(from, id);
            return;
        }
        int options = in.u8();
        KeyExpr key = Zenoh.has(options, Zenoh.RESTRICTED)
                ? RemoteScopes.parse(text(scope(from, options, in), options, in))
                : KeyExpr.EVERYTHING;
        in.extensionOr(header, Zenoh.EXT_NODE_ID, 0);
        Interest interest = new Interest(from, id, options, key);
        // An interest in current declarations alone is not kept, because zenoh-pico may give it the id of a standing
        // one.
        if (Zenoh.has(header, Zenoh.FUTURE)) {
            from.quota.charge(key.text());
            broker.register(interest);
        }
        if (Zenoh.has(header, Zenoh.CURRENT)) {
            broker.interests.answer(interest, Zenoh.has(header, Zenoh.FUTURE));
        }
    }

    private static Resource resource(Face from, int flags, WireReader in) throws MalformedException {
        return resource(from, scope(from, flags, in), suffix(flags, in), in);
    }

    private static Resource resource(Face from, Scope scope, int suffixLength, WireReader in)
            throws MalformedException {
        return from.remoteScopes.resource(scope, in.array(), in.at() - suffixLength, suffixLength);
    }

    private static String text(Scope scope, int flags, WireReader in) throws MalformedException {
        return RemoteScopes.bounded(scope.prefix + in.passedText(suffix(flags, in)));
    }

    private static int suffix(int flags, WireReader in) throws MalformedException {
        return Zenoh.has(flags, Zenoh.SUFFIX) ? in.skipSized() : 0;
    }

    private static Scope scope(Face from, int flags, WireReader in) throws MalformedException {
        return scope(from, (int) in.varint(16), Zenoh.has(flags, Zenoh.SENDERS_SCOPE));
    }

    private static Scope scope(Face from, int id, boolean senders) throws MalformedException {
        Scope scope =
                id == 0 ? from.remoteScopes.root : senders ? from.remoteScopes.find(id) : from.localScopes.find(id);
        if (scope == null) {
            throw new MalformedException("key " + id + " was never declared");
        }
        return scope;
    }
}
