package org.skybridge.link.exchange;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.Health;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.ResumableRouter;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.core.RouterState;
import org.skybridge.internal.core.ServiceInfo;

/**
 * The router as the links see it: one that stays while the router's bundle is replaced. It remembers what each engine
 * has declared and repeats that to the next router, so no engine, device or network notices the change. On the loop.
 */
public final class ReplaceableRouter implements Router {
    /** Nothing can be forwarded meanwhile, so the only bound is how long PX4 waits for the answers to its pings. */
    private static final long HOLD_NS = 1_500_000_000;

    private final Loop loop;
    private final Set<LinkExchange> links = new LinkedHashSet<>();
    private volatile @Nullable ResumableRouter router;
    private @Nullable RouterState left;
    private @Nullable Handle hold;
    private Plan plan = Plan.EMPTY;

    public ReplaceableRouter(Loop loop) {
        this.loop = loop;
    }

    public void bind(ResumableRouter next) {
        unbind();
        router = next;
        RouterState state = left;
        left = null;
        if (state != null) {
            next.resume(state, () -> declareAgain(next));
            links.forEach(LinkExchange::closeUnadoptedEndpoints);
        } else {
            declareAgain(next);
        }
        releaseHold();
    }

    /** The vehicles that were served claim their commands before the refused ones can. */
    private void declareAgain(Router next) {
        links.forEach(link -> link.attach(next));
        next.apply(plan);
        links.forEach(LinkExchange::declareNetwork);
        links.forEach(link -> link.declareDevices(false));
        links.forEach(link -> link.declareDevices(true));
    }

    public void unbind() {
        ResumableRouter old = router;
        router = null;
        if (old != null && !links.isEmpty()) {
            hold = loop.holdInput(HOLD_NS);
            links.forEach(LinkExchange::detach);
            left = old.suspend();
            links.forEach(LinkExchange::onRouterStopped);
        }
    }

    private void remove(LinkExchange link) {
        links.remove(link);
        if (links.isEmpty()) {
            releaseHold();
            if (left != null) {
                // No router will resume, and the registry would keep these readers for ever.
                left.queues()
                        .values()
                        .forEach(queues ->
                                queues.forEach(queue -> queue.subscription().close()));
                left = null;
            }
        }
    }

    private void releaseHold() {
        if (hold != null) {
            hold.close();
            hold = null;
        }
    }

    @Override
    public Attachment attach(LinkSpec spec, Health health) {
        Router current = router;
        // An engine announces its link's mark as it starts, and only a router can give one.
        if (current == null && !spec.name().equals(TopicId.LOCAL)) {
            throw new RefusedException("the router bundle is not running");
        }
        LinkExchange link = new LinkExchange(spec, health, this::remove);
        if (current != null) {
            link.attach(current);
        }
        links.add(link);
        return link;
    }

    @Override
    public void apply(Plan next) {
        plan = next;
        Router current = router;
        if (current != null) {
            current.apply(next);
        }
    }

    @Override
    public String waitingFor() {
        Router current = router;
        return current == null ? "the router" : current.waitingFor();
    }

    @Override
    public List<RouteInfo> routes() {
        Router current = router;
        return current == null ? List.of() : current.routes();
    }

    @Override
    public Map<String, List<Topic>> offers() {
        Router current = router;
        return current == null ? Map.of() : current.offers();
    }

    @Override
    public List<Topic> readers() {
        Router current = router;
        return current == null ? List.of() : current.readers();
    }

    @Override
    public List<ServiceInfo> services() {
        Router current = router;
        return current == null ? List.of() : current.services();
    }

    @Override
    public CompletableFuture<Sample> call(Service service, Sample request) {
        Router current = router;
        if (current == null) {
            throw new RefusedException("the router bundle is not running");
        }
        return current.call(service, request);
    }
}
