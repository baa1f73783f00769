package org.skybridge.link.exchange;

import java.util.function.BooleanSupplier;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** A writer on a network. Between two engines it takes nothing, so samples wait in their routes. */
final class OutletEndpoint extends NetworkEndpoint<Runnable, Outlet> implements Outlet {
    private final BooleanSupplier routerIsStopping;
    private boolean withheld;
    private boolean wasWanted;

    OutletEndpoint(Topic topic, Mark mark, RouterEnd<Runnable> end, BooleanSupplier routerIsStopping) {
        super(end, network -> network.openOutlet(topic, mark, () -> onDemand(end)));
        this.routerIsStopping = routerIsStopping;
    }

    private static void onDemand(RouterEnd<Runnable> end) {
        if (end.atRouter != null) {
            end.atRouter.run();
        }
    }

    @Override
    void moveTo(Network next) {
        enter(next);
        if (wanted() != wasWanted) {
            onDemand(end);
        }
    }

    @Override
    void leave() {
        wasWanted = wanted();
        super.leave();
    }

    /** One that has lost its source must not be given to a source that still has a writer. */
    @Override
    boolean isWorthKeeping() {
        return !withheld;
    }

    @Override
    public boolean offer(Sample sample, long expiresNs) {
        withheld = false;
        return onNetwork != null && onNetwork.offer(sample, expiresNs);
    }

    @Override
    public boolean offerHistory(Sample sample) {
        withheld = false;
        return onNetwork != null && onNetwork.offerHistory(sample);
    }

    @Override
    public boolean wanted() {
        return onNetwork == null ? wasWanted : onNetwork.wanted();
    }

    @Override
    public void withhold() {
        if (!routerIsStopping.getAsBoolean()) {
            withheld = true;
            tell(Outlet::withhold);
        }
    }

    @Override
    public void restore() {
        withheld = false;
        tell(Outlet::restore);
    }
}
