package org.skybridge.router;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.Health;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.Plan;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.route.RouteInfo;
import org.skybridge.api.route.Router;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.Types;

/** The router: it keeps the links' sides and the plan, and tells the rest when either, or a provider, changes. */
public final class Switchboard implements Router, Handle {
    /** No link can forward without a registry, so the only bound is PX4's patience with its pings. */
    private static final long HOLD_NS = 1_500_000_000;

    private final Loop loop;
    private final Nodes nodes;
    private final Resolver resolver;
    private @Nullable LocalLink local;
    private @Nullable Handle hold;

    /** On the loop, as are the other methods that {@link Router} does not declare. */
    public Switchboard(Loop loop) {
        this(loop, new SplittableRandom());
    }

    /** The generator gives the gateway's number and the first number of its calls. */
    public Switchboard(Loop loop, RandomGenerator random) {
        this.loop = loop;
        nodes = new Nodes(loop);
        resolver = new Resolver(loop, nodes, random);
    }

    /** Attaches every source and route to a registry by name; with null, lets go of the one in use. */
    public void useRegistry(@Nullable Registry registry) {
        if (registry == null && hold == null) {
            hold = loop.holdInput(HOLD_NS);
        }
        if (local != null) {
            local.detach();
        }
        nodes.use(registry);
        if (registry != null) {
            attachLocal();
            releaseHold();
        }
    }

    public void useTypes(@Nullable Types types) {
        nodes.useTypes(types);
    }

    @Override
    public Attachment attach(LinkSpec link, Health health) {
        Side side = resolver.attach(link, health);
        if (side.isLocal()) {
            closeLocal();
            local = new LocalLink(loop, nodes, resolver, side);
            attachLocal();
        }
        return side;
    }

    private void attachLocal() {
        Registry registry = nodes.registry();
        if (local != null && registry != null) {
            local.attach(registry);
        }
    }

    private void closeLocal() {
        if (local != null) {
            local.close();
        }
    }

    @Override
    public void apply(Plan plan) {
        nodes.recheckSizes();
        resolver.apply(plan);
    }

    @Override
    public String waitingFor() {
        return nodes.registry() == null ? "the registry" : "";
    }

    @Override
    public List<RouteInfo> routes() {
        return loop.call(
                "list routes",
                () -> Stream.concat(
                                nodes.sources().stream()
                                        .flatMap(source -> source.routes.stream())
                                        .map(Route::info),
                                resolver.calls.routes())
                        .toList());
    }

    @Override
    public Map<String, List<Topic>> offers() {
        return loop.call("list offers", () -> {
            Map<String, List<Topic>> offers = new TreeMap<>();
            for (Side side : resolver.sides()) {
                if (side.network != null) {
                    offers.put(side.name(), side.network.offered());
                }
            }
            return offers;
        });
    }

    private void releaseHold() {
        if (hold != null) {
            hold.close();
            hold = null;
        }
    }

    @Override
    public void close() {
        closeLocal();
        resolver.close();
        nodes.use(null);
        releaseHold();
    }
}
