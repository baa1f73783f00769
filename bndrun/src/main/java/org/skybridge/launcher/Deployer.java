package org.skybridge.launcher;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleException;
import org.osgi.framework.BundleListener;
import org.osgi.framework.startlevel.BundleStartLevel;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleRevisions;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * Keeps the framework in step with the jars in {@code deploy/}. A jar installs a bundle, or updates the one that has its
 * symbolic name; removing it undoes that. Bundles run from private copies, so overwriting a jar cannot harm them.
 */
final class Deployer {
    private static final Logger LOG = Logger.getLogger(Deployer.class.getName());
    private static final long QUIET_MS = 150;

    /** Tells one state of a file from the next. */
    private record Stamp(
            long size, FileTime modified, @Nullable Object key) {}

    /** The last whole content of a file; {@code serial} grows with each copy. */
    private record Copy(Path file, String name, Path jar, long serial) {}

    private final Container container;
    private final Path cache;
    private final Map<Path, Stamp> seen = new HashMap<>();
    private final Map<Path, Copy> waiting = new LinkedHashMap<>();
    private final Map<Path, Copy> accepted = new HashMap<>();
    private final Map<String, Copy> running = new HashMap<>();
    private final Set<Path> copies = new HashSet<>();
    private long serial;

    Deployer(Container container, Path cache) {
        this.container = container;
        this.cache = cache;
    }

    void watch(Path folder) throws IOException {
        // A bundle that others import stays in use until it is refreshed, and Gogo's update does not do that.
        BundleListener refresher = event -> {
            if (endsUpdate(event) && isStillImported(event.getBundle())) {
                wiring().refreshBundles(null);
            }
        };
        container.context().addBundleListener(refresher);
        WatchService watcher;
        try {
            watcher = folder.getFileSystem().newWatchService();
        } catch (IOException e) {
            LOG.warning("jars in " + folder + " are read at start only: " + Failure.reason(e));
            return;
        }
        Thread thread = new Thread(() -> follow(folder, watcher), "skybridge-deployer");
        thread.setDaemon(true);
        thread.start();
    }

    /** A refresh that begins before the bundle has started again takes the lock that its start needs. */
    private static boolean endsUpdate(BundleEvent event) {
        return event.getType() == BundleEvent.STARTED
                || (event.getType() == BundleEvent.UPDATED
                        && !event.getBundle().adapt(BundleStartLevel.class).isPersistentlyStarted());
    }

    private static boolean isStillImported(Bundle bundle) {
        return bundle.adapt(BundleRevisions.class).getRevisions().stream()
                .map(BundleRevision::getWiring)
                .map(wiring -> wiring == null || wiring.isCurrent() ? null : wiring.getProvidedWires(null))
                .anyMatch(wires -> wires != null && !wires.isEmpty());
    }

