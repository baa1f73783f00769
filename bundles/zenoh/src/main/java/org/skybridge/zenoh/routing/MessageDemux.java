package org.skybridge.zenoh.routing;

import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.LinkState;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.MessageHandler;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Interest;
import org.skybridge.zenoh.tables.RemoteScopes;
import org.skybridge.zenoh.tables.Resource;
import org.skybridge.zenoh.tables.Scope;

/** Decodes one session's network messages in place. Each takes effect only once it has been read to its end. */
final class MessageDemux implements MessageHandler {
    private final Broker broker;
    private final Face from;
    private final Payload payload = new Payload();

    MessageDemux(Broker broker, Face from) {
        this.broker = broker;
        this.from = from;
    }

    @Override
    public void onHeard(long nowNs) {
        if (from.access != null) {
            from.access.onHeard(nowNs);
        }
    }

    /** Reads to the end of a Frame, which has no length: it ends before the first byte that is no network message. */
    @Override
    public void onMessages(WireReader in, boolean reliable, long receivedNs) throws MalformedException {
        payload.receivedNs = receivedNs;
        while (in.remaining() > 0 && (in.peek() & Zenoh.ID) >= Zenoh.INTEREST) {
            int header = in.u8();
            switch (header & Zenoh.ID) {
                case Zenoh.PUSH -> {
                    Resource resource = resource(scope(header, in), suffix(header, in), in);
                    broker.samples.push(
                            from, resource, payload.readExtensions(in, header).readPush(in), reliable);
                }
                case Zenoh.REQUEST -> {
                    long id = in.varint(32);
                    Resource resource = resource(scope(header, in), suffix(header, in), in);
                    broker.queries.onRequest(
                            from,
                            id,
                            resource,
                            payload.readExtensions(in, header).readQuery(in));
                }
                case Zenoh.RESPONSE -> response(header, in);
                case Zenoh.RESPONSE_FINAL -> {
                    long id = in.varint(32);
                    in.skipExtensions(header);
                    broker.queries.onFinal(from, id);
                }
                case Zenoh.DECLARE -> declaration(header, in);
                case Zenoh.INTEREST -> interest(header, in);
                default -> gossip(in.skipOam(header), in);
            }
        }
    }

    private void gossip(int length, WireReader in) throws MalformedException {
        if (length > 0 && from.remote.mode() == Init.Mode.PEER) {
            WireReader states = new WireReader().wrap(in.buffer(), in.at() - length, in.at());
            broker.onGossip.accept(from, LinkState.readAll(states));
        }
    }

    private void response(int header, WireReader in) throws MalformedException {
        long id = in.varint(32);
        Scope scope = scope(header, in);
        int length = suffix(header, in);
        KeyExpr key = length == 0 && scope.prefix.isEmpty() ? null : resource(scope, length, in).key;
        broker.queries.onResponse(
                from, id, key, payload.readExtensions(in, header).readResponse(in));
    }

    private void declaration(int outer, WireReader in) throws MalformedException {
        long interestId = Zenoh.has(outer, Zenoh.ANSWERS_INTEREST) ? in.varint(32) : -1;
        in.extensionOr(outer, Zenoh.EXT_NODE_ID, 0);
        int header = in.u8();
        int what = header & Zenoh.ID;
        DeclarationKind kind = DeclarationKind.of(what);
        if (what == Zenoh.DECLARE_FINAL) {
            in.skipExtensions(header);
            broker.upstream.onAnswered(from, interestId);
            broker.observer.onKnowledgeChanged();
        } else if (what == Zenoh.DECLARE_KEY || what == Zenoh.UNDECLARE_KEY) {
            keyDeclaration(header, in);
        } else if (kind == null) {
            throw MalformedException.unknown("declaration", what);
        } else if (what == kind.declare) {
            declare(new Face.Id(kind, in.varint(32)), header, in);
        } else {
            Declaration declaration = from.declared.get(new Face.Id(kind, in.varint(32)));
            in.extensionOr(header, Zenoh.EXT_UNDECLARED_KEY, 0);
            if (declaration != null) {
                declaration.held.close();
            }
        }
    }

