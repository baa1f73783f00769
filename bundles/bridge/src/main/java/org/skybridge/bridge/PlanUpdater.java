package org.skybridge.bridge;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.bridge.compile.Compilation;
import org.skybridge.bridge.compile.Configuration;
import org.skybridge.bridge.compile.DefaultRoutes;
import org.skybridge.bridge.compile.Sections;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.support.FileWatcher;
import org.skybridge.internal.support.Threads;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.YamlMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the running plan in step with its source. An attempt reads the source, compiles it and applies the plan.
 * It holds this object's lock, on the caller's thread or the timer's. Scheduling an attempt never blocks.
 */
final class PlanUpdater implements GatewayFile, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(PlanUpdater.class);
    /** Bundles often start together, so an attempt waits this long for the next provider. */
    private static final long QUIET_MS = 200;
    /** How often an unfinished file is looked at; its close raises no event. */
    private static final long UNFINISHED_MS = 500;
    /** A refusal that follows no save is logged after this long, since the bundle that it lacks may be starting or updating. */
    private static final long PATIENCE_MS = 3000;

    private final Links links;
    private final Map<String, String> environment;
    private final TypeFolders types;
    private final Sections sections;
    private final @Nullable ConfigSource options;
    private final Consumer<String> errors;
    private final FileWatcher watcher = new FileWatcher("skybridge-files", () -> attemptIn(0));
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, work -> Threads.daemon("skybridge-bridge", work));
    private final AtomicReference<@Nullable ScheduledFuture<?>> pending = new AtomicReference<>();
    private final Handle providerListener;

    /** Starts the bundle that is named after a word, or all for {@code *}, and says whether there was one to start. */
    volatile Predicate<String> starter = word -> false;

    private volatile String problem = "";
    private volatile boolean upToDate;
    private @Nullable ConfigSource source;
    private @Nullable Configuration applied;
    private FileSnapshot appliedFiles = new FileSnapshot();
    private String reported = "";
    private @Nullable ScheduledFuture<?> lateReport;
    private boolean closed;

    /** The options are top-level keys from the command line, which replace the source's. */
    PlanUpdater(
            Links links,
            Supplier<Optional<TypeStore>> typeService,
            Map<String, String> environment,
            Sections sections,
            @Nullable ConfigSource options,
            Consumer<String> errors) {
        this.errors = errors;
        this.sections = sections;
        this.options = options;
        this.links = links;
        this.environment = environment;
        this.types = new TypeFolders(typeService, environment, bad -> LOG.warn("{}", bad));
        timer.setRemoveOnCancelPolicy(true);
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        timer.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
        providerListener = links.onProviderAdded(() -> {
            if (!upToDate) {
                var unused = timer.schedule(this::attemptUnlessApplied, QUIET_MS, TimeUnit.MILLISECONDS);
            }
        });
    }

    /** Applies the source after a short delay, in which the bundles that start with this one register their providers. */
    synchronized void start(ConfigSource first) {
        source = first;
        attemptIn(QUIET_MS);
    }

    /** Switches to a source that the operator has configured, and applies it at once. */
    synchronized void change(ConfigSource next) {
        source = next;
        attemptAndLog(true);
    }

    /** Notes a source that cannot be used. The last good one stays. */
    synchronized void refuse(String reason) {
        problem = reason;
        logProblem();
    }

    /** Compiles again, because a type's version is part of the topic names that a PX4 table gives. */
    void typesArrived() {
        types.forget();
        attemptIn(QUIET_MS);
    }

    /** Gives a new or updated bundle its settings. */
    void sectionArrived() {
        attemptIn(0);
    }

    /** Applies the source now, unless that is done. The caller reports a refusal. */
    synchronized void applyFirst() {
        ScheduledFuture<?> waiting = pending.getAndSet(null);
        boolean wasDue = waiting != null && waiting.cancel(false);
        if (wasDue || !upToDate) {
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

    private synchronized void attemptAndLog(boolean requested) {
        if (closed || source == null) {
            return;
        }
        try {
            attempt(requested);
        } catch (RefusedException e) {
            if (requested || !appliedFiles.isCurrent()) {
                logProblem();
            } else if (lateReport == null || lateReport.isDone()) {
                lateReport = timer.schedule(this::logProblem, PATIENCE_MS, TimeUnit.MILLISECONDS);
            }
        } catch (RuntimeException e) {
            problem = e.toString();
            LOG.error("The configuration was not applied", e);
        }
    }

    private synchronized void attemptUnlessApplied() {
        if (!upToDate) {
            attemptAndLog(false);
        }
    }

    private synchronized void logProblem() {
        if (!problem.equals(reported)) {
            problem.lines().forEach(line -> errors.accept("Not applied: " + line));
        }
        reported = problem;
    }

    private String attempt(boolean requested) {
        ConfigSource from = source;
        if (closed || from == null) {
            throw new RefusedException(closed ? "the bridge has stopped" : "this gateway has no gateway file");
        }
        // Before the providers are looked at, so that one that arrives meanwhile brings another attempt.
        upToDate = false;
        FileSnapshot files = new FileSnapshot();
        try {
            Configuration configuration = compile(from, files);
            if (!requested) {
                refuseUnfinished(files);
                refuseLostRoutes(from, configuration);
            }
            boolean isFirst = links.plan().links().isEmpty();
            String difference = apply(configuration);
            appliedFiles = files;
            if (!reported.isEmpty() || !(isFirst || difference.equals(PlanDifference.NONE))) {
                LOG.info("Applied {}: {}", from.name(), difference);
            }
            problem = "";
            reported = "";
            if (lateReport != null) {
                lateReport.cancel(false);
            }
            upToDate = true;
            return difference;
        } catch (RefusedException e) {
            sections.restore();
            if (!requested && !files.isCurrent()) {
                // A later save has overtaken this one, and gets an attempt of its own.
                return PlanDifference.NONE;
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

    private Configuration compile(ConfigSource from, FileSnapshot files) {
        Compilation compilation = new Compilation(links, environment, files, sections);
        YamlMap top = compilation.open(from);
        if (options != null) {
            top.override(compilation.open(options));
        }
        for (String feature : compilation.features(top)) {
            var unused = starter.test(feature);
        }
        try {
            return compilation.gateway(top);
        } catch (RefusedException e) {
            // Only with every bundle is it certain that a word is unknown, and what it may have been meant for.
            if (starter.test("*")) {
                return compile(from, files);
            }
            throw e;
        }
    }

    /**
     * The start of a gateway file is often a valid one, so a save is applied only when its writer has closed the file.
     * Nothing has been saved at a start, or while the files hold what was last applied.
     */
    private void refuseUnfinished(FileSnapshot files) {
        Optional<String> writer = appliedFiles.isCurrent() ? Optional.empty() : OpenWriters.find(files.files());
        if (writer.isPresent() || !files.isCurrent()) {
            attemptIn(UNFINISHED_MS);
            throw new RefusedException(writer.orElse("the configuration changed while it was read"));
        }
    }

    /** Refuses a save that has lost {@code routes}. Its writer may have died there, and every topic would then cross. */
    private void refuseLostRoutes(ConfigSource from, Configuration configuration) {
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
            // First, so that no command of a new link passes unchecked.
            configuration.typedSections().forEach(Runnable::run);
            links.apply(plan);
            applied = configuration;
            sections.apply(configuration.sections());
            return PlanDifference.between(before, plan);
        } catch (RefusedException e) {
            if (applied != null) {
                types.load(applied.typeFolders());
                applied.typedSections().forEach(Runnable::run);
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
