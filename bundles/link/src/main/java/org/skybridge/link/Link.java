package org.skybridge.link;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.failover.LinkStatus;
import org.skybridge.link.failover.WireSupervisor;
import org.skybridge.link.store.LinkStore;
import org.skybridge.link.wire.Wire;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A named link: an engine, its peers and its wires, each of which can be replaced without the others. On the loop. */
final class Link {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final long RESTART_NS = 1_000_000_000;

    /** How long other links wait for one link's provider: less than the default max_age. */
    private static final long HOLD_NS = 400_000_000;

    /** How long a network's other members are left to believe in an engine that has handed over. */
    private static final long INHERITANCE_NS = 5_000_000_000L;

    final SharedParts shared;
    final LinkScope scope;
    final LinkStore store;
    final WireSupervisor wires;
    LinkSpec spec;

    private final Task restart;
    private final Task giveUp;
    private @Nullable RunningEngine running;
    private RunningEngine.@Nullable Inheritance inheritance;
    private Handle engineHold = () -> {};
    private Handle framingHold = () -> {};
    private String startFault = "";
    private boolean preparing;
    private boolean closed;

    Link(SharedParts shared, LinkSpec spec, ProtocolInfo protocol) {
        this.shared = shared;
        this.spec = spec;
        scope = new LinkScope(spec.name(), protocol, shared.services(), this::resume);
        store = shared.sessions().of(spec.name());
        wires = new WireSupervisor(scope);
        restart = scope.task("restart", this::prepareAgain);
        giveUp = scope.task("inheritance", this::stopEngine);
    }

    private void resume() {
        if (running != null) {
            running.resume();
        }
    }

    /** Throws what the engine's start throws. */
    void start(RunningEngine.Prepared prepared) {
        engineHold.close();
        store.serve(scope, wires.peers);
        RunningEngine.Inheritance taken = inheritance;
        inheritance = null;
        giveUp.cancel();
        running = new RunningEngine(this, prepared, taken);
        startFault = "";
        wires.peers.onEngineStarted(Objects.requireNonNull(running.engine));
    }

    /** Ends the engine, or what one has handed over. */
    void stopEngine() {
        if (inheritance != null) {
            inheritance.close();
            inheritance = null;
        } else if (running != null) {
            running.close();
        }
        onEngineStopped();
    }

    private void onEngineStopped() {
        running = null;
        wires.peers.onEngineStopped();
        scope.health.clearAll();
    }

    /** The installed protocols, transports or framings have changed. */
    void followProviders() {
        boolean lackedFraming = lacksFraming();
        wires.open().forEach(Wire::reconfigure);
        wires.superviseSoon();
        if (!lacksFraming()) {
            framingHold.close();
        } else if (!lackedFraming) {
            // Samples for these wires would overrun their queues, so they wait in the other links' sockets.
            framingHold = scope.loop.holdInput(HOLD_NS);
        }
        followProtocol();
    }

    private boolean lacksFraming() {
        return wires.open().stream().anyMatch(Wire::lacksFraming);
    }

    private @Nullable Protocol provider() {
        return scope.services.providers.protocol(spec.protocol());
    }

    /** Stops an engine whose protocol is no longer installed, and starts one if there is none. */
    void followProtocol() {
        if (running != null && running.protocol != provider()) {
            inheritance = running.handOver();
            if (inheritance == null) {
                running.close();
            } else {
                giveUp.at(scope.loop.nowNs() + INHERITANCE_NS);
            }
            onEngineStopped();
            if (inheritance != null || store.hasSessions()) {
                // The next engine takes these sessions over, and finds their traffic waiting.
                engineHold = scope.loop.holdInput(HOLD_NS);
            }
        }
        prepareAgain();
    }

    /** If the engine does not start, the link says why and tries again. */
    private void prepareAgain() {
        Protocol provider = provider();
        if (provider == null || preparing || !needsEngine()) {
            return;
        }
        preparing = true;
        LinkSpec asked = spec;
        scope.offLoop("restart", () -> RunningEngine.Prepared.of(provider, asked, shared), this::onPrepared, fault -> {
            preparing = false;
            // A bundle that was updated meanwhile can no longer load its classes, which is no fault of the link's.
            if (provider == provider()) {
                failed(fault);
            } else {
                prepareAgain();
            }
        });
    }

    /** An engine that inherits no exchange waits for the router. */
    private boolean needsEngine() {
        return running == null
                && !closed
                && (inheritance != null || shared.router().isBound());
    }

    private void onPrepared(RunningEngine.Prepared prepared) {
        preparing = false;
        if (!needsEngine()
                || prepared.protocol() != provider()
                || !prepared.spec().equals(spec)) {
            prepareAgain();
            return;
        }
        try {
            start(prepared);
        } catch (RuntimeException | LinkageError e) {
            failed(e);
        }
    }

    private void failed(Throwable fault) {
        String reason = UserFiles.reason(fault);
        if (!reason.equals(startFault)) {
            LOG.error("{}: cannot start {}: {}", spec.name(), spec.protocol(), reason);
        }
        startFault = reason;
        restart.at(scope.loop.nowNs() + RESTART_NS);
    }

    List<SessionInfo> sessions() {
        return running == null || running.engine == null ? List.of() : running.engine.sessions();
    }

    private LinkStatus status() {
        if (running == null && (provider() == null || shared.router().isBound())) {
            return startFault.isEmpty()
                    ? LinkStatus.waitingFor("the " + spec.protocol() + " protocol")
                    : new LinkStatus(LinkState.FAILED, "cannot start: " + startFault);
        }
        LinkStatus status = wires.status();
        String awaited = shared.router().waitingFor();
        return status.state() == LinkState.UP && !awaited.isEmpty() ? LinkStatus.waitingFor(awaited) : status;
    }

    LinkInfo info() {
        Wire wire = wires.activeWire();
        LinkUri active = wires.activeUri();
        LinkStatus status = status();
        LinkHealth health = scope.health;
        return new LinkInfo(
                spec.name(),
                spec.protocol(),
                Objects.toString(wire == null ? active : wire.monitor.withFoundBaud(), ""),
                active == null || active.equals(spec.at().get(0))
                        ? ""
                        : spec.at().get(0).toString(),
                status.state(),
                status.text(),
                sessions().size(),
                wire == null ? 0 : wire.bytesPerSecond(),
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
        engineHold.close();
        framingHold.close();
        stopEngine();
        wires.close();
    }
}
