package org.skybridge.bridge;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;

import java.io.IOException;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports when a path may have come to hold something else: its file was written or replaced, or a folder or symbolic
 * link on the way to it was. Its thread sleeps in the kernel between events.
 */
final class FileWatcher implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(FileWatcher.class);
    private static final int MAX_SYMBOLIC_LINKS = 40;

    private final Runnable onChange;
    private final Set<WatchKey> keys = new HashSet<>();
    private volatile Set<Path> names = Set.of();
    private @Nullable WatchService service;

    FileWatcher(Runnable onChange) {
        this.onChange = onChange;
    }

    /** Watches these absolute paths, in place of the earlier ones. Call it again after each change. */
    void watch(Set<Path> files) {
        Set<Path> passed = new HashSet<>();
        Set<Path> homes = new HashSet<>();
        for (Path file : files) {
            homes.add(follow(file, passed).getParent());
        }
        names = passed.stream().map(Path::getFileName).collect(Collectors.toSet());
        Set<WatchKey> stale = new HashSet<>(keys);
        for (Path folder : passed.stream().map(Path::getParent).collect(Collectors.toSet())) {
            boolean isHome = homes.contains(folder);
            try {
                WatchKey key = isHome
                        ? folder.register(service(), ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY)
                        : folder.register(service(), ENTRY_CREATE);
                keys.add(key);
                stale.remove(key);
            } catch (IOException e) {
                if (isHome && Files.isDirectory(folder)) {
                    LOG.warn("Cannot watch {} ({}); after saving a file there, run sky:reload", folder, e.toString());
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
            Thread thread = Threads.daemon("skybridge-files", () -> report(opened));
            thread.start();
        }
        return service;
    }

    private void report(WatchService events) {
        try {
            while (true) {
                WatchKey key = events.take();
                List<WatchEvent<?>> seen = key.pollEvents();
                key.reset();
                if (seen.stream().anyMatch(this::concernsFiles)) {
                    onChange.run();
                }
            }
        } catch (ClosedWatchServiceException | InterruptedException closed) {
            LOG.debug("Stopped watching");
        }
    }

    // By name alone: a key keeps its folder's old path when the folder is renamed.
    private boolean concernsFiles(WatchEvent<?> event) {
        return event.kind().equals(OVERFLOW) || names.contains(event.context());
    }

    @Override
    public void close() {
        try {
            if (service != null) {
                service.close();
            }
        } catch (IOException e) {
            LOG.warn("Cannot stop watching files: {}", e.toString());
        }
    }
}
