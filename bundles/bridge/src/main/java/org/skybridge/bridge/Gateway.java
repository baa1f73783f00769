package org.skybridge.bridge;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Threads;
import org.skybridge.api.link.Links;
import org.skybridge.api.plan.GatewayFile;
import org.skybridge.api.plan.Plan;
import org.skybridge.api.support.FileWatcher;
import org.skybridge.api.types.Types;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the running plan in step with its source. Attempts hold this object's lock, on the caller's thread or on the
 * timer's; what only asks for an attempt never blocks.
 */
final class Gateway implements GatewayFile, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
    /** Bundles often start together, so an attempt waits this long for the next provider. */
    private static final long QUIET_MS = 200;
    /** How often an unfinished file is looked at; its close raises no event. */
    private static final long UNFINISHED_MS = 500;
    /** How long a first failure may be put down to bundles that have yet to start. */
    private static final long STARTING_MS = 3000;

    private final Links links;
    private final Map<String, String> environment;
    private final TypeFolders types;
    private final FileWatcher watcher = new FileWatcher("skybridge-files", () -> attemptIn(0));
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, work -> Threads.daemon("skybridge-bridge", work));
    private final AtomicReference<@Nullable ScheduledFuture<?>> pending = new AtomicReference<>();
    private final Handle providerListener;

    private volatile String problem = "";
    private volatile boolean settled;
    private @Nullable Source source;
    private @Nullable List<Path> appliedTypeFolders;
    private Snapshot appliedFiles = new Snapshot();
    private String reported = "";
    private boolean starting = true;
    private boolean closed;

    Gateway(Links links, Supplier<Optional<Types>> typeService, Map<String, String> environment) {
        this.links = links;
        this.environment = environment;
        this.types = new TypeFolders(typeService, environment, bad -> LOG.warn("{}", bad));
        timer.setRemoveOnCancelPolicy(true);
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        timer.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
        providerListener = links.onProviderAdded(() -> {
            if (!settled) {
                attemptIn(QUIET_MS);
            }
        });
    }

    /** Applies the source once the bundles that start with this one have had their turn. */
    synchronized void start(Source first) {
        source = first;
        attemptIn(QUIET_MS);
    }

    /** Takes another source, at the operator's word. */
    synchronized void change(Source next) {
        source = next;
        attemptAndLog(true);
    }

    /** Notes a source that cannot be used. The last good one stays. */
    synchronized void refuse(String reason) {
        problem = reason;
        logProblem();
    }

    /** Definitions may change the names in a client's table. */
    void typesArrived() {
        types.forget();
        attemptIn(QUIET_MS);
    }

    /** Applies the source now, unless that is done. The caller reports a refusal. */
    synchronized void applyFirst() {
        starting = false;
        ScheduledFuture<?> waiting = pending.getAndSet(null);
        boolean wasDue = waiting != null && waiting.cancel(false);
        if (wasDue || !settled) {
            attemptForCaller();
        }
    }

    @Override
    public synchronized String reload() {
        types.forget();
        return attemptForCaller();
    }

    @Override
    public String problem() {
        return problem;
    }

    private String attemptForCaller() {
        try {
            return attempt(true);
        } finally {
            reported = problem;
        }
    }

    private void attemptIn(long delayMs) {
        ScheduledFuture<?> earlier =
                pending.getAndSet(timer.schedule(() -> attemptAndLog(false), delayMs, TimeUnit.MILLISECONDS));
        if (earlier != null) {
            earlier.cancel(false);
        }
    }

    private synchronized void attemptAndLog(boolean deliberate) {
        if (closed || source == null) {
            return;
        }
        try {
            attempt(deliberate);
        } catch (RefusedException e) {
            if (starting) {
                var unused = timer.schedule(this::endStarting, STARTING_MS, TimeUnit.MILLISECONDS);
            } else {
                logProblem();
            }
        } catch (RuntimeException e) {
            problem = e.toString();
            LOG.error("The configuration was not applied", e);
        }
    }

    private synchronized void endStarting() {
        starting = false;
        logProblem();
    }

    private void logProblem() {
        if (!problem.equals(reported)) {
            problem.lines().forEach(line -> LOG.error("Not applied: {}", line));
        }
        reported = problem;
    }

    private String attempt(boolean deliberate) {
        Source from = source;
        if (closed || from == null) {
            throw new RefusedException(closed ? "the bridge has stopped" : "this gateway has no gateway file");
        }
        // Before the providers are looked at, so that one that arrives meanwhile brings another attempt.
        settled = false;
        Snapshot files = new Snapshot();
        try {
            Compilation compilation = new Compilation(links, environment, files);
            Configuration configuration = compilation.gateway(compilation.open(from));
            if (!deliberate) {
                refuseUnfinished(files);
                refuseLostRoutes(from, configuration);
            }
            boolean isFirst = links.plan().links().isEmpty();
            String difference = apply(configuration);
            appliedFiles = files;
            if (!reported.isEmpty() || !(isFirst || difference.equals(Difference.NONE))) {
                LOG.info("Applied {}: {}", from.name(), difference);
            }
            problem = "";
            reported = "";
            starting = false;
            settled = true;
            return difference;
        } catch (RefusedException e) {
            if (!deliberate && !files.isCurrent()) {
                // A later save has overtaken this one, and gets an attempt of its own.
                return Difference.NONE;
            }
            problem = String.valueOf(e.getMessage());
            throw e;
        } finally {
            watcher.watch(files.files(), why -> LOG.warn("{}; after saving a file there, run sky:reload", why));
            // A change between the reading and the watching raised no event.
            if (!files.isCurrent()) {
                attemptIn(QUIET_MS);
            }
        }
    }

    /**
     * The start of a gateway file is often a valid one, so a save is applied only when its writer has closed the file.
     * Nothing has been saved at a start, or while the files hold what was last applied.
     */
    private void refuseUnfinished(Snapshot files) {
        Optional<String> writer = appliedFiles.isCurrent() ? Optional.empty() : OpenWriters.find(files.files());
        if (writer.isPresent() || !files.isCurrent()) {
            attemptIn(UNFINISHED_MS);
            throw new RefusedException(writer.orElse("the configuration changed while it was read"));
        }
    }

    /** A writer that died, or that cannot be seen, may have stopped just before {@code routes}. */
    private void refuseLostRoutes(Source from, Configuration configuration) {
        Plan running = links.plan();
        if (!configuration.defaultRules().isEmpty() && !running.links().isEmpty() && !DefaultRoutes.areIn(running)) {
            throw new RefusedException(from.name() + ": 'routes' is gone, which would let every topic cross;"
                    + " if the file is whole, confirm with sky:reload");
        }
    }

    private String apply(Configuration configuration) {
        Plan before = links.plan();
        types.load(configuration.typeFolders());
        try {
            Plan plan = configuration.plan(types);
            links.apply(plan);
            appliedTypeFolders = configuration.typeFolders();
            return Difference.between(before, plan);
        } catch (RefusedException e) {
            if (appliedTypeFolders != null) {
                types.load(appliedTypeFolders);
            }
            throw e;
        }
    }

    /** Waits for an attempt that is under way. The running plan stays. */
    @Override
    public synchronized void close() {
        closed = true;
        providerListener.close();
        timer.shutdown();
        watcher.close();
    }
}
