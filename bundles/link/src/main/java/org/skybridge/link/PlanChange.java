package org.skybridge.link;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.Providers;
import org.skybridge.link.failover.AddressChange;

/** The way from the running links to a plan. All that can fail or block is done first, off the loop. */
final class PlanChange {
    /** A running link, as the loop last showed it. */
    record Snapshot(Link link, LinkSpec spec, List<LinkAddress> open) {}

    private final SharedParts shared;
    private final Map<String, Snapshot> before;
    private final Plan plan;

    // By the link's name. A link whose engine or addresses stay has no entry for them.
    private final Map<String, RunningEngine.Prepared> engines = new HashMap<>();
    private final Map<String, AddressChange> addresses = new HashMap<>();

    private volatile boolean committed;

    PlanChange(SharedParts shared, Map<String, Snapshot> before, Plan plan) {
        this.shared = shared;
        this.before = before;
        this.plan = plan;
    }

    /** Off the loop. */
    void prepare() {
        for (LinkSpec spec : plan.links()) {
            try {
                prepare(spec);
            } catch (RefusedException e) {
                throw refusal(spec, e);
            }
        }
    }

    private static RefusedException refusal(LinkSpec spec, Throwable fault) {
        return new RefusedException("link '" + spec.name() + "': " + UserFiles.reason(fault), fault);
    }

    private void prepare(LinkSpec spec) {
        Providers providers = shared.services().providers;
        Snapshot old = stays(spec.name());
        ProtocolInfo protocol = old != null
                ? old.link().scope.protocol
                : providers.requireProtocol(spec.protocol()).info();
        if (old == null || needsRestart(old.spec(), spec, protocol)) {
            engines.put(
                    spec.name(), RunningEngine.Prepared.of(providers.requireProtocol(spec.protocol()), spec, shared));
        }
        if (spec.at().isEmpty() && !protocol.has(ProtocolInfo.Trait.OWN_SOCKETS)) {
            throw new RefusedException("it has no address");
        }
        if (!spec.at().equals(old == null ? List.of() : old.spec().at())) {
            List<LinkAddress> next = providers.addresses(protocol, spec.at());
            AddressChange change = new AddressChange(providers, next);
            addresses.put(spec.name(), change);
            if (!isFreedByThisChange(next.get(0))) {
                change.prepare(old == null ? List.of() : old.open(), true);
            }
        }
    }

    /** The running link of that name, if the plan keeps it with its protocol. */
    private @Nullable Snapshot stays(String name) {
        Snapshot old = before.get(name);
        String protocol = old == null ? "" : old.spec().protocol();
        return plan.links().stream()
                        .anyMatch(spec ->
                                spec.name().equals(name) && spec.protocol().equals(protocol))
                ? old
                : null;
    }

    /** Addresses, a namespace and a device link's domain all change under a running engine. */
    private static boolean needsRestart(LinkSpec from, LinkSpec to, ProtocolInfo protocol) {
        return !from.options().equals(to.options())
                || (protocol.has(ProtocolInfo.Trait.REACHES_ROS) && !Objects.equals(from.domain(), to.domain()));
    }

    /** Such a port cannot be opened ahead of time; the link opens it as soon as it is free. */
    private boolean isFreedByThisChange(LinkAddress address) {
        return before.values().stream()
                .filter(old -> stays(old.spec().name()) == null)
                .anyMatch(old -> old.open().stream().anyMatch(address::sharesPortWith));
    }

    /** On the loop. If an engine does not start, it puts back what it had changed, and throws. */
    void commit(Map<String, Link> links) {
        if (links.isEmpty()) {
            // An engine asks for the default domain as it starts.
            shared.router().apply(new Plan(List.of(), List.of(), plan.domain()));
        }
        Map<String, Link> next = new LinkedHashMap<>();
        for (LinkSpec spec : plan.links()) {
            try {
                start(spec, next);
            } catch (RuntimeException | LinkageError e) {
                rollBack(next);
                throw refusal(spec, e);
            }
        }
        committed = true;
        closeUnlessKept(links);
        links.clear();
        links.putAll(next);
        links.forEach((name, link) -> {
            if (addresses.get(name) != null) {
                link.wires.moveTo(addresses.get(name));
            }
            // Its provider may have been replaced while this change was prepared.
            link.followProtocol();
        });
        shared.router().apply(plan);
    }

    private void start(LinkSpec spec, Map<String, Link> next) {
        Snapshot old = stays(spec.name());
        RunningEngine.Prepared engine = engines.get(spec.name());
        Link link = old != null
                ? old.link()
                : new Link(
                        shared, spec, Objects.requireNonNull(engine).protocol().info());
        next.put(spec.name(), link);
        link.spec = spec;
        if (engine != null) {
            Snapshot namesake = before.get(spec.name());
            if (namesake != null) {
                namesake.link().stopEngine();
            }
            link.start(engine);
        }
    }

    /** {@code reached} has the links that the change had come to. */
    private void rollBack(Map<String, Link> reached) {
        closeUnlessKept(reached);
        before.forEach((name, old) -> {
            old.link().spec = old.spec();
            if (reached.containsKey(name) && engines.containsKey(name)) {
                old.link().stopEngine();
                old.link().followProtocol();
            }
        });
    }

    private void closeUnlessKept(Map<String, Link> links) {
        links.values().stream().filter(link -> stays(link.spec.name()) == null).forEach(Link::close);
    }

    /** Off the loop; it does nothing once the links have switched. */
    void undo() {
        if (!committed) {
            addresses.values().forEach(AddressChange::undo);
        }
    }
}
