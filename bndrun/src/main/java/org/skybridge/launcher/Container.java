package org.skybridge.launcher;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.ToIntFunction;
import java.util.jar.JarFile;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.felix.framework.Felix;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.startlevel.BundleStartLevel;
import org.osgi.framework.startlevel.FrameworkStartLevel;
import org.osgi.util.tracker.ServiceTracker;

/**
 * Felix with the distribution's bundles. Each bundle is installed by reference to a symbolic link in the cache: nothing
 * is copied, and Gogo's {@code update ID} reads whichever jar the link points to, the distribution's or a deployed one.
 */
final class Container {
    /** Start levels. Links open after their providers have started, and close while those are still there. */
    enum Stage {
        LIBRARIES(1),
        PROVIDERS(2),
        LINKS(3),
        PROGRAMS(4),
        SHELL(5);

        private final int level;

        Stage(int level) {
            this.level = level;
        }

        static Stage of(String symbolicName) {
            return switch (symbolicName) {
                case "org.skybridge.link" -> LINKS;
                case "org.skybridge.bridge", "org.skybridge.demo" -> PROGRAMS;
                case "org.skybridge.shell", "org.apache.felix.gogo.shell", "org.apache.felix.gogo.command" -> SHELL;
                default -> symbolicName.matches("(org\\.apache\\.felix|org\\.osgi|slf4j)\\..*") ? LIBRARIES : PROVIDERS;
            };
        }
    }

    private static final Logger LOG = Logger.getLogger(Container.class.getName());
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Felix felix;
    private final Path cache;
    private final Map<String, Path> shipped = new HashMap<>();
    private volatile boolean stopping;

    Container(StateFolder state, Map<String, String> properties) {
        cache = state.cache();
        Map<String, Object> settings = new HashMap<>(properties);
        settings.put("skybridge.state", state.path().toString());
        settings.put(Constants.FRAMEWORK_STORAGE, cache.resolve("felix").toString());
        // The deployer tries a jar out beside the bundle that it is to replace.
        settings.put(Constants.FRAMEWORK_BSNVERSION, Constants.FRAMEWORK_BSNVERSION_MULTIPLE);
        settings.put("felix.cache.locking", "false");
        settings.put("felix.service.urlhandlers", "false");
        settings.put("felix.resolver.parallelism", "1");
        settings.put("felix.log.logger", new FelixLog());
        // Otherwise Gogo reads standard input, and stops the framework when that ends.
        settings.put("gosh.args", "--nointeractive");
        System.getProperties().putIfAbsent("jna.tmpdir", cache.toString());
        felix = new Felix(settings);
    }

    /** Installs the distribution's bundles, and starts those up to the providers. */
    void start() throws IOException, InterruptedException {
        Path launcher = Path.of(System.getProperty("java.class.path")).toRealPath();
        try (Stream<Path> jars =
                Files.list(launcher.resolveSibling("../bundles").normalize())) {
            felix.init();
            context().addFrameworkListener(Container::logError);
            for (Path jar : jars.filter(Container::isJar).sorted().toList()) {
                String name = symbolicName(jar);
                shipped.put(name, jar);
                install(name, jar);
            }
            felix.start();
        } catch (BundleException e) {
            throw new Failure("cannot start the framework: " + e.getMessage());
        }
        rise(Stage.PROVIDERS);
    }

    void rise(Stage stage) throws InterruptedException {
        CountDownLatch reached = new CountDownLatch(1);
        felix.adapt(FrameworkStartLevel.class).setStartLevel(stage.level, event -> reached.countDown());
        reached.await();
    }

    /** Calls the service that has this {@code skybridge.program} property, and returns its exit status. */
    int call(String program, List<String> args) throws InterruptedException {
        try {
            ServiceTracker<ToIntFunction<List<String>>, ToIntFunction<List<String>>> tracker = new ServiceTracker<>(
                    context(), context().createFilter("(skybridge.program=" + program + ")"), null);
            tracker.open();
            try {
                ToIntFunction<List<String>> service = tracker.waitForService(PATIENCE.toMillis());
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
    void offerShellSocket(ServerSocketChannel socket) {
        context()
                .registerService(
                        ServerSocketChannel.class, socket, new Hashtable<>(Map.of("skybridge.socket", "shell")));
    }

    void awaitStop() throws InterruptedException {
        felix.waitForStop(0);
    }

    void stop() {
        stopping = true;
        try {
            felix.stop();
            if (felix.waitForStop(PATIENCE.toMillis()).getType() == FrameworkEvent.WAIT_TIMEDOUT) {
                LOG.warning("some bundles have not stopped after " + PATIENCE.toSeconds() + " s");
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

    /** Makes the bundle of this name run the jar, by installing or updating it. */
    void install(String name, Path jar) throws IOException, BundleException {
        Path next = Files.createSymbolicLink(cache.resolve("next"), jar);
        Files.move(next, link(name), StandardCopyOption.ATOMIC_MOVE);
        Bundle bundle = bundle(name);
        // An update restarts an active bundle. A second start could meet the refresh that follows, and fail.
        boolean active = bundle != null && bundle.getState() == Bundle.ACTIVE;
        if (bundle == null) {
            bundle = context().installBundle(reference(link(name)));
            bundle.adapt(BundleStartLevel.class).setStartLevel(Stage.of(name).level);
        } else {
            bundle.update();
        }
        if (!active && bundle.getHeaders().get(Constants.FRAGMENT_HOST) == null) {
            bundle.start();
        }
    }

    @Nullable
    Bundle bundle(String name) {
        return context().getBundle(reference(link(name)));
    }

    static String reference(Path jar) {
        return "reference:" + jar.toUri();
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

    private Path link(String name) {
        return cache.resolve(name + ".jar");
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
