package org.skybridge.launcher.framework;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;
import org.skybridge.launcher.process.Failure;

/**
 * Decides which of the distribution's bundles run. A gateway starts the core, and the bundles that its file names. The
 * others cost nothing until a shell client, a deployed jar or an unknown word in the file calls for all of them.
 */
public final class Distribution {
    /** Stands for every bundle in {@link #startFor}. */
    public static final String ALL = "*";

    private static final Logger LOG = Logger.getLogger(Distribution.class.getName());

    /** What every gateway starts. A dead port's diagnosis asks xrce and zenoh whether the traffic is theirs. */
    private static final Set<String> CORE = Set.of(
            "api", "scheduler", "registry", "router", "link", "frame", "bridge", "types", "xrce", "zenoh", "scr");

    /** The keys, schemes and commands whose bundle has another name. */
    private static final Map<String, String> ALIASES = Map.of("pty", "serial", "ready", "systemd", "bag", "record");

    private static final String OWN_ENDING =
            "-" + Distribution.class.getPackage().getImplementationVersion() + ".jar";

    private final Container container;
    private final Map<Path, String> installed = new ConcurrentHashMap<>();

    /** The jars that nothing has asked for yet. The container's lock guards it. */
    private final List<Path> unused = new ArrayList<>();

    private volatile boolean allStarted;

    public Distribution(Container container) {
        this.container = container;
    }

    /** Starts the framework, and the core up to the providers. */
    public void startCore() throws IOException, InterruptedException {
        Path launcher = Path.of(System.getProperty("java.class.path")).toRealPath();
        List<Path> onClassPath = ClassPathBundles.listedIn(launcher);
        unused.addAll(BundleJar.listIn(launcher.resolveSibling("../bundles").normalize()));
        try {
            container.open();
            for (Path jar : unused) {
                if (onClassPath.contains(jar)) {
                    install(jar, true);
                }
            }
        } catch (BundleException e) {
            throw new Failure("cannot start the framework: " + e.getMessage());
        }
        container.resolveClassPath();
        container
                .context()
                .registerService(
                        Predicate.class,
                        (Predicate<String>) this::startFor,
                        FrameworkUtil.asDictionary(Map.of("skybridge.starter", "bundles")));
        start(unused.stream().filter(jar -> CORE.contains(wordOf(jar))).toList());
        container.startStage(Stage.PROVIDERS);
    }

    /**
     * Starts the bundle that is named after a key, protocol, scheme or command, as {@code transport.udp} is after
     * {@code udp-listen}; or {@link #ALL}. A bundle that an operator has stopped stays stopped. Any thread but the loop's.
     *
     * @return whether there was one to start
     */
    public boolean startFor(String word) {
        // Without the lock, which the deployer holds while it waits for the caller's bundle to stop.
        if (allStarted) {
            return false;
        }
        synchronized (container) {
            List<Path> jars = installFor(word);
            try {
                start(jars);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
            allStarted |= word.equals(ALL);
            return !jars.isEmpty();
        }
    }

    /** Installs the bundles that {@link #startFor} would start, and returns their jars. It writes to the state folder. */
    public List<Path> installFor(String word) {
        String stem = word.replaceFirst("-.*", "");
        String wanted = ALIASES.getOrDefault(stem, stem);
        synchronized (container) {
            List<Path> jars = unused.stream()
                    .filter(jar ->
                            word.equals(ALL) || (isOwn(jar) && wordOf(jar).equals(wanted)))
                    .toList();
            // A bundle from outside the class path may import any of the libraries.
            if (!installed.keySet().containsAll(jars)) {
                unused.stream().filter(jar -> !isOwn(jar) || jars.contains(jar)).forEach(this::installOrLog);
            }
            return jars;
        }
    }

    /** The distribution's jar for a symbolic name, once all bundles have been started. */
    @Nullable
    Path jarOf(String name) {
        return installed.keySet().stream()
                .filter(jar -> name.equals(installed.get(jar)))
                .findAny()
                .orElse(null);
    }

    private void start(List<Path> jars) throws InterruptedException {
        unused.removeAll(jars);
        for (String name : jars.stream()
                .filter(installed::containsKey)
                .map(installed::get)
                .sorted(Comparator.comparing(Stage::of))
                .toList()) {
            container.startOrLog(name);
        }
    }

    private void installOrLog(Path jar) {
        try {
            if (!installed.containsKey(jar)) {
                install(jar, false);
            }
        } catch (IOException | BundleException e) {
            LOG.log(Level.SEVERE, "cannot install " + jar, e);
        }
    }

    private void install(Path jar, boolean isOnClassPath) throws IOException, BundleException {
        String name = BundleJar.symbolicName(jar);
        container.install(name, jar, isOnClassPath);
        installed.put(jar, name);
    }

    private static boolean isOwn(Path jar) {
        return jar.toString().endsWith(OWN_ENDING);
    }

    /** The last word before the version in the jar's name: {@code udp} for {@code transport.udp-1.0.0.jar}. */
    private static String wordOf(Path jar) {
        String name = jar.getFileName().toString();
        int dash = name.indexOf('-');
        return dash < 0 ? name : name.substring(name.lastIndexOf('.', dash) + 1, dash);
    }
}
