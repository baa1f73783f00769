package org.skybridge.zenoh;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireWriter;

/** Zenoh's own routing on one link: it keeps the declarations, and takes each sample to its subscribers. */
final class Broker {
    /** A Push with no QoS extension. */
    static final long DEFAULT_QOS = -1;

    /** Hears what the sessions do. */
    interface Observer {
        default void onDeclaration(Declaration declaration, boolean made) {}

        default void onPublisher(Interest publisher, boolean made) {}

        /** A sample has come under a key that the gateway does not subscribe to. It may subscribe now. */
        default void onUnclaimedKey(Face from, KeyExpr key) {}

        /** A vehicle has been refused, or is served now. */
        default void onVehicles() {}

        default void onClosed(Face face) {}
    }

    final Declarations declarations = new Declarations();
    final Interests interests;
    final Queries queries;
    final Vehicles vehicles;
    final Upstream upstream;

    private final Node node;
    private final Drops drops;
    private final Message message;
    private Observer observer = new Observer() {};

    Broker(Node node) {
        this.node = node;
        this.drops = node.drops();
        this.message = node.message();
        this.interests = new Interests(message, declarations);
        this.queries = new Queries(node, declarations, this::refuses);
        this.vehicles = new Vehicles(node.link(), declarations, queries, () -> observer.onVehicles());
        this.upstream = new Upstream(message);
    }

    private boolean refuses(Face face, KeyExpr key) {
        return vehicles.refuses(face, key);
    }

    void observe(Observer observer) {
        this.observer = observer;
    }

    void open(Face face) {
        interests.open(face);
    }

    /** The session leads to a router, which is told all that the gateway declares, and asked for what it watches. */
    void join(Face face) {
        // In this order, a writer's token comes before its samples.
        upstream.join(face);
        interests.tellEverything(face);
    }

    void close(Face face) {
        upstream.leave(face);
        List.copyOf(face.interests.keySet()).forEach(id -> withdraw(face, id));
        interests.close(face);
        List.copyOf(face.declared.keySet()).forEach(id -> undeclare(face, id));
        queries.close(face);
        observer.onClosed(face);
    }

    /** A second declaration under one id replaces the first. */
    void declare(Face face, Face.Id id, Declaration declaration) {
        Declaration earlier = face.declared.get(id);
        if (earlier != null && earlier.key.equals(declaration.key) && earlier.complete == declaration.complete) {
            face.quota.refund(earlier.key.text());
            return;
        }
        face.declared.put(id, declaration);
        vehicles.onDeclared(face, declaration);
        add(declaration);
        if (earlier != null) {
            face.quota.refund(earlier.key.text());
            remove(earlier);
        }
    }

    void undeclare(Face face, Face.Id id) {
        Declaration declaration = face.declared.remove(id);
        if (declaration != null) {
            face.quota.refund(declaration.key.text());
            remove(declaration);
        }
    }

    /** Makes one of the gateway's own declarations. */
    Handle declare(Declaration declaration) {
        add(declaration);
        return () -> remove(declaration);
    }

    private void add(Declaration declaration) {
        declarations.of(declaration.kind).add(declaration.key, declaration);
        changed(declaration, true);
    }

    private void remove(Declaration declaration) {
        declarations.of(declaration.kind).remove(declaration.key, declaration);
        if (declaration.owner != null) {
            vehicles.onUndeclared(declaration.owner, declaration);
        }
        changed(declaration, false);
    }

    private void changed(Declaration declaration, boolean made) {
        if (declaration.kind != Kind.TOKEN) {
            declarations.invalidateRoutes();
        }
        interests.onDeclaration(declaration, made);
        if (declaration.owner != null) {
            observer.onDeclaration(declaration, made);
        }
    }

    /** Keeps an interest in future declarations. */
    void register(Interest interest) {
        withdraw(interest.owner(), interest.id());
        interest.owner().interests.put(interest.id(), interest);
        interests.add(interest);
        if (interest.isPublisher()) {
            observer.onPublisher(interest, true);
        }
    }

