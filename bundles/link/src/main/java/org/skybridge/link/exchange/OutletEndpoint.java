package org.skybridge.link.exchange;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/** A writer on a network. Between two engines it takes nothing, so samples wait in their routes. */
final class OutletEndpoint extends NetworkEndpoint<Runnable> implements Outlet {
    private final BooleanSupplier routerIsStopping;
    /** What the router has said between two engines. */
    private final List<Consumer<Outlet>> untold = new ArrayList<>(0);

    /** The same object as {@link #onNetwork}, which spares each sample a cast. */
    private @Nullable Outlet outlet;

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
    void enter(Network network) {
        super.enter(network);
        outlet = (Outlet) onNetwork;
        untold.forEach(this::tell);
        untold.clear();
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
        super.leave();
        wasWanted = wanted();
        outlet = null;
    }

    private void tell(Consumer<Outlet> statement) {
        if (outlet == null) {
            untold.add(statement);
        } else {
            statement.accept(outlet);
        }
    }

    /** One that has lost its source must not be given to a source that still has a writer. */
    @Override
    boolean isWorthKeeping() {
        return !withheld;
    }

    @Override
    public boolean offer(Sample sample, long expiresNs) {
        withheld = false;
        return outlet != null && outlet.offer(sample, expiresNs);
    }

    @Override
    public boolean offerHistory(Sample sample) {
        withheld = false;
        return outlet != null && outlet.offerHistory(sample);
    }

    @Override
    public boolean wanted() {
        return outlet == null ? wasWanted : outlet.wanted();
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
