package org.skybridge.link;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Router;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.failover.PreparedPort;
import org.skybridge.link.store.SessionFolder;

/** The way from the running links to a plan. All that can fail or block is done first, off the loop. */
final class PlanChange {
    /** One link's part. {@code engine} is null if the running engine stays, and {@code addresses} if its wires do. */
    private record Step(
            LinkSpec spec,
            ProtocolInfo protocol,
            @Nullable Link running,
            RunningEngine.@Nullable Prepared engine,
            @Nullable List<LinkAddress> addresses,
            PreparedPort prepared) {}

    /** A running link, as the loop last showed it. */
    record Snapshot(Link link, LinkSpec spec, List<LinkAddress> open) {}

    private final LinkServices services;
    private final SessionFolder sessions;
    private final Map<String, String> environment;
    private final Map<String, Snapshot> before;
    private final Plan plan;
    private final List<Step> steps = new ArrayList<>();
    private final List<Link> restarted = new ArrayList<>();
    private volatile boolean committed;

    PlanChange(
            LinkServices services,
            SessionFolder sessions,
            Map<String, String> environment,
            Map<String, Snapshot> before,
            Plan plan) {
        this.services = services;
        this.sessions = sessions;
        this.environment = environment;
        this.before = before;
        this.plan = plan;
    }

    /** Off the loop. */
    void prepare() {
        for (LinkSpec spec : plan.links()) {
            try {
                steps.add(prepare(spec));
            } catch (RefusedException e) {
                throw new RefusedException("link '" + spec.name() + "': " + e.getMessage(), e);
            }
        }
    }

    private Step prepare(LinkSpec spec) {
        Snapshot old = stays(spec.name());
        ProtocolInfo protocol = old != null
                ? old.link().protocol
                : services.providers.requireProtocol(spec.protocol()).info();
        RunningEngine.Prepared engine = null;
        if (old == null || needsRestart(old.spec(), spec, protocol)) {
            Protocol provider = services.providers.requireProtocol(spec.protocol());
            engine = new RunningEngine.Prepared(provider, provider.prepare(spec, environment));
        }
        Link running = old == null ? null : old.link();
        if (old != null && old.spec().at().equals(spec.at())) {
            return new Step(spec, protocol, running, engine, null, PreparedPort.NONE);
        }
        if (spec.at().isEmpty() && !protocol.has(ProtocolInfo.Trait.OWN_SOCKETS)) {
            throw new RefusedException("it has no address");
        }
        List<LinkAddress> addresses = spec.at().stream()
                .map(uri -> services.providers.address(protocol, uri))
                .toList();
        PreparedPort prepared = addresses.isEmpty() || isFreedByThisChange(addresses.get(0))
                ? PreparedPort.NONE
                : PreparedPort.of(
                        services, old == null ? List.of() : old.open(), addresses.get(0), mayWait(old, addresses));
        return new Step(spec, protocol, running, engine, addresses, prepared);
    }

    /** A link that works never gives up its wire for one that is not there, unless the plan keeps it as a fallback. */
    private static boolean mayWait(@Nullable Snapshot old, List<LinkAddress> addresses) {
        return old == null
                || old.open().isEmpty()
                || old.open().stream().anyMatch(open -> addresses.stream().anyMatch(open::sharesPortWith));
    }

    /** The running link of that name, if the plan keeps it with its protocol. */
    private @Nullable Snapshot stays(String name) {
        Snapshot old = before.get(name);
        boolean kept = old != null
                && plan.links().stream()
                        .anyMatch(spec -> spec.name().equals(name)
                                && spec.protocol().equals(old.spec().protocol()));
        return kept ? old : null;
    }

    /** Addresses, a namespace and a device link's domain all change under a running engine. */
    private static boolean needsRestart(LinkSpec from, LinkSpec to, ProtocolInfo protocol) {
        return !from.options().equals(to.options())
                || (protocol.has(ProtocolInfo.Trait.REACHES_ROS) && !Objects.equals(from.domain(), to.domain()));
    }

    /** Such a port cannot be opened ahead of time; the link opens it as soon as it is free. */
    private boolean isFreedByThisChange(LinkAddress address) {
        return before.entrySet().stream()
                .filter(entry -> stays(entry.getKey()) == null)
                .flatMap(entry -> entry.getValue().open().stream())
                .anyMatch(address::sharesPortWith);
    }

    /** On the loop. If an engine does not start, it puts back what it had changed, and throws. */
    void commit(Map<String, Link> links, Router router) {
        if (links.isEmpty()) {
            // An engine asks for the default domain as it starts.
            router.apply(new Plan(List.of(), List.of(), plan.domain()));
        }
        Map<String, Link> next = new LinkedHashMap<>();
        try {
            for (Step step : steps) {
                next.put(step.spec().name(), step.running() != null ? step.running() : newLink(router, step));
            }
            for (Step step : steps) {
                start(step, Objects.requireNonNull(next.get(step.spec().name())), links);
            }
        } catch (RefusedException e) {
            next.values().stream().filter(link -> stays(link.name()) == null).forEach(Link::close);
            for (Snapshot old : before.values()) {
                old.link().spec = old.spec();
                if (restarted.contains(old.link())) {
                    old.link().stopEngine();
                    old.link().followProtocols();
                }
            }
            throw e;
        }
        committed = true;
        links.values().stream().filter(link -> stays(link.name()) == null).forEach(Link::close);
        links.clear();
        links.putAll(next);
        for (Step step : steps) {
            Link link = Objects.requireNonNull(next.get(step.spec().name()));
            if (step.addresses() != null) {
                link.wires.moveTo(step.addresses(), step.prepared());
            }
            // Its provider may have been replaced while this change was prepared.
            link.followProtocols();
        }
        router.apply(plan);
    }

    private Link newLink(Router router, Step step) {
        return new Link(services, sessions, router, environment, step.spec(), step.protocol());
    }

    private void start(Step step, Link link, Map<String, Link> running) {
        link.spec = step.spec();
        if (step.engine() == null) {
            return;
        }
        Link namesake = running.get(link.name());
        if (namesake != null) {
            restarted.add(namesake);
            namesake.stopEngine();
        }
        try {
            link.start(step.engine());
        } catch (RuntimeException | LinkageError e) {
            throw new RefusedException(
                    "link '" + link.name() + "': " + Objects.requireNonNullElse(e.getMessage(), e), e);
        }
    }

    /** Off the loop; it does nothing once the links have switched. */
    void undo() {
        if (!committed) {
            steps.forEach(step -> step.prepared().undo());
        }
    }
}
