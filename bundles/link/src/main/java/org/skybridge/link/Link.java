package org.skybridge.link;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.failover.LinkStatus;
import org.skybridge.link.failover.WireSupervisor;
import org.skybridge.link.store.LinkStore;
import org.skybridge.link.store.SessionFolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A named link: an engine, its peers and its wires, each of which can be replaced without the others. On the loop. */
final class Link {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final long RESTART_NS = 1_000_000_000;

    /** How long other links wait for one link's provider: less than the default max_age. */
    static final long HOLD_NS = 400_000_000;

    /** How long a network's other members are left to believe in an engine that has handed over. */
    private static final long INHERITANCE_NS = 5_000_000_000L;

    final LinkServices services;
    final LinkHealth health;
    final ProtocolInfo protocol;

    final WireSupervisor wires;
    LinkSpec spec;

    private final Router router;
    private final Map<String, String> environment;
    private final Task restart;
    private final Task giveUp;
    private final LinkScope scope;
    private final LinkStore store;
    private @Nullable RunningEngine running;
    private RunningEngine.@Nullable Inheritance inheritance;
    private @Nullable Handle hold;
    private String startFault = "";
    private boolean preparing;
    private boolean closed;

    Link(
            LinkServices services,
            SessionFolder sessions,
            Router router,
            Map<String, String> environment,
            LinkSpec spec,
            ProtocolInfo protocol) {
        this.services = services;
        this.router = router;
        this.environment = environment;
        this.spec = spec;
        this.protocol = protocol;
        scope = new LinkScope(spec.name(), protocol, services, this::resume);
        health = scope.health;
        store = sessions.of(spec.name());

        wires = new WireSupervisor(scope);
        restart = services.loop.task(name() + " restart", this::prepareAgain);
        giveUp = services.loop.task(name() + " inheritance", this::closeInheritance);
    }

    String name() {
        return spec.name();
    }

    private @Nullable Engine engine() {
        return running == null ? null : running.engine();
    }

    private void resume() {
        if (running != null) {
            running.attachment.resume();
            Engine engine = running.engine();
            if (engine != null) {
                engine.onRoom();
            }
        }
    }

    /** Throws what the engine's start throws. */
    void start(RunningEngine.Prepared prepared) {
        releaseHold();
        store.serve(scope, wires.peers);
        RunningEngine.Inheritance taken = inheritance;
        inheritance = null;
        giveUp.cancel();
        running = new RunningEngine(services, router, spec, health, store, prepared, taken);
        running.listenAddresses = () -> wires.open().stream()
                .filter(wire -> !wire.retiring)
                .flatMap(wire -> wire.listenAddress().stream())
                .toList();
        startFault = "";
        wires.peers.onEngineStarted(Objects.requireNonNull(engine()));
    }

    /** For a link that is running already: if the engine does not start, it says why and tries again. */
    void restart(RunningEngine.Prepared prepared) {
        if (running != null) {
            stopEngine();
        }
        try {
            start(prepared);
        } catch (RuntimeException | LinkageError e) {
            failed(e);
        }
    }

    void stopEngine() {
        closeInheritance();
        if (running != null) {
            running.close();
            onEngineStopped();
        }
    }

    private void onEngineStopped() {
        running = null;
        wires.peers.onEngineStopped();
        health.clearAll();
    }

    private void closeInheritance() {
        if (inheritance != null) {
            inheritance.close();
            inheritance = null;
            health.clearAll();
        }
    }

    /** The installed protocols have changed. */
    void followProtocols() {
        if (running != null && running.protocol != services.providers.protocol(spec.protocol())) {
            inheritance = running.handOver();
            if (inheritance == null) {
                running.close();
            } else {
                giveUp.at(services.loop.nowNs() + INHERITANCE_NS);
            }
            onEngineStopped();
            if (inheritance != null || store.hasSessions()) {
                // The next engine takes these sessions over, and finds their traffic waiting.
                hold = services.loop.holdInput(HOLD_NS);
            }
        }
        prepareAgain();
    }

    private void releaseHold() {
        if (hold != null) {
            hold.close();
            hold = null;
        }
    }

    private void prepareAgain() {
        Protocol provider = services.providers.protocol(spec.protocol());
        if (running != null || provider == null || preparing) {
            return;
        }
        preparing = true;
        LinkSpec asked = spec;
        services.offLoop(
                name() + " restart",
                () -> new RunningEngine.Prepared(provider, provider.prepare(asked, environment)),
                prepared -> {
                    preparing = false;
                    if (closed || running != null) {
                        return;
                    }
                    if (provider == services.providers.protocol(spec.protocol()) && asked.equals(spec)) {
                        restart(prepared);
                    } else {
                        prepareAgain();
                    }
                },
                fault -> {
                    preparing = false;
                    failed(fault);
                });
    }

    private void failed(Throwable fault) {
        String reason = UserFiles.reason(fault);
        if (!reason.equals(startFault)) {
            LOG.error("{}: cannot start {}: {}", name(), spec.protocol(), reason);
        }
        startFault = reason;
        restart.at(services.loop.nowNs() + RESTART_NS);
    }

    List<SessionInfo> sessions() {
        Engine engine = engine();
        return engine == null ? List.of() : engine.sessions();
    }

    private LinkStatus status() {
        if (running == null) {
            return startFault.isEmpty()
                    ? LinkStatus.waitingFor("the " + spec.protocol() + " protocol")
                    : new LinkStatus(LinkState.FAILED, "cannot start: " + startFault);
        }
        LinkStatus status = wires.status();
        return status.state() == LinkState.UP && !router.waitingFor().isEmpty()
                ? LinkStatus.waitingFor(router.waitingFor())
                : status;
    }

    LinkInfo info() {
        LinkAddress active = wires.active();
        boolean strayed = active != null
                && !spec.at().isEmpty()
                && !active.uri().equals(spec.at().get(0));
        LinkStatus status = status();
        return new LinkInfo(
                name(),
                spec.protocol(),
                wires.describeActive(),
                strayed ? spec.at().get(0).toString() : "",
                status.state(),
                status.text(),
                sessions().size(),
                wires.bytesPerSecond(),
                health.framesIn,
                health.framesOut,
                health.bytesIn,
                health.bytesOut,
                health.dropped());
    }

    void close() {
        closed = true;
        restart.close();
        giveUp.close();
        releaseHold();
        stopEngine();
        wires.close();
    }
}
