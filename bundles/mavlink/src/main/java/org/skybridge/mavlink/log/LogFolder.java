package org.skybridge.mavlink.log;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names the logs as mavlink-router does, such as {@code 00012-2027-01-02_14-13-16.ulg}, and deletes the oldest as the
 * settings ask. Only a file with such a name is ever deleted. For the threads that write; it blocks.
 */
final class LogFolder {
    private static final Logger LOG = LoggerFactory.getLogger(LogFolder.class);
    private static final Pattern NAME =
            Pattern.compile("(\\d{5,18})-\\d{4}-\\d\\d-\\d\\d_\\d\\d-\\d\\d-\\d\\d\\.(ulg|bin|tlog)");

    private final LogSettings settings;
    private final Set<Path> open = new HashSet<>();

    LogFolder(LogSettings settings) {
        this.settings = settings;
    }

    synchronized Path create(String extension) throws IOException {
        if (!Files.isDirectory(settings.folder())) {
            if (Files.exists(settings.folder())) {
                throw new NotDirectoryException(settings.folder().toString());
            }
            Files.createDirectories(settings.folder());
        }
        long number = list().stream().mapToLong(LogFolder::numberOf).max().orElse(-1) + 1;
        String name = String.format(
                Locale.ROOT,
                "%05d-%tF_%<tH-%<tM-%<tS.%s",
                number,
                LocalDateTime.now(ZoneId.systemDefault()),
                extension);
        Path file = Files.createFile(settings.folder().resolve(name));
        open.add(file);
        return file;
    }

    /** Makes it read-only, which tells other programs that it is whole. A file that nothing could be written to goes. */
    synchronized void finish(Path file) {
        open.remove(file);
        boolean unused = file.toFile().length() == 0
                ? file.toFile().delete()
                : file.toFile().setReadOnly();
    }

    /** Deletes the oldest finished logs until the limits hold. False if too little space is free even then. */
    synchronized boolean makeRoom() throws IOException {
        if (settings.maxFiles() == 0 && hasSpace()) {
            return true;
        }
        List<Path> files = list();
        int count = files.size();
        for (Path file : files) {
            if (!open.contains(file) && (!hasSpace() || (settings.maxFiles() != 0 && count > settings.maxFiles()))) {
                Files.deleteIfExists(file);
                count--;
                LOG.info("deleted the old log {}", file);
            }
        }
        return hasSpace();
    }

    private boolean hasSpace() {
        return settings.folder().toFile().getUsableSpace() >= settings.minFreeBytes();
    }

    /** Oldest first. The number gives the order, since a vehicle's clock may start anew at each boot. */
    private List<Path> list() throws IOException {
        try (Stream<Path> entries = Files.list(settings.folder())) {
            return entries.filter(file -> numberOf(file) >= 0 && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
                    .sorted(Comparator.comparingLong(LogFolder::numberOf))
                    .toList();
        }
    }

    private static long numberOf(Path file) {
        Matcher parts = NAME.matcher(String.valueOf(file.getFileName()));
        return parts.matches() ? Long.parseLong(parts.group(1)) : -1;
    }
}
