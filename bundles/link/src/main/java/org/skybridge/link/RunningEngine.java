package org.skybridge.link;

import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.Health;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.Store;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Exchange;
import org.skybridge.internal.support.BudgetShare;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.exchange.LinkExchange;
import org.skybridge.link.socket.OwnSockets;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One engine, and all that it was given, so that all of it goes when the engine does. */
final class RunningEngine implements LinkContext, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(RunningEngine.class);

    /** An engine that is ready to start. */
    record Prepared(Protocol protocol, LinkSpec spec, Function<LinkContext, Engine> starter) {
        /** Off the loop. */
        static Prepared of(Protocol protocol, LinkSpec spec, SharedParts shared) {
            return new Prepared(protocol, spec, protocol.prepare(spec, shared.environment()));
        }
    }

    /** What an engine has left for the next. Closing it ends the engine's life as if it had not handed over. */
    record Inheritance(Engine.SavedState saved, LinkExchange exchange, OwnSockets sockets, Health health) {
        void countDrops() {
            saved.drops().forEach((reason, samples) -> health.drops(reason).add(samples));
        }

        void close() {
            countDrops();
            exchange.close();
            sockets.close();
        }
    }

    final Protocol protocol;

    /** Null while it starts, and once it is closed. */
    @Nullable
    Engine engine;

    private final Link link;
    private final LinkScope scope;
    private final LinkExchange exchange;
    private final BudgetShare buffers;
    private final OwnSockets sockets;

    /** The loop holds each task that is scheduled, so one that is collected needed no closing. */
    private final Set<Task> tasks = Collections.newSetFromMap(new WeakHashMap<>());

    private @Nullable Object inherited;

    RunningEngine(Link link, Prepared prepared, @Nullable Inheritance inheritance) {
        this.link = link;
        scope = link.scope;
        protocol = prepared.protocol();
        buffers = new BudgetShare(scope.services.buffers);
        sockets = inheritance == null ? new OwnSockets(scope.services, scope.health) : inheritance.sockets();
        exchange = inheritance == null ? link.shared.router().attach(link.spec, scope.health) : inheritance.exchange();
        inherited = inheritance == null ? null : inheritance.saved().state();
        try {
            engine = prepared.starter().apply(this);
        } catch (RuntimeException | LinkageError e) {
            if (inheritance != null) {
                inheritance.countDrops();
            }
            close();
            throw e;
        }
        if (inheritance != null) {
            inherited = null;
            sockets.onTakenOver();
            exchange.onTakenOver();
        }
    }

    /** The link takes samples again. */
    void resume() {
        exchange.resume();
        if (engine != null) {
            engine.onRoom();
        }
    }

    @Override
    public String name() {
        return scope.name();
    }

    @Override
    public long nowNs() {
        return scope.loop.nowNs();
    }

    @Override
    public long clockNs() {
        return scope.loop.clockNs();
    }

    @Override
    public long wallNs(long monotonicNs) {
        return scope.loop.wallNs(monotonicNs);
    }

    @Override
    public void followWallClock() {
        scope.loop.followWallClock();
    }

    @Override
    public Task task(String name, Runnable work) {
        Task task = scope.task(name, work);
        tasks.add(task);
        return task;
    }

    @Override
    public Buffers buffers() {
        return buffers;
    }

    @Override
    public Exchange exchange() {
        return exchange;
    }

    @Override
    public Health health() {
        return scope.health;
    }

    @Override
    public Datagrams datagrams() {
        return sockets;
    }

    @Override
    public List<InetSocketAddress> listenAddresses() {
        return link.wires.open().stream()
                .filter(wire -> !wire.retiring)
                .flatMap(wire -> Stream.ofNullable(wire.listenAddress))
                .toList();
    }

    @Override
    public Store store() {
        return link.store;
    }

    @Override
    public @Nullable Object inherited() {
        return inherited;
    }

    /** Closes the engine, and keeps what the next one needs. If it returns null, it must still be closed. */
    @Nullable
    Inheritance handOver() {
        if (engine == null || !exchange.canBeKept()) {
            return null;
        }
        try {
            Engine.SavedState saved = engine.handOver();
            if (saved == null) {
                return null;
            }
            exchange.keep();
            sockets.park();
            engine.close();
            release();
            return new Inheritance(saved, exchange, sockets, scope.health);
        } catch (RuntimeException | LinkageError e) {
            LOG.error("{}: fault while handing over: {}", name(), e.toString());
            return null;
        }
    }

    /** The router lets go first, since it closes its endpoints through the engine. */
    @Override
    public void close() {
        try {
            exchange.close();
            if (engine != null) {
                engine.close();
            }
        } catch (RuntimeException | LinkageError e) {
            LOG.error("{}: fault while stopping: {}", name(), e.toString());
        }
        sockets.close();
        release();
    }

    private void release() {
        engine = null;
        tasks.forEach(Task::close);
        buffers.close();
    }
}