    private void follow(Path folder, WatchService watcher) {
        try (watcher) {
            while (true) {
                Files.createDirectories(folder).register(watcher, ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY);
                try {
                    scan(folder);
                } catch (IOException | UncheckedIOException e) {
                    LOG.warning("cannot read " + folder + ": " + Failure.reason(e));
                }
                for (WatchKey key = watcher.take(); key != null; key = watcher.poll(QUIET_MS, TimeUnit.MILLISECONDS)) {
                    key.pollEvents();
                    key.reset();
                }
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            LOG.log(Level.WARNING, "no longer watching " + folder, e);
        }
    }

    /** Applies what has changed since the last scan. */
    void scan(Path folder) throws IOException, InterruptedException {
        List<Path> files = List.of();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> entries = Files.list(folder)) {
                files = entries.filter(Container::isJar)
                        .filter(Files::isRegularFile)
                        .sorted()
                        .toList();
            }
        }
        seen.keySet().retainAll(files);
        waiting.keySet().retainAll(files);
        accepted.keySet().retainAll(files);
        for (Path file : files) {
            copyIfChanged(file);
        }
        deployWaiting();
        for (Copy copy : List.copyOf(running.values())) {
            if (!accepted.containsValue(copy)) {
                withdraw(copy);
            }
        }
        deleteUnusedCopies();
    }

    private void copyIfChanged(Path file) {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            Stamp stamp = new Stamp(now.size(), now.lastModifiedTime(), now.fileKey());
            if (stamp.equals(seen.put(file, stamp))) {
                return;
            }
            waiting.remove(file);
            Path jar = cache.resolve("deployed-" + ++serial);
            copies.add(jar);
            Files.copy(file, jar, StandardCopyOption.REPLACE_EXISTING);
            String name = Container.symbolicName(jar);
            // Reading each entry checks its CRC.
            try (ZipInputStream entries = new ZipInputStream(Files.newInputStream(jar))) {
                while (entries.getNextEntry() != null) {
                    entries.transferTo(OutputStream.nullOutputStream());
                }
            }
            waiting.put(file, new Copy(file, name, jar, serial));
        } catch (IOException | IllegalArgumentException e) {
            LOG.warning(file + " changes nothing: it is not a whole bundle (" + Failure.reason(e) + ")");
        }
    }

    /** One jar may need another, so those that do not resolve are tried again for as long as any gets in. */
    private void deployWaiting() throws InterruptedException {
        Map<Path, String> unresolved = new TreeMap<>();
        int before;
        do {
            before = waiting.size();
            unresolved.clear();
            for (Copy copy : List.copyOf(waiting.values())) {
                try {
                    requireResolvable(copy.jar());
                    waiting.remove(copy.file());
                    deploy(copy);
                } catch (BundleException e) {
                    unresolved.put(copy.file(), Failure.reason(e));
                }
            }
        } while (waiting.size() < before);
        unresolved.forEach((file, why) -> LOG.warning(file + " changes nothing: " + why));
    }

    private void requireResolvable(Path jar) throws BundleException {
        Bundle trial = container.context().installBundle(Container.reference(jar));
        try {
            if (!wiring().resolveBundles(List.of(trial))) {
                // Only the attempt to start it tells what is missing.
                trial.start(Bundle.START_TRANSIENT);
            }
        } finally {
            trial.uninstall();
        }
    }

    private void deploy(Copy copy) throws InterruptedException {
        Copy previous = running.get(copy.name());
        boolean update = container.bundle(copy.name()) != null;
        List<Bundle> active = Stream.of(container.context().getBundles())
                .filter(bundle -> bundle.getState() == Bundle.ACTIVE)
                .toList();
        try {
            run(copy.name(), copy.jar());
            for (Bundle bundle : active) {
                if (bundle.getState() == Bundle.INSTALLED) {
                    throw new BundleException(bundle.getSymbolicName() + " does not resolve against it");
                }
            }
            accepted.put(copy.file(), copy);
            running.put(copy.name(), copy);
            LOG.info((update ? "updated " : "installed ") + copy.name() + " from " + copy.file());
        } catch (IOException | BundleException e) {
            LOG.log(Level.WARNING, copy.file() + " is taken out again", e);
            restore(copy.name(), previous);
            restart(active);
        }
    }

    private void withdraw(Copy gone) throws InterruptedException {
        Copy older = accepted.values().stream()
                .filter(copy -> copy.name().equals(gone.name()))
                .max(Comparator.comparingLong(Copy::serial))
                .orElse(null);
        restore(gone.name(), older);
        Path source = older != null ? older.file() : container.shipped(gone.name());
        LOG.info(gone.file() + " is gone; " + gone.name() + (source == null ? " is removed" : " runs from " + source));
    }

    /** Goes back to an earlier copy, else to the distribution's jar, else to no bundle. */
    private void restore(String name, @Nullable Copy copy) throws InterruptedException {
        running.compute(name, (key, value) -> copy);
        try {
            run(name, copy != null ? copy.jar() : container.shipped(name));
        } catch (IOException | BundleException e) {
            LOG.log(Level.SEVERE, "cannot restore " + name, e);
        }
    }

    private static void restart(List<Bundle> bundles) {
        for (Bundle bundle : bundles) {
            try {
                bundle.start();
            } catch (BundleException e) {
                LOG.log(Level.SEVERE, "cannot restart " + bundle.getSymbolicName(), e);
            }
        }
    }

    private void run(String name, @Nullable Path jar) throws IOException, BundleException, InterruptedException {
        Bundle bundle = container.bundle(name);
        if (jar != null) {
            container.install(name, jar);
        } else if (bundle != null) {
            bundle.uninstall();
        }
        // Refreshes run in turn, so this one also waits for any that the update has set off.
        CountDownLatch refreshed = new CountDownLatch(1);
        wiring().refreshBundles(null, event -> refreshed.countDown());
        refreshed.await();
    }

    private void deleteUnusedCopies() throws IOException {
        Set<Path> unused = new HashSet<>(copies);
        Stream.concat(waiting.values().stream(), accepted.values().stream()).forEach(copy -> unused.remove(copy.jar()));
        for (Path jar : unused) {
            Files.deleteIfExists(jar);
            copies.remove(jar);
        }
    }

    private FrameworkWiring wiring() {
        return container.context().getBundle().adapt(FrameworkWiring.class);
    }
}
