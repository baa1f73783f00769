package org.skybridge.launcher.framework;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
import org.skybridge.internal.support.FileWatcher;
import org.skybridge.internal.support.UserFiles;

/**
 * Keeps the framework in step with the jars in {@code deploy/}. A jar installs a bundle, or updates the one that has its
 * symbolic name; removing it undoes that. Bundles run from private copies, so overwriting a jar cannot harm them.
 */
public final class Deployer {
    private static final Logger LOG = Logger.getLogger(Deployer.class.getName());

    /** Tells one state of a file from the next. */
    private record Stamp(
            long size, FileTime modified, @Nullable Object key) {}

    /** The last whole content of a file; {@code serial} grows with each copy. */
    private record Copy(Path file, String name, Path jar, long serial) {}

    private final Container container;
    private final Distribution distribution;
    private final Path cache;
    private final Path folder;
    private final FileWatcher watcher = new FileWatcher("skybridge-deployer", this::watchAndScan);
    private final Map<Path, Stamp> seen = new HashMap<>();
    private final Map<Path, Copy> waiting = new LinkedHashMap<>();
    private final Map<Path, Copy> accepted = new HashMap<>();
    private final Map<String, Copy> running = new HashMap<>();
    private final Set<Path> copies = new HashSet<>();
    private long serial;

    public Deployer(Container container, Distribution distribution, Path cache, Path folder) {
        this.distribution = distribution;
        this.folder = folder;
        this.container = container;
        this.cache = cache;
    }

    /** From now on, applies each change of the folder. */
    public void watch() {
        // A bundle that others import stays in use until it is refreshed, and Gogo's update does not do that.
        BundleListener refresher = event -> {
            try {
                if (endsUpdate(event) && isStillImported(event.getBundle())) {
                    container.refresh(done -> {});
                }
            } catch (BundleException e) {
                LOG.warning(e.getMessage());
            }
        };
        container.context().addBundleListener(refresher);
        watchAndScan();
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

    private void watchAndScan() {
        try {
            watcher.watch(Set.of(folder), why -> LOG.warning(why + "; jars are read at start only"));
            Files.createDirectories(folder);
            scan();
        } catch (IOException | RuntimeException e) {
            LOG.warning("cannot deploy from " + folder + ": " + UserFiles.reason(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Applies what has changed since the last scan. */
    public synchronized void scan() throws IOException, InterruptedException {
        List<Path> files = Files.isDirectory(folder) ? BundleJar.listIn(folder) : List.of();
        if (!files.isEmpty()) {
            // A jar may import from any of the distribution's, or replace it.
            distribution.startFor(Distribution.ALL);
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
            String name = BundleJar.symbolicName(jar);
            // Reading each entry checks its CRC.
            try (ZipInputStream entries = new ZipInputStream(Files.newInputStream(jar))) {
                while (entries.getNextEntry() != null) {
                    entries.transferTo(OutputStream.nullOutputStream());
                }
            }
            waiting.put(file, new Copy(file, name, jar, serial));
        } catch (IOException | IllegalArgumentException e) {
            LOG.warning(file + " changes nothing: it is not a whole bundle (" + UserFiles.reason(e) + ")");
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
                    unresolved.put(copy.file(), UserFiles.reason(e));
                }
            }
        } while (waiting.size() < before);
        unresolved.forEach((file, why) -> LOG.warning(file + " changes nothing: " + why));
    }

    private void requireResolvable(Path jar) throws BundleException {
        Bundle trial = container.context().installBundle(Container.reference(jar));
        try {
            if (!container.wiring().resolveBundles(List.of(trial))) {
                // Only the attempt to start it tells what is missing.
                trial.start(Bundle.START_TRANSIENT);
            }
        } finally {
            trial.uninstall();
        }
    }

    private void deploy(Copy copy) throws InterruptedException {
        Copy previous = running.get(copy.name());
        Map<String, Bundle> active = new HashMap<>(container.bundles());
        boolean update = active.containsKey(copy.name());
        active.values().removeIf(bundle -> bundle.getState() != Bundle.ACTIVE);
        try {
            container.replace(copy.name(), copy.jar());
            for (Bundle bundle : active.values()) {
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
            restart(active.keySet());
        }
    }

    private void withdraw(Copy gone) throws InterruptedException {
        Copy older = accepted.values().stream()
                .filter(copy -> copy.name().equals(gone.name()))
                .max(Comparator.comparingLong(Copy::serial))
                .orElse(null);
        restore(gone.name(), older);
        Path source = older != null ? older.file() : distribution.jarOf(gone.name());
        LOG.info(gone.file() + " is gone; " + gone.name() + (source == null ? " is removed" : " runs from " + source));
    }

    /** Goes back to an earlier copy, else to the distribution's jar, else to no bundle. */
    private void restore(String name, @Nullable Copy copy) throws InterruptedException {
        running.compute(name, (key, value) -> copy);
        try {
            container.replace(name, copy != null ? copy.jar() : distribution.jarOf(name));
        } catch (IOException | BundleException e) {
            LOG.log(Level.SEVERE, "cannot restore " + name, e);
        }
    }

    private void restart(Set<String> names) throws InterruptedException {
        for (String name : names) {
            try {
                container.start(name);
            } catch (BundleException e) {
                LOG.log(Level.SEVERE, "cannot restart " + name, e);
            }
        }
    }

    private void deleteUnusedCopies() throws IOException {
        Set<Path> unused = new HashSet<>(copies);
        Stream.concat(waiting.values().stream(), accepted.values().stream()).forEach(copy -> unused.remove(copy.jar()));
        for (Path jar : unused) {
            Files.deleteIfExists(jar);
            copies.remove(jar);
        }
    }
}