    /** A second declaration under one id replaces the first. */
    private void declare(Face.Id id, int header, WireReader in) throws MalformedException {
        int scopeId = (int) in.varint(16);
        Scope scope = scope(scopeId, Zenoh.has(header, Zenoh.SENDERS_SCOPE));
        KeyExpr key = RemoteScopes.parse(text(scope, header, in));
        boolean complete = (in.extensionOr(header, Zenoh.EXT_QUERYABLE_INFO, 0) & 1) != 0;
        Declaration earlier = from.declared.get(id);
        if (!from.mayUse(key) || (earlier != null && earlier.key.equals(key) && earlier.complete == complete)) {
            return;
        }
        Declaration made =
                new Declaration(id.kind(), key, from, Declaration.Handler.NONE, complete, payload.receivedNs);
        made.held.add(from.quota.charge(key.text()));
        boolean isOwnScope = Zenoh.has(header, Zenoh.SENDERS_SCOPE) && scope.prefix.equals(key.text());
        boolean isEntity = id.kind() == DeclarationKind.TOKEN && key.text().startsWith("@ros2_lv/");
        if (isOwnScope && isEntity && !from.leadsToGateways) {
            made.held.add(from.remoteScopes.retireOnClose(scopeId));
        }
        from.declared.put(id, made);
        made.held.add(() -> from.declared.remove(id, made));
        broker.observer.onDeclared(from, made);
        broker.add(made);
        if (earlier != null) {
            earlier.held.close();
        }
    }

    private void keyDeclaration(int header, WireReader in) throws MalformedException {
        int id = (int) in.varint(16);
        if ((header & Zenoh.ID) == Zenoh.DECLARE_KEY) {
            // No flag says whose scope this is, so the sender's is tried first.
            int within = (int) in.varint(16);
            from.remoteScopes.put(id, text(scope(within, from.remoteScopes.find(within) != null), header, in));
        } else {
            from.remoteScopes.remove(id);
        }
        in.skipExtensions(header);
    }

    private void interest(int header, WireReader in) throws MalformedException {
        long id = in.varint(32);
        boolean current = Zenoh.has(header, Zenoh.CURRENT);
        boolean future = Zenoh.has(header, Zenoh.FUTURE);
        int options = current || future ? in.u8() : 0;
        KeyExpr key = Zenoh.has(options, Zenoh.RESTRICTED)
                ? RemoteScopes.parse(text(scope(options, in), options, in))
                : KeyExpr.EVERYTHING;
        in.extensionOr(header, Zenoh.EXT_NODE_ID, 0);

        // An interest in current declarations alone replaces none: zenoh-pico may give it the id of a standing one.
        Interest earlier = future || !current ? from.interests.remove(id) : null;
        if (earlier != null) {
            earlier.held().close();
        }
        Interest interest = new Interest(from, id, options, key, new Handles());
        if (future) {
            interest.held().add(from.quota.charge(key.text()));
            interest.held().add(broker.interests.add(interest));
            from.interests.put(id, interest);
            if (interest.isPublisher()) {
                broker.observer.onPublisher(interest);
            }
        }
        if (current) {
            broker.interests.answer(interest, future);
        }
    }

    private Resource resource(Scope scope, int suffixLength, WireReader in) throws MalformedException {
        return from.remoteScopes.resource(scope, in.array(), in.at() - suffixLength, suffixLength);
    }

    private static String text(Scope scope, int flags, WireReader in) throws MalformedException {
        return RemoteScopes.bounded(scope.prefix + in.passedText(suffix(flags, in)));
    }

    private static int suffix(int flags, WireReader in) throws MalformedException {
        return Zenoh.has(flags, Zenoh.SUFFIX) ? in.skipSized() : 0;
    }

    private Scope scope(int flags, WireReader in) throws MalformedException {
        return scope((int) in.varint(16), Zenoh.has(flags, Zenoh.SENDERS_SCOPE));
    }

    private Scope scope(int id, boolean senders) throws MalformedException {
        Scope scope =
                id == 0 ? from.remoteScopes.root : senders ? from.remoteScopes.find(id) : from.localScopes.find(id);
        if (scope == null) {
            throw new MalformedException("key " + id + " was never declared");
        }
        return scope;
    }
}
