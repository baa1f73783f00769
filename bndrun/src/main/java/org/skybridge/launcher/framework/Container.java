package org.skybridge.launcher.framework;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.ToIntFunction;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.felix.framework.Felix;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.FrameworkListener;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.startlevel.FrameworkStartLevel;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.util.tracker.ServiceTracker;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.StateFolder;

/**
 * Felix and the bundles in it. Each bundle's location is a symbolic link in the cache: a launch copies
 * nothing, and Gogo's {@code update ID} reads whichever jar the link points to, the distribution's or a deployed one.
 */
public final class Container {
    private static final Logger LOG = Logger.getLogger(Container.class.getName());
    private static final String REFERENCE = "reference:";
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final Felix felix;
    private final Path cache;

    private final Map<String, Bundle> bundles = new LinkedHashMap<>();
    private final ClassPathBundles classPath = new ClassPathBundles();

    /** The bundles that start when their stage is reached. */
    private final Set<String> waiting = new LinkedHashSet<>();

    /** Bundles whose code never returned. Felix keeps them locked, so they can be neither stopped nor refreshed. */
    private final List<Bundle> abandoned = new CopyOnWriteArrayList<>();

    /** Until a jar is deployed, only the distribution's code runs, and the launch is spared a thread for each bundle. */
    private boolean deployedAny;

    private Stage reached = Stage.LIBRARIES;
    private volatile boolean stopping;

    public Container(StateFolder state, Map<String, String> properties) {
        cache = state.cache();
        Map<String, Object> settings = new HashMap<>(properties);
        settings.put("skybridge.state", state.path().toString());
        settings.put(Constants.FRAMEWORK_STORAGE, cache.resolve("felix").toString());
        // The deployer tries a jar out beside the bundle that it is to replace.
        settings.put(Constants.FRAMEWORK_BSNVERSION, Constants.FRAMEWORK_BSNVERSION_MULTIPLE);
        // A change of start level would wait for every bundle's lock, so the level stays and startStage starts bundles.
        settings.put(Constants.FRAMEWORK_BEGINNING_STARTLEVEL, String.valueOf(Stage.SHELL.level()));
        settings.put("felix.cache.locking", "false");
        settings.put("felix.service.urlhandlers", "false");
        settings.put("felix.resolver.parallelism", "1");
        settings.put("felix.log.logger", new FelixLog());
        // Otherwise Gogo reads standard input, and stops the framework when that ends.
        settings.put("gosh.args", "--nointeractive");
        System.getProperties().putIfAbsent("jna.tmpdir", cache.toString());
        // Otherwise JNA runs ldconfig as it loads, for a search that the dynamic linker does anyway.
        System.getProperties().putIfAbsent("jna.platform.library.path", "");
        felix = Preloader.newFelix(settings, classPath);
    }

    void open() throws BundleException {
        felix.init();
        context().addFrameworkListener(Container::logError);
        felix.start();
    }

    /** Call it once the bundles on the class path, and all that they import, are installed. */
    void resolveClassPath() {
        wiring().resolveBundles(bundles.values());
        classPath.seal(bundles.values());
    }

    void startOrLog(String name) throws InterruptedException {
        try {
            start(name);
        } catch (BundleException e) {
            LOG.log(Level.SEVERE, "bundle " + name, e);
        }
    }

    /** Starts the bundles of the next stage. One that fails or blocks is logged, and the others start. */
    public synchronized void startStage(Stage stage) throws InterruptedException {
        reached = stage;
        List<String> names = List.copyOf(waiting);
        waiting.clear();
        for (String name : names) {
            startOrLog(name);
        }
    }

    /** Calls the service that has this {@code skybridge.program} property, and returns its exit status. */
    public int call(String program, List<String> args) throws InterruptedException {

        try {
            ServiceTracker<ToIntFunction<List<String>>, ToIntFunction<List<String>>> tracker = new ServiceTracker<>(
                    context(), context().createFilter("(skybridge.program=" + program + ")"), null);
            // A program may also implement an interface of the API, of which the launcher has a copy of its own.
            tracker.open(true);
            try {
                ToIntFunction<List<String>> service = tracker.waitForService(TIMEOUT.toMillis());
                if (service == null) {
                    throw new Failure("no bundle provides the command '" + program + "'");
                }
                return service.applyAsInt(args);
            } finally {
                tracker.close();
            }
        } catch (InvalidSyntaxException e) {
            throw new IllegalArgumentException(program, e);
        } catch (RuntimeException e) {
            if (stopping) {
                return Failure.FAILED;
            }
            throw e instanceof Failure ? e : new Failure(program + " failed: " + e);
        }
    }

    /** The socket stays open while the shell bundle is replaced, so its clients wait and are not refused. */
    @SuppressWarnings("JdkObsolete") // The OSGi API takes a Dictionary.
    public void offerShellSocket(ServerSocketChannel socket) {
        context()
                .registerService(
                        ServerSocketChannel.class, socket, new Hashtable<>(Map.of("skybridge.socket", "shell")));
    }

    /** Returns false if it still runs after this time; zero waits for ever. */
    public boolean awaitStop(Duration time) throws InterruptedException {
        return felix.waitForStop(time.toMillis()).getType() != FrameworkEvent.WAIT_TIMEDOUT;
    }

