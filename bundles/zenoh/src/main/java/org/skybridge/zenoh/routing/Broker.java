package org.skybridge.zenoh.routing;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.LinkState;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.session.SessionQuota;
import org.skybridge.zenoh.session.SessionSender;
import org.skybridge.zenoh.session.Traffic;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.session.ZenohDrops;
import org.skybridge.zenoh.session.ZenohSession;

/** Zenoh's own routing on one link. The broker keeps the declarations, and takes each sample to its subscribers. */
public final class Broker {
    /** Tells when a message would have arrived with the least delay from its writer; never after it did arrive. */
    public interface Dating {
        /** For a sample or a query that comes straight from its writer. */
        long ofNewest(Face from, Payload body, long receivedNs);

        /** For a sample from a cache, which counts as old unless it is known not to be. */
        long ofHistory(Face from, Payload put, long receivedNs);
    }

    /** Hears what the sessions do. The gateway's own endpoints follow the sessions through this interface. */
    public interface Observer {
        default void onOpened(Face face) {}

        default void onDeclaration(Declaration declaration, boolean made) {}

        default void onPublisher(Interest publisher, boolean made) {}

        /**
         * A sample has come under a key that the gateway does not subscribe to. If the gateway subscribes during this
         * call, it still gets that sample.
         */
        default void onUnsubscribedKey(Face from, KeyExpr key) {}

        /** Some session's {@link AccessControl} now answers differently. */
        default void onAccessChanged() {}

        /** A router has told all that it had for one of the gateway's interests. */
        default void onInterestAnswered() {}

        default void onClosed(Face face) {}
    }

    public final DeclarationTable declarations = new DeclarationTable();
    final InterestTable interests;
    public final QueryTable queries;
    private final UpstreamInterests upstream;
    private final MessageDemux demux;

    private final ZenohContext context;
    private final ZenohDrops drops;
    private final Message message;
    private final boolean dials;
    final Dating dating;
    BiConsumer<Face, List<LinkState>> onGossip = (from, states) -> {};
    private Observer observer = new Observer() {};

    /** @param dials whether the link is a client, which knows of others only through its router */
    public Broker(ZenohContext context, Dating dating, boolean dials) {
        this.dating = dating;
        this.dials = dials;
        this.context = context;
        this.drops = context.drops();
        this.message = context.message();
        this.interests = new InterestTable(message, declarations);
        this.queries = new QueryTable(context, declarations);
        this.demux = new MessageDemux(context, this);
        this.upstream = new UpstreamInterests(message);
    }

    public void observe(Observer observer) {
        this.observer = observer;
    }

    public void hearGossip(BiConsumer<Face, List<LinkState>> listener) {
        onGossip = listener;
    }

    /** Notes the peers that a session has a connection to. Nothing is relayed between it and them. */
    public void setDirectLinks(Face face, Set<Zid> links, Collection<Face> others) {
        List<Face> before = others.stream().filter(face::reachesDirectly).toList();
        face.directLinks = links;
        for (Face other : others) {
            if (face.reachesDirectly(other) != before.contains(other)) {
                declarations.invalidateRoutes();
                face.declared.values().forEach(declaration -> interests.onVisibilityChanged(declaration, other));
                other.declared.values().forEach(declaration -> interests.onVisibilityChanged(declaration, face));
            }
        }
    }

    /** Adds a session that has opened. Its network messages are to go to the returned face. */
    public Face open(
            String id, ZenohSession session, Init remote, Init agreed, SessionSender sender, SessionQuota quota) {
        Face face = new Face(context, demux, id, session, remote, agreed, sender, quota);
        interests.open(face);
        observer.onOpened(face);
        return face;
    }

    /** Resolves all routes again, because an {@link AccessControl} now answers differently. */
    public void onAccessChanged() {
        declarations.invalidateRoutes();
        observer.onAccessChanged();
    }

    /**
     * Makes a session this link's way to a router. The router is told all that the gateway declares, and is asked for
     * all that the gateway watches.
     */
    public void connectUpstream(Face face) {
        // In this order, a writer's token comes before its samples.
        upstream.join(face);
        interests.tellEverything(face);
    }

    public void close(Face face) {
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
        face.access.onDeclared(declaration);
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
    public Handle declare(Declaration declaration) {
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
            declaration.owner.access.onUndeclared(declaration);
        }
        changed(declaration, false);
    }

