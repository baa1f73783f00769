package org.skybridge.internal.support;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;

/**
 * Reports when a path may have come to hold something else: its file was written or replaced, an entry of its folder
 * was, or a folder or symbolic link on the way to it was. Its thread sleeps in the kernel between events.
 */
public final class FileWatcher implements Handle {
    /** A save or a copy raises many events. They are reported as one, once none has come for this long. */
    private static final long QUIET_NS = 200_000_000;

    private static final int MAX_SYMBOLIC_LINKS = 40;

    private final String threadName;
    private final Runnable onChange;
    private final Set<WatchKey> keys = new HashSet<>();
    private Set<Path> names = Set.of();
    private Set<WatchKey> wholeFolders = Set.of();
    private @Nullable WatchService service;

    /** {@code onChange} runs on the watcher's thread. It may block, and may call {@link #watch}. */
    public FileWatcher(String threadName, Runnable onChange) {
        this.threadName = threadName;
        this.onChange = onChange;
    }

    /**
     * Watches these absolute paths, in place of the earlier ones. They need not exist. Call it again after each change,
     * since the paths may then lead elsewhere.
     *
     * @param onFailure is told of each folder that cannot be watched, and why
     */
    public synchronized void watch(Set<Path> paths, Consumer<String> onFailure) {
        Set<Path> passed = new HashSet<>();
        Set<Path> ends = new HashSet<>();
        paths.forEach(path -> ends.add(follow(path, passed)));
        names = passed.stream().map(Path::getFileName).collect(Collectors.toSet());
        Set<Path> folders = new HashSet<>();
        passed.forEach(entry -> folders.add(entry.getParent()));
        ends.stream().filter(Files::isDirectory).forEach(folders::add);

        wholeFolders = new HashSet<>();
        Set<WatchKey> stale = new HashSet<>(keys);
        for (Path folder : folders) {
            boolean holdsEnd = ends.stream().anyMatch(end -> folder.equals(end) || folder.equals(end.getParent()));
            try {
                WatchKey key = holdsEnd
                        ? folder.register(service(), ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY)
                        : folder.register(service(), ENTRY_CREATE);
                keys.add(key);
                stale.remove(key);
                if (ends.contains(folder)) {
                    wholeFolders.add(key);
                }
            } catch (IOException e) {
                if (holdsEnd && Files.isDirectory(folder)) {
                    onFailure.accept("cannot watch " + folder + " (" + UserFiles.reason(e) + ")");
                }
            }
        }
        stale.forEach(WatchKey::cancel);
        keys.removeAll(stale);
    }

    /** Walks a path as the kernel does, noting each entry on the way, and returns where it ends. */
    private static Path follow(Path file, Set<Path> passed) {
        ArrayDeque<Path> ahead = new ArrayDeque<>();
        file.forEach(ahead::add);
        Path at = Objects.requireNonNull(file.getRoot());
        int links = 0;
        while (!ahead.isEmpty() && links < MAX_SYMBOLIC_LINKS) {
            Path entry = at.resolve(ahead.remove()).normalize();
            if (entry.getParent() != null) {
                passed.add(entry);
            }
            try {
                Path target = at.resolve(Files.readSymbolicLink(entry));
                for (int i = target.getNameCount() - 1; i >= 0; i--) {
                    ahead.addFirst(target.getName(i));
                }
                at = Objects.requireNonNull(target.getRoot());
                links++;
            } catch (IOException notALink) {
                at = entry;
            }
        }
        return at;
    }

    private WatchService service() throws IOException {
        if (service == null) {
            WatchService opened = FileSystems.getDefault().newWatchService();
            service = opened;
            Threads.daemon(threadName, () -> report(opened)).start();
        }
        return service;
    }

    private void report(WatchService events) {
        try {
            while (true) {
                if (concernsPaths(events.take())) {
                    awaitQuiet(events);
                    onChange.run();
                }
            }
        } catch (ClosedWatchServiceException | InterruptedException closed) {
            // The watcher was closed, so its thread ends.
        }
    }

    private void awaitQuiet(WatchService events) throws InterruptedException {
        long quietAtNs = System.nanoTime() + QUIET_NS;
        while (quietAtNs - System.nanoTime() > 0) {
            WatchKey key = events.poll(quietAtNs - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (key != null && concernsPaths(key)) {
                quietAtNs = System.nanoTime() + QUIET_NS;
            }
        }
    }

    /** Takes the key's events. It compares names only, since a key keeps the old path of a folder that is renamed. */
    private synchronized boolean concernsPaths(WatchKey key) {
        List<WatchEvent<?>> events = key.pollEvents();
        key.reset();
        return wholeFolders.contains(key)
                || events.stream().anyMatch(event -> event.kind().equals(OVERFLOW) || names.contains(event.context()));
    }

    @Override
    public synchronized void close() {
        try {
            if (service != null) {
                service.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
