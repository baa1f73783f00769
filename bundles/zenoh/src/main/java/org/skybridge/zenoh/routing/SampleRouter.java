package org.skybridge.zenoh.routing;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.route.Expiry;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.Traffic;
import org.skybridge.zenoh.session.ZenohContext;
import org.skybridge.zenoh.session.ZenohDrops;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.PushDestination;
import org.skybridge.zenoh.tables.Resource;

/** Takes each sample to all that subscribe to its key, but not back to its sender. */
public final class SampleRouter {
    private final ZenohContext context;
    private final Broker broker;
    private final Dating dating;

    SampleRouter(ZenohContext context, Broker broker, Dating dating) {
        this.context = context;
        this.broker = broker;
        this.dating = dating;
    }

    void push(Face from, Resource resource, Payload sample, boolean reliable) {
        Resource.SampleRoute route = resource.samples;
        if (route == null || route.version() != broker.declarations.version()) {
            route = resource.samples = resolve(from, resource.key);
        }
        if (route.refusal() != null) {
            route.refusal().increment();
        }
        sample.writtenNs = route.isDated() ? dating.ofNewest(from, sample) : sample.receivedNs;
        Traffic traffic = Zenoh.blocks(sample.qos)
                ? Traffic.BLOCKING
                : route.isDurable() && reliable ? Traffic.DURABLE : Traffic.SAMPLE;
        for (PushDestination to : route.destinations()) {
            relay(from, to, sample, traffic, reliable);
        }
        for (int i = 0; sample.isPut && i < route.handlers().length; i++) {
            route.handlers()[i].onSample(from, resource.key, sample);
        }
    }

    private void relay(Face from, PushDestination to, Payload sample, Traffic traffic, boolean reliable) {
        boolean fresh = to.needsFreshSamples();
        long fromNs = fresh ? sample.writtenNs : sample.receivedNs;
        long expiresNs = fresh || traffic == Traffic.SAMPLE ? context.options().expiresNs(fromNs) : Expiry.NEVER;
        if (expiresNs <= context.link().nowNs()) {
            to.drops().dropped(DropReason.TOO_OLD, 1);
        } else if (fromNs < to.sinceNs() && expiresNs != Expiry.NEVER) {
            to.drops().dropped(DropReason.BEFORE_SUBSCRIPTION, 1);
        } else {
            WireWriter head = context.message().start(sample.buffer, sample.start, sample.length);
            to.startPush(head, sample.qos, sample.writtenNs);
            to.send(traffic, sample.qos, reliable, expiresNs);
            if (traffic == Traffic.BLOCKING && !to.isCommand()) {
                from.waitFor(to);
            }
        }
    }

    private Resource.SampleRoute resolve(Face from, KeyExpr key) {
        ZenohDrops drops = context.drops();
        List<Declaration.Handler> handlers = broker.declarations.handlers(DeclarationKind.SUBSCRIBER, key);
        if (handlers.isEmpty() && !from.refuses(key)) {
            handlers.addAll(broker.observer.onUnsubscribedKey(from, key));
        }
        List<Declaration> subscribers = broker.declarations.remote(DeclarationKind.SUBSCRIBER, key);
        subscribers.removeIf(each -> each.isLocalTo(from));
        Counter refusal = handlers.isEmpty() && subscribers.isEmpty() ? drops.noSubscriber : null;
        refusal = handlers.removeIf(each -> !each.accepts(key)) ? drops.hashMismatch : refusal;
        refusal = subscribers.removeIf(Declaration::isRefused) ? drops.vehicleRefused : refusal;

        if (from.refuses(key)) {
            refusal = from.mayUse(key) ? drops.vehicleRefused : drops.notAllowed;
            handlers.clear();
            subscribers.clear();
        }

        PushDestination[] to = destinations(subscribers, key, key.text()).toArray(PushDestination[]::new);
        Declaration.Handler[] own = handlers.toArray(Declaration.Handler[]::new);
        KeyExpr caches = to.length == 0 ? null : KeyExpr.parse(key + "/@adv/**");
        boolean isDurable = caches != null
                && !broker.declarations
                        .remote(DeclarationKind.QUERYABLE, caches)
                        .isEmpty();
        boolean isDated =
                own.length > 0 || Stream.of(to).anyMatch(each -> each.needsFreshSamples() || each.face().isGateway);
        return new Resource.SampleRoute(broker.declarations.version(), to, own, refusal, isDurable, isDated);
    }

    /** Returns one destination for each session among the subscribers' owners. Findings about drops use the name. */
    public List<PushDestination> destinations(List<Declaration> subscribers, KeyExpr key, String name) {
        Map<Face, Long> sinceNs = new LinkedHashMap<>();
        for (Declaration subscriber : subscribers) {
            Face face = Objects.requireNonNull(subscriber.owner);
            long allowedNs = face.access == null ? 0 : face.access.allowedSinceNs(subscriber.key);
            sinceNs.merge(face, Math.max(subscriber.sinceNs, allowedNs), Math::min);
        }
        List<PushDestination> destinations = new ArrayList<>();
        boolean isCommand = !sinceNs.isEmpty() && context.vehicleOf(key) != null;
        sinceNs.forEach((face, since) -> destinations.add(new PushDestination(
                face, key, face.localScopes.idOf(key), since, isCommand, face.dropsOf(name, isCommand))));
        return destinations;
    }
}
