package org.skybridge.launcher.framework;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.jar.JarFile;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.felix.framework.Felix;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.FrameworkListener;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.startlevel.FrameworkStartLevel;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.util.tracker.ServiceTracker;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.StateFolder;

/**
 * Felix with the distribution's bundles. Each bundle's location is a symbolic link in the cache: a launch copies
 * nothing, and Gogo's {@code update ID} reads whichever jar the link points to, the distribution's or a deployed one.
 *
 * <p>A gateway starts the core, and the bundles that its file names. The others cost nothing until a shell client, a
 * deployed jar or an unknown word in the file calls for all of them.
 */
public final class Container {
    /** Stands for every bundle in {@link #startFor}. */
    public static final String ALL = "*";

    private static final Logger LOG = Logger.getLogger(Container.class.getName());
    private static final String REFERENCE = "reference:";
    private static final Pattern PLATFORM =
            Pattern.compile("org\\.osgi\\.|org\\.apache\\.felix\\.(scr|configadmin|gogo\\.runtime)");
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final Felix felix;
    private final Path cache;
    private final Map<String, Path> shipped = new HashMap<>();
    private final Map<String, Bundle> bundles = new LinkedHashMap<>();
    private final ClassPathBundles classPath = new ClassPathBundles();

    /** The distribution's bundles that nothing has asked for yet. */
    private final Set<String> unused = new ConcurrentSkipListSet<>();

    /** The distribution's jars that have not been opened yet. */
    private final List<Path> uninstalled = new ArrayList<>();

    private volatile boolean allStarted;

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
        // Otherwise each component's description would have the class path searched for a parser.
        System.setProperty(
                "javax.xml.parsers.SAXParserFactory", "com.sun.org.apache.xerces.internal.jaxp.SAXParserFactoryImpl");
        felix = new Felix(settings, classPath);
    }

    /** Installs the core, and starts it up to the providers. */
    public void start() throws IOException, InterruptedException {
        Path launcher = Path.of(System.getProperty("java.class.path")).toRealPath();
        try (Stream<Path> jars =
                Files.list(launcher.resolveSibling("../bundles").normalize())) {
            felix.init();
            context().addFrameworkListener(Container::logError);
            felix.start();
            List<Path> onClassPath = ClassPathBundles.listedIn(launcher);
            for (Path jar : jars.filter(Container::isJar).sorted().toList()) {
                // Declarative Services must find the packages that it imports optionally.
                if (onClassPath.contains(jar)
                        || PLATFORM.matcher(jar.getFileName().toString()).lookingAt()) {
                    add(ship(jar), jar, onClassPath.contains(jar));
                } else {
                    uninstalled.add(jar);
                }
            }
            wiring().resolveBundles(bundles.values());
            classPath.seal(bundles.values());
            context()
                    .registerService(
                            Predicate.class,
                            (Predicate<String>) this::startFor,
                            FrameworkUtil.asDictionary(Map.of("skybridge.starter", "bundles")));
        } catch (BundleException e) {
            throw new Failure("cannot start the framework: " + e.getMessage());
        }
        startStage(Stage.LIBRARIES);
        startStage(Stage.PROVIDERS);
    }

    private String ship(Path jar) throws IOException {
        String name = symbolicName(jar);
        shipped.put(name, jar);
        if (!Stage.isCore(name)) {
            unused.add(name);
        }
        return name;
    }

    /**
     * Starts the bundle that is named after a key, protocol, scheme or command, or {@link #ALL}. A bundle that an
     * operator has stopped stays stopped. Any thread but the loop's.
     *
     * @return whether there was one to start
     */
    public boolean startFor(String word) {
        // Without the lock, which the deployer holds while it waits for the caller's bundle to stop.
        if (allStarted) {
            return false;
        }
        synchronized (this) {
            try {
                if (word.equals(ALL)
                        || uninstalled.stream()
                                .anyMatch(jar -> Stage.serves(
                                        Stage.OWN + jar.getFileName().toString().replaceFirst("-\\d.*", ""), word))) {
                    installTheRest();
                }
                List<String> names = unused.stream()
                        .filter(name -> word.equals(ALL) || Stage.serves(name, word))
                        .sorted(Comparator.comparing(Stage::of))
                        .toList();
                unused.removeAll(names);
                for (String name : names) {
                    startOrLog(name);
                }
                allStarted |= word.equals(ALL);
                return !names.isEmpty();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    }

    /** All at once, since any of the libraries may be what the wanted bundle imports. */
    private void installTheRest() {
        for (Path jar : uninstalled) {
            try {
                add(ship(jar), jar, false);
            } catch (IOException | BundleException e) {
                LOG.log(Level.SEVERE, "cannot install " + jar, e);
            }
        }
        uninstalled.clear();
    }

    private void startOrLog(String name) throws InterruptedException {
        try {
            start(name);
        } catch (BundleException e) {
            LOG.log(Level.SEVERE, "bundle " + name, e);
        }
    }

    /** Starts the bundles of the next stage. One that fails or blocks is logged, and the others start. */
    public synchronized void startStage(Stage stage) throws InterruptedException {
        reached = stage;
        for (String name : List.copyOf(bundles.keySet())) {
            if (Stage.of(name) == stage && !unused.contains(name)) {
                startOrLog(name);
            }
        }
    }

    /** Calls the service that has this {@code skybridge.program} property, and returns its exit status. */
    public int call(String program, List<String> args) throws InterruptedException {
        startFor(program);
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

    /** The distribution's jar for a symbolic name. */
    @Nullable
    Path shipped(String name) {
        return shipped.get(name);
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
                add(name, jar, false);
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

    /** Starts the bundle of this name, if there is one and its stage has been reached. */
    synchronized void start(String name) throws BundleException, InterruptedException {
        Bundle bundle = bundles.get(name);
        if (bundle != null
                && !stopping
                && Stage.of(name).level() <= reached.level()
                && bundle.getHeaders().get(Constants.FRAGMENT_HOST) == null) {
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

    private void add(String name, Path jar, boolean isOnClassPath) throws IOException, BundleException {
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

    static boolean isJar(Path file) {
        String name = file.getFileName().toString().toLowerCase(Locale.ROOT);
        return name.endsWith(".jar") && !name.startsWith(".");
    }

    static String symbolicName(Path jar) throws IOException {
        try (JarFile file = new JarFile(jar.toFile(), false)) {
            String header = file.getManifest() == null
                    ? null
                    : file.getManifest().getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME);
            String name = header == null ? "" : header.replaceFirst(";.*", "").strip();
            if (!name.matches("[\\w.-]+")) {
                throw new IOException("its manifest has no valid Bundle-SymbolicName");
            }
            return name;
        }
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
