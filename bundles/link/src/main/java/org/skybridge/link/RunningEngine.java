package org.skybridge.link;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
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
import org.skybridge.link.socket.OwnSockets;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One engine, and all that it was given, so that all of it goes when the engine does. */
final class RunningEngine implements LinkContext, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(RunningEngine.class);

    /** An engine that is ready to start. */
    record Prepared(Protocol protocol, Function<LinkContext, Engine> starter) {}

    final Protocol protocol;
    final Router.Attachment attachment;

    private final LinkServices services;
    private final BudgetShare buffers;
    private final LinkHealth health;
    private final Store store;
    private final OwnSockets sockets;

    private final Set<OwnTask> tasks = new HashSet<>();
    private @Nullable Engine engine;

    RunningEngine(
            LinkServices services, Router router, LinkSpec spec, LinkHealth health, Store store, Prepared prepared) {
        this.services = services;
        this.health = health;
        this.store = store;
        buffers = new BudgetShare(services.buffers);
        protocol = prepared.protocol();

        sockets = new OwnSockets(services, health);
        attachment = router.attach(spec, health);
        try {
            engine = prepared.starter().apply(this);
        } catch (RuntimeException | LinkageError e) {
            close();
            throw e;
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
    public Store store() {
        return store;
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
        engine = null;
        List.copyOf(tasks).forEach(Task::close);
        sockets.close();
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
