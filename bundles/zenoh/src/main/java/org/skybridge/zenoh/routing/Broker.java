package org.skybridge.zenoh.routing;

import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.skybridge.api.Handle;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.KeyIndex;
import org.skybridge.zenoh.codec.LinkState;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.session.MessageHandler;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.DeclarationTable;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Interest;

/** Zenoh's own routing on one link. The broker keeps the declarations, and tells each party of those that concern it. */
public final class Broker {
    /** Hears what the sessions do. What it opens in return, it adds to the {@code held} of the cause. */
    public interface Observer {
        /** It takes effect only after this call, so a vehicle's claim is judged and sent ahead of its subscriber. */
        default void onDeclared(Face from, Declaration declaration) {}

        default void onPublisher(Interest publisher) {}

        /**
         * A sample has come under a key that the gateway does not subscribe to. Returns the handlers that are to get
         * the key's samples all the same, until the routes are next invalidated.
         */
        default List<Declaration.Handler> onUnsubscribedKey(Face from, KeyExpr key) {
            return List.of();
        }

        /** Some session's {@link AccessControl} now answers differently. */
        default void onAccessChanged() {}

        /** A router has told all that it had for one of the gateway's interests, or a session has ended. */
        default void onKnowledgeChanged() {}
    }

    /** Hears of the sessions' declarations on a key. */
    public interface Watcher {
        void onDeclaration(Declaration declaration, boolean made);
    }

    public final DeclarationTable declarations = new DeclarationTable();
    public final InterestTable interests;
    public final UpstreamInterests upstream;
    public final QueryTable queries;
    public final SampleRouter samples;
    public Observer observer = new Observer() {};
    public BiConsumer<Face, List<LinkState>> onGossip = (from, states) -> {};

    private final Map<DeclarationKind, KeyIndex<Watcher>> watchers = new EnumMap<>(DeclarationKind.class);

    /** @param dials whether the link is a client, which knows of others only through its router */
    public Broker(ZenohContext context, Dating dating, boolean dials) {
        this.interests = new InterestTable(context.message(), declarations);
        this.upstream = new UpstreamInterests(context.message(), dials);
        this.queries = new QueryTable(context, declarations, dating);
        this.samples = new SampleRouter(context, this, dating);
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

    /** Adds a session that has opened, and returns what is to take its network messages. */
    public MessageHandler open(Face face) {
        face.held.add(interests.open(face));
        return new MessageDemux(this, face);
    }

    /** Resolves all routes again, because an {@link AccessControl} now answers differently. */
    public void onAccessChanged() {
        declarations.invalidateRoutes();
        observer.onAccessChanged();
    }

    /**
     * Makes a session this link's way to a router. The router is asked for all that the gateway watches, and is told all
     * that the gateway declares, which it expects without asking.
     */
    public void connectUpstream(Face face) {
        // In this order, a writer's token comes before its samples.
        upstream.join(face);
        int everyKind = Zenoh.OF_SUBSCRIBERS | Zenoh.OF_QUERYABLES | Zenoh.OF_TOKENS;
        face.held.add(interests.assume(face, everyKind, KeyExpr.EVERYTHING));
    }

    public void close(Face face) {
        upstream.leave(face);
        List.copyOf(face.interests.values()).forEach(interest -> interest.held().close());
        List.copyOf(face.declared.values()).forEach(declaration -> declaration.held.close());
        queries.close(face);
        face.held.close();
        observer.onKnowledgeChanged();
    }

    /** Declares a token of the gateway's own. */
    public Handle declareToken(KeyExpr key) {
        return declare(DeclarationKind.TOKEN, key, Declaration.Handler.NONE, false);
    }

    /** Makes one of the gateway's own declarations. See {@link Declaration#complete}. */
    public Handle declare(DeclarationKind kind, KeyExpr key, Declaration.Handler handler, boolean complete) {
        return add(new Declaration(kind, key, null, handler, complete, 0));
    }

    /** Returns the declaration's {@code held}, which undeclares it. */
    Handles add(Declaration declaration) {
        declarations.of(declaration.kind).add(declaration.key, declaration);
        declaration.held.add(() -> {
            declarations.of(declaration.kind).remove(declaration.key, declaration);
            changed(declaration, false);
        });
        changed(declaration, true);
        return declaration.held;
    }

    private void changed(Declaration declaration, boolean made) {
        if (declaration.kind != DeclarationKind.TOKEN) {
            declarations.invalidateRoutes();
        }
        interests.onDeclaration(declaration, made);
        if (declaration.owner != null) {
            for (Watcher watcher : watchersOf(declaration.kind).intersecting(declaration.key)) {
                watcher.onDeclaration(declaration, made);
            }
        }
    }

    /** Tells the watcher of each later change on a key, and has an upstream router report them, until closed. */
    public Handle watch(DeclarationKind kind, KeyExpr key, Watcher watcher) {
        watchersOf(kind).add(key, watcher);
        return Handles.of(upstream.hold(kind, key), () -> watchersOf(kind).remove(key, watcher));
    }

    private KeyIndex<Watcher> watchersOf(DeclarationKind kind) {
        return watchers.computeIfAbsent(kind, unused -> new KeyIndex<>());
    }
}