    private void changed(Declaration declaration, boolean made) {
        if (declaration.kind != DeclarationKind.TOKEN) {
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

    /** Tells a session of a key's subscribers as if it had asked, unless it has, until the handle is closed. */
    public Handle assumeInterest(Face face, KeyExpr key) {
        if (face.interests.values().stream()
                .anyMatch(each -> each.isPublisher() && each.key().equals(key))) {
            return () -> {};
        }
        return interests.assume(face, key);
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

    /**
     * Asks an upstream router to report a kind of declaration on a key, until the handle is closed. A link in the
     * router role hears all declarations anyway.
     */
    public Handle watch(DeclarationKind kind, KeyExpr key) {
        UpstreamInterests.Filter filter = new UpstreamInterests.Filter(kind, key);
        upstream.add(filter);
        return () -> upstream.remove(filter, this::undeclare);
    }

    /** Whether all that a {@link #watch} is for has been reported. */
    public boolean knowsAll(DeclarationKind kind, KeyExpr key) {
        return (!dials || upstream.hasRouter()) && upstream.isAnswered(new UpstreamInterests.Filter(kind, key));
    }

    void onAnswered(Face router, long interestId) {
        upstream.onAnswered(router, interestId);
        observer.onInterestAnswered();
    }

    /** Takes a sample to all that subscribe to its key, but not back to its sender. */
    void push(Face from, Resource resource, Payload sample, boolean reliable, long receivedNs, long nowNs) {
        if (resource.sampleVersion != declarations.version()) {
            resolve(from, resource);
        }
        PushDestination[] destinations = resource.destinations;
        Declaration.Handler[] handlers = resource.handlers;
        if (resource.refusal != null) {
            resource.refusal.increment();
        } else if (destinations.length + handlers.length == 0) {
            drops.noSubscriber.increment();
        }
        sample.writtenNs = resource.isDated ? dating.ofNewest(from, sample, receivedNs) : receivedNs;
        Traffic traffic = Zenoh.blocks(sample.qos)
                ? Traffic.BLOCKING
                : resource.isDurable && reliable ? Traffic.DURABLE : Traffic.SAMPLE;
        for (PushDestination destination : destinations) {
            boolean fresh = destination.needsFreshSamples();
            long fromNs = fresh ? sample.writtenNs : receivedNs;
            long expiresNs =
                    fresh || traffic == Traffic.SAMPLE ? context.options().expiresNs(fromNs) : SessionSender.NEVER;
            if (expiresNs <= nowNs) {
                destination.drops().dropped(DropReason.TOO_OLD, 1);
            } else if (fromNs < destination.sinceNs() && expiresNs != SessionSender.NEVER) {
                destination.drops().dropped(DropReason.BEFORE_SUBSCRIPTION, 1);
            } else {
                destination.startPush(
                        message.start(sample.buffer, sample.start, sample.length), sample.qos, sample.writtenNs);
                Traffic kind = destination.isCommand() ? Traffic.COMMAND : traffic;
                destination
                        .face()
                        .sender
                        .send(message, kind, resource.key, sample.qos, reliable, expiresNs, destination.drops());
                if (kind == Traffic.BLOCKING) {
                    from.waitFor(destination);
                }
            }
        }
        if (sample.isPut) {
            for (Declaration.Handler handler : handlers) {
                handler.onSample(from, resource.key, sample, receivedNs);
            }
        }
    }

    private void resolve(Face from, Resource resource) {
        KeyExpr key = resource.key;
        List<Declaration> subscribers = new ArrayList<>();
        resource.refusal = !from.mayUse(key) ? drops.notAllowed : from.refuses(key) ? drops.vehicleRefused : null;
        if (resource.refusal == null) {
            if (declarations.of(DeclarationKind.SUBSCRIBER).intersecting(key).stream()
                    .allMatch(each -> each.owner != null)) {
                observer.onUnsubscribedKey(from, key);
            }
            subscribers.addAll(declarations.of(DeclarationKind.SUBSCRIBER).intersecting(key));
            subscribers.removeIf(each -> each.isHiddenFrom(from));
        }
        if (subscribers.removeIf(each -> each.owner == null && !each.handler.accepts(key))) {
            resource.refusal = drops.hashMismatch;
        }
        if (subscribers.removeIf(Declaration::isRefused)) {
            resource.refusal = drops.vehicleRefused;
        }
        resource.handlers = subscribers.stream()
                .filter(each -> each.owner == null)
                .map(each -> each.handler)
                .toArray(Declaration.Handler[]::new);
        resource.destinations = destinations(subscribers, key, key.text()).toArray(PushDestination[]::new);
        KeyExpr caches = resource.destinations.length == 0 ? null : KeyExpr.parse(key + "/@adv/**");
        resource.isDurable = caches != null
                && !declarations.remote(DeclarationKind.QUERYABLE, caches).isEmpty();
        resource.isDated = resource.handlers.length > 0
                || Stream.of(resource.destinations).anyMatch(each -> each.needsFreshSamples() || each.face().isGateway);
        resource.sampleVersion = declarations.version();
    }

    /** Returns one destination for each session among the subscribers' owners. Findings about drops use the name. */
    public List<PushDestination> destinations(List<Declaration> subscribers, KeyExpr key, String name) {
        Map<Face, Long> sinceNs = new LinkedHashMap<>();
        for (Declaration subscriber : subscribers) {
            if (subscriber.owner != null) {
                long allowedNs = subscriber.owner.access.allowedSinceNs(subscriber.key);
                sinceNs.merge(subscriber.owner, Math.max(subscriber.sinceNs, allowedNs), Math::min);
            }
        }
        List<PushDestination> destinations = new ArrayList<>();
        boolean isCommand = !sinceNs.isEmpty() && context.vehicleOf(key) != null;
        sinceNs.forEach((face, since) -> destinations.add(new PushDestination(
                face, key, face.localScopes.idOf(key), since, isCommand, face.dropsOf(name, isCommand))));
        return destinations;
    }
}
