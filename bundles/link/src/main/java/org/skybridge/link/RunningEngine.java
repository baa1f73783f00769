package org.skybridge.link;

import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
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
import org.skybridge.internal.core.Router;
import org.skybridge.internal.support.BudgetShare;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.exchange.LinkExchange;
import org.skybridge.link.socket.OwnSockets;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One engine, and all that it was given, so that all of it goes when the engine does. */
final class RunningEngine implements LinkContext, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(RunningEngine.class);

    /** An engine that is ready to start. */
    record Prepared(Protocol protocol, Function<LinkContext, Engine> starter) {}

    /** What an engine has left for the next. Closing it ends the engine's life as if it had not handed over. */
    record Inheritance(Engine.SavedState saved, LinkExchange exchange, OwnSockets sockets, Health health)
            implements Handle {
        void countDrops() {
            saved.drops().forEach((reason, samples) -> health.drops(reason).add(samples));
        }

        @Override
        public void close() {
            countDrops();
            exchange.close();
            sockets.close();
        }
    }

    final Protocol protocol;
    final Router.Attachment attachment;

    private final LinkServices services;
    private final BudgetShare buffers;
    private final LinkHealth health;
    private final Store store;
    private final OwnSockets sockets;

    private final Set<OwnTask> tasks = new HashSet<>();
    private @Nullable Engine engine;
    private @Nullable Object inherited;
    Supplier<List<InetSocketAddress>> listenAddresses = List::of;

    RunningEngine(
            LinkServices services,
            Router router,
            LinkSpec spec,
            LinkHealth health,
            Store store,
            Prepared prepared,
            @Nullable Inheritance inheritance) {
        this.services = services;
        this.health = health;
        this.store = store;
        buffers = new BudgetShare(services.buffers);
        protocol = prepared.protocol();

        sockets = inheritance == null ? new OwnSockets(services, health) : inheritance.sockets();
        attachment = inheritance == null ? router.attach(spec, health) : inheritance.exchange();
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
            inheritance.exchange().onTakenOver();
        }
    }

    @Nullable
    Engine engine() {
        return engine;
    }

    @Override
    public String name() {
        return health.link;
    }

    @Override
    public long nowNs() {
        return services.loop.nowNs();
    }

    @Override
    public long wallNs(long monotonicNs) {
        return services.loop.wallNs(monotonicNs);
    }

    @Override
    public void followWallClock() {
        services.loop.followWallClock();
    }

    @Override
    public Task task(String name, Runnable work) {
        OwnTask task = new OwnTask(services.loop.task(name() + " " + name, work));
        tasks.add(task);
        return task;
    }

    @Override
    public Buffers buffers() {
        return buffers;
    }

    @Override
    public Exchange exchange() {
        return attachment;
    }

    @Override
    public Health health() {
        return health;
    }

    @Override
    public Datagrams datagrams() {
        return sockets;
    }

    @Override
    public List<InetSocketAddress> listenAddresses() {
        return listenAddresses.get();
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public @Nullable Object inherited() {
        return inherited;
    }

    /** Closes the engine, and keeps what the next one needs. If it returns null, it must still be closed. */
    @Nullable
    Inheritance handOver() {
        if (engine == null || !(attachment instanceof LinkExchange exchange) || !exchange.canBeKept()) {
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
            return new Inheritance(saved, exchange, sockets, health);
        } catch (RuntimeException | LinkageError e) {
            LOG.error("{}: fault while handing over: {}", name(), e.toString());
            return null;
        }
    }

    /** The router lets go first, since it closes its endpoints through the engine. */
    @Override
    public void close() {
        try {
            attachment.close();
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
        List.copyOf(tasks).forEach(Task::close);
        buffers.close();
    }

    private final class OwnTask implements Task {
        private final Task task;

        OwnTask(Task task) {
            this.task = task;
        }

        @Override
        public void at(long deadlineNs) {
            task.at(deadlineNs);
        }

        @Override
        public void by(long deadlineNs) {
            task.by(deadlineNs);
        }

        @Override
        public void cancel() {
            task.cancel();
        }

        @Override
        public void soon() {
            task.soon();
        }

        @Override
        public void inBackground() {
            task.inBackground();
        }

        @Override
        public void wake() {
            task.wake();
        }

        @Override
        public void close() {
            task.close();
            tasks.remove(this);
        }
    }
}
