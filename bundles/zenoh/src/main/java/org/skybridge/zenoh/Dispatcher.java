package org.skybridge.zenoh;

import org.skybridge.api.link.LinkContext;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireReader;

/** Decodes network messages in place and hands each to the broker, once it has been read to its end. */
final class Dispatcher {
    private final LinkContext link;
    private final Broker broker;
    private final Payload payload = new Payload();
    private final Queries.Terms terms = new Queries.Terms();

    Dispatcher(Node node, Broker broker) {
        this.link = node.link();
        this.broker = broker;
    }

    /** Reads to the end of a Frame, which has no length: it ends before the first byte that is no network message. */
    void dispatch(Face from, WireReader in, boolean reliable, long receivedNs) throws MalformedException {
        long nowNs = link.nowNs();
        while (in.remaining() > 0 && (in.peek() & Wire.ID) >= Wire.INTEREST) {
            int header = in.u8();
            switch (header & Wire.ID) {
                case Wire.PUSH -> {
                    Route route = route(from, header, in);
                    long qos = in.extensionOr(header, Wire.EXT_QOS, Broker.DEFAULT_QOS);
                    payload.readPush(in);
                    broker.push(from, route, qos, payload, reliable, receivedNs, nowNs);
                }
                case Wire.REQUEST -> request(from, header, in, receivedNs);
                case Wire.RESPONSE -> response(from, header, in, receivedNs);
                case Wire.RESPONSE_FINAL -> {
                    long id = in.varint(32);
                    in.skipExtensions(header);
                    broker.queries.onFinal(from, id);
                }
                case Wire.DECLARE -> declaration(from, header, in, receivedNs);
                case Wire.INTEREST -> interest(from, header, in);
                default -> in.skipOam(header);
            }
        }
    }

    private void request(Face from, int header, WireReader in, long receivedNs) throws MalformedException {
        long id = in.varint(32);
        Route route = route(from, header, in);
        terms.reset();
        for (boolean more = Wire.has(header, Wire.EXTENDED); more; ) {
            more = in.nextExtension();
            switch (in.extension()) {
                case Wire.EXT_QOS -> terms.qos = in.extensionValue();
                case Wire.EXT_TARGET -> terms.target = in.extensionValue();
                case Wire.EXT_BUDGET -> terms.budget = in.extensionValue();
                case Wire.EXT_TIMEOUT -> terms.timeoutMs = in.extensionValue();
                case Wire.EXT_NODE_ID -> {}
                default -> in.ignoreExtension();
            }
        }
        if (terms.target < Wire.BEST_MATCHING || terms.target > Wire.ALL_COMPLETE) {
            throw MalformedException.unknown("query target", (int) terms.target);
        }
        payload.readQuery(in);
        broker.queries.onRequest(from, id, route, terms, payload, receivedNs);
    }

    private void response(Face from, int header, WireReader in, long receivedNs) throws MalformedException {
        long id = in.varint(32);
        Scope scope = scope(from, header, in);
        int length = suffix(header, in);
        KeyExpr key = length == 0 && scope.prefix.isEmpty() ? null : route(from, scope, length, in).key;
        int restAt = in.at();
        in.skipExtensions(header);
        payload.readResponse(in);
        broker.queries.onResponse(from, id, key, header & Wire.EXTENDED, restAt, payload, receivedNs);
    }

    private void declaration(Face from, int outer, WireReader in, long receivedNs) throws MalformedException {
        if (Wire.has(outer, Wire.ANSWERS_INTEREST)) {
            in.varint(32);
        }
        in.extensionOr(outer, Wire.EXT_NODE_ID, 0);
        int header = in.u8();
        int what = header & Wire.ID;
        Kind kind = Kind.of(what);
        if (what == Wire.DECLARE_FINAL) {
            in.skipExtensions(header);
        } else if (what == Wire.DECLARE_KEY || what == Wire.UNDECLARE_KEY) {
            keyDeclaration(from, header, in);
        } else if (kind == null) {
            throw MalformedException.unknown("declaration", what);
        } else if (what == kind.declare) {
            Face.Id id = new Face.Id(kind, in.varint(32));
            KeyExpr key = Scopes.parse(text(scope(from, header, in), header, in));
            boolean complete = (in.extensionOr(header, Wire.EXT_QUERYABLE_INFO, 0) & 1) != 0;
            from.quota.charge(key.text());
            broker.declare(from, id, new Declaration(kind, key, from, complete, receivedNs));
        } else {
            Face.Id id = new Face.Id(kind, in.varint(32));
            in.extensionOr(header, Wire.EXT_UNDECLARED_KEY, 0);
            broker.undeclare(from, id);
        }
    }

    private static void keyDeclaration(Face from, int header, WireReader in) throws MalformedException {
        int id = (int) in.varint(16);
        Scope scope = null;
        if ((header & Wire.ID) == Wire.DECLARE_KEY) {
            // No flag says whose scope this is.
            int within = (int) in.varint(16);
            scope = new Scope(text(scope(from, within, from.scopes.find(within) != null), header, in));
            from.quota.charge(scope.prefix);
        }
        in.skipExtensions(header);
        Scope earlier = from.scopes.replace(id, scope);
        if (earlier != null) {
            from.quota.refund(earlier.prefix);
        }
    }

    private void interest(Face from, int header, WireReader in) throws MalformedException {
        long id = in.varint(32);
        if (!Wire.has(header, Wire.CURRENT | Wire.FUTURE)) {
            in.extensionOr(header, Wire.EXT_NODE_ID, 0);
            broker.withdraw(from, id);
            return;
        }
        int options = in.u8();
        KeyExpr key = Wire.has(options, Wire.RESTRICTED)
                ? Scopes.parse(text(scope(from, options, in), options, in))
                : KeyExpr.EVERYTHING;
        in.extensionOr(header, Wire.EXT_NODE_ID, 0);
        Interest interest = new Interest(from, id, options, key);
        // One for the present alone is not kept: zenoh-pico may give it the id of a standing one.
        if (Wire.has(header, Wire.FUTURE)) {
            from.quota.charge(key.text());
            broker.register(interest);
        }
        if (Wire.has(header, Wire.CURRENT)) {
            broker.interests.answer(interest, Wire.has(header, Wire.FUTURE));
        }
    }

    private static Route route(Face from, int flags, WireReader in) throws MalformedException {
        return route(from, scope(from, flags, in), suffix(flags, in), in);
    }

    private static Route route(Face from, Scope scope, int suffixLength, WireReader in) throws MalformedException {
        return from.scopes.route(scope, in.array(), in.at() - suffixLength, suffixLength);
    }

    private static String text(Scope scope, int flags, WireReader in) throws MalformedException {
        return Scopes.bounded(scope.prefix + in.passedText(suffix(flags, in)));
    }

    private static int suffix(int flags, WireReader in) throws MalformedException {
        return Wire.has(flags, Wire.SUFFIX) ? in.skipSized() : 0;
    }

    private static Scope scope(Face from, int flags, WireReader in) throws MalformedException {
        return scope(from, (int) in.varint(16), Wire.has(flags, Wire.SENDERS_SCOPE));
    }

    private static Scope scope(Face from, int id, boolean senders) throws MalformedException {
        Scope scope = id == 0 ? from.scopes.root : senders ? from.scopes.find(id) : from.aliases.find(id);
        if (scope == null) {
            throw new MalformedException("key " + id + " was never declared");
        }
        return scope;
    }
}