    void withdraw(Face face, long id) {
        Interest interest = face.interests.remove(id);
        if (interest != null) {
            face.quota.refund(interest.key().text());
            interests.remove(interest);
            if (interest.isPublisher()) {
                observer.onPublisher(interest, false);
            }
        }
    }

    /** Has an upstream router report a kind of declaration on a key. A router link knows them all anyway. */
    Handle watch(Kind kind, KeyExpr key) {
        Upstream.Wish wish = new Upstream.Wish(kind, key);
        upstream.add(wish);
        return () -> upstream.remove(wish, this::undeclare);
    }

    /** Takes a sample to all that subscribe to its key, but not back to its sender. */
    void push(Face from, Route route, long qos, Payload sample, boolean reliable, long receivedNs, long nowNs) {
        if (route.sampleVersion != declarations.version()) {
            resolve(from, route);
        }
        Target[] targets = route.targets;
        Declaration.Local[] locals = route.locals;
        if (route.refusal != null) {
            route.refusal.increment();
        } else if (targets.length + locals.length == 0) {
            drops.noSubscriber.increment();
        }
        long expiresNs = receivedNs + node.options().maxAgeNs();
        for (Target target : targets) {
            if (expiresNs <= nowNs) {
                target.drops().dropped(DropReason.TOO_OLD, 1);
            } else if (receivedNs < target.sinceNs()) {
                target.drops().dropped(DropReason.BEFORE_SUBSCRIPTION, 1);
            } else {
                WireWriter head = message.start(sample.buffer, sample.start, sample.length);
                if (qos == DEFAULT_QOS) {
                    target.startPush(head, 0);
                } else {
                    target.startPush(head, Wire.EXTENDED).u8(Wire.EXT_QOS).varint(qos);
                }
                target.face().outbox.send(message, reliable, expiresNs, target.drops());
            }
        }
        if (sample.isPut) {
            for (Declaration.Local local : locals) {
                local.onSample(from, sample, receivedNs);
            }
        }
    }

    private void resolve(Face from, Route route) {
        KeyExpr key = route.key;
        List<Declaration> subscribers = new ArrayList<>();
        route.refusal = vehicles.refuses(from, key) ? drops.vehicleRefused : null;
        if (route.refusal == null) {
            if (declarations.of(Kind.SUBSCRIBER).intersecting(key).stream().allMatch(each -> each.owner != null)) {
                observer.onUnclaimedKey(from, key);
            }
            subscribers.addAll(declarations.of(Kind.SUBSCRIBER).intersecting(key));
            subscribers.removeIf(each -> each.isOf(from));
        }
        if (subscribers.removeIf(each -> each.owner == null && !each.local.accepts(key))) {
            route.refusal = drops.hashMismatch;
        }
        if (subscribers.removeIf(vehicles::refuses)) {
            route.refusal = drops.vehicleRefused;
        }
        route.locals = subscribers.stream()
                .filter(each -> each.owner == null)
                .map(each -> each.local)
                .toArray(Declaration.Local[]::new);
        route.targets = targets(subscribers, key, key.text()).toArray(Target[]::new);
        route.sampleVersion = declarations.version();
    }

    /** One for each session among the subscribers' owners. Findings about drops use the name. */
    List<Target> targets(List<Declaration> subscribers, KeyExpr key, String name) {
        Map<Face, Long> sinceNs = new LinkedHashMap<>();
        for (Declaration subscriber : subscribers) {
            if (subscriber.owner != null) {
                sinceNs.merge(subscriber.owner, vehicles.servedSinceNs(subscriber), Math::min);
            }
        }
        List<Target> targets = new ArrayList<>();
        sinceNs.forEach(
                (face, since) -> targets.add(new Target(face, key, face.aliases.of(key), since, face.dropsOf(name))));
        return targets;
    }
}
