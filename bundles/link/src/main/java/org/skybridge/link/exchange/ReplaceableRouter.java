package org.skybridge.link.exchange;

import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Health;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.TopicId;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.ResumableRouter;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.core.RouterState;

/**
 * The router as the links see it: one that stays while the router's bundle is replaced. It remembers what each engine
 * has declared and repeats that to the next router, so no engine, device or network notices the change. On the loop.
 */
public final class ReplaceableRouter {
    /** Nothing can be forwarded meanwhile, so the only bound is how long PX4 waits for the answers to its pings. */
    private static final long HOLD_NS = 1_500_000_000;

    private final Loop loop;
    private final Set<LinkExchange> links = new LinkedHashSet<>();
    private @Nullable ResumableRouter router;
    private @Nullable RouterState left;
    private Handle hold = () -> {};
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
        hold.close();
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
        }
    }

    private void remove(LinkExchange link) {
        links.remove(link);
        if (links.isEmpty()) {
            hold.close();
            if (left != null) {
                // No router will resume, and the registry would keep these readers for ever.
                for (Queue<RouterState.Cursor> cursors : left.queues().values()) {
                    cursors.forEach(cursor -> cursor.subscription().close());
                }
                left = null;
            }
        }
    }

    /** See {@link Router#attach}. */
    public LinkExchange attach(LinkSpec spec, Health health) {
        // An engine announces its link's mark as it starts, and only a router can give one.
        if (router == null && !spec.name().equals(TopicId.LOCAL)) {
            throw new RefusedException("the router bundle is not running");
        }
        LinkExchange link = new LinkExchange(spec, health, this::remove);
        if (router != null) {
            link.attach(router);
        }
        links.add(link);
        return link;
    }

    public void apply(Plan next) {
        plan = next;
        if (router != null) {
            router.apply(next);
        }
    }

    public boolean isBound() {
        return router != null;
    }

    /** See {@link Router#waitingFor}. */
    public String waitingFor() {
        return router == null ? "the router" : router.waitingFor();
    }
}