    public void stop() {
        stopping = true;
        try {
            felix.stop();
            if (felix.waitForStop(TIMEOUT.toMillis()).getType() == FrameworkEvent.WAIT_TIMEDOUT) {
                LOG.warning("some bundles have not stopped after " + TIMEOUT.toSeconds() + " s");
            }
        } catch (BundleException | InterruptedException e) {
            LOG.log(Level.WARNING, "cannot stop the framework", e);
        }
    }

    BundleContext context() {
        return felix.getBundleContext();
    }

    /** Makes the bundle of this name run the jar, by installing or updating it. With no jar, it uninstalls the bundle. */
    synchronized void replace(String name, @Nullable Path jar)
            throws IOException, BundleException, InterruptedException {
        deployedAny = true;
        Bundle bundle = bundles.get(name);
        // An update restarts an active bundle. A second start could meet the refresh that follows, and fail.
        boolean active = bundle != null && bundle.getState() == Bundle.ACTIVE;
        if (bundle == null || bundle.getState() == Bundle.UNINSTALLED) {
            if (jar != null) {
                install(name, jar, false);
            }
        } else if (jar == null) {
            change("the removal of ", name, bundle::uninstall);
            bundles.remove(name);
        } else {
            point(Path.of(URI.create(bundle.getLocation().replaceFirst(REFERENCE, ""))), jar);
            change("the update of ", name, bundle::update);
        }
        if (!active) {
            start(name);
        }
        CountDownLatch refreshed = new CountDownLatch(1);
        // Refreshes run in turn, so this one also waits for any that the update has set off.
        refresh(event -> refreshed.countDown());
        TimedCall.run("the refresh after " + name, refreshed::await);
    }

    /** Starts the bundle of this name, if there is one: now, or when its stage is reached. */
    synchronized void start(String name) throws BundleException, InterruptedException {
        Bundle bundle = bundles.get(name);
        if (Stage.of(name).level() > reached.level()) {
            waiting.add(name);
        } else if (bundle != null && !stopping && bundle.getHeaders().get(Constants.FRAGMENT_HOST) == null) {
            change("the start of ", name, bundle::start);
        }
    }

    /** Begins to wire the users of replaced bundles to their successors. Any thread. */
    void refresh(FrameworkListener whenDone) throws BundleException {
        // Felix would stop half of the bundles, and then wait for ever for the blocked one.
        for (Bundle user : wiring().getDependencyClosure(wiring().getRemovalPendingBundles())) {
            if (abandoned.contains(user)) {
                throw new BundleException(user.getSymbolicName()
                        + " is blocked, and keeps a replaced bundle in use; restart the gateway");
            }
        }
        wiring().refreshBundles(null, whenDone);
    }

    FrameworkWiring wiring() {
        return felix.adapt(FrameworkWiring.class);
    }

    synchronized void install(String name, Path jar, boolean isOnClassPath) throws IOException, BundleException {
        // An abandoned bundle keeps its location, so its successor needs another.
        Path link = cache.resolve(name + (abandoned.isEmpty() ? "" : "+" + abandoned.size()) + ".jar");
        // Felix asks no connector about a reference.
        String location = isOnClassPath ? link.toUri().toString() : reference(link);
        if (isOnClassPath) {
            classPath.add(location, jar);
        }
        point(link, jar);
        FrameworkStartLevel levels = felix.adapt(FrameworkStartLevel.class);
        levels.setInitialBundleStartLevel(Stage.of(name).level());
        bundles.put(name, context().installBundle(location));
        // Bundles that are installed from the shell stop after the links too.
        levels.setInitialBundleStartLevel(Stage.PROVIDERS.level());
    }

    private void point(Path link, Path jar) throws IOException {
        Files.move(Files.createSymbolicLink(cache.resolve("next"), jar), link, StandardCopyOption.ATOMIC_MOVE);
    }

    /** A bundle whose code does not return, even when interrupted, is given up. Its name is then free for another jar. */
    private void change(String what, String name, TimedCall.Work work) throws BundleException, InterruptedException {
        try {
            if (deployedAny) {
                TimedCall.run(what + name, work);
            } else {
                work.run();
            }
        } catch (TimedCall.TimedOut e) {
            if (e.stillBlocked) {
                abandoned.add(bundles.remove(name));
            }
            throw e;
        }
    }

    /** The bundles that the launcher has installed, by symbolic name. */
    synchronized Map<String, Bundle> bundles() {
        return Map.copyOf(bundles);
    }

    static String reference(Path jar) {
        return REFERENCE + jar.toUri();
    }

    private static void logError(FrameworkEvent event) {
        if (event.getType() == FrameworkEvent.ERROR) {
            LOG.log(Level.SEVERE, "bundle " + event.getBundle().getSymbolicName(), event.getThrowable());
        }
    }

    /** Felix would print to standard output. */
    private static final class FelixLog extends org.apache.felix.framework.Logger {
        @Override
        protected void doLogOut(int level, String message, @Nullable Throwable thrown) {
            LOG.log(Level.WARNING, message, thrown);
        }
    }
}
