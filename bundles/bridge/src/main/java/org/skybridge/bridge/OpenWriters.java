package org.skybridge.bridge;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds a process that has a file open for writing, through Linux's {@code /proc}. No pause is long enough to tell that
 * a writer has finished, and the JDK does not report a close. Only root sees the processes of other users.
 */
final class OpenWriters {
    private static final File PROCESSES = new File("/proc");

    private OpenWriters() {}

    /** Names one such file and its writer. */
    static Optional<String> find(Collection<Path> files) {
        Set<Path> targets = new HashSet<>();
        for (Path file : files) {
            try {
                targets.add(file.toRealPath());
            } catch (IOException absent) {
                // Nobody is writing it, and reading it has reported that.
            }
        }
        for (String process : targets.isEmpty() ? List.<String>of() : entries(PROCESSES)) {
            if (!Character.isDigit(process.charAt(0))) {
                continue;
            }
            File descriptors = new File(PROCESSES, process + "/fd");
            for (String descriptor : entries(descriptors)) {
                Path written = writtenThrough(descriptors.toPath().resolve(descriptor), targets);
                if (written != null) {
                    return Optional.of(written + ": process " + process + " still has it open for writing");
                }
            }
        }
        return Optional.empty();
    }

    private static List<String> entries(File folder) {
        String[] names = folder.list();
        return names == null ? List.of() : Arrays.asList(names);
    }

    private static @Nullable Path writtenThrough(Path descriptor, Set<Path> targets) {
        try {
            Path target = Files.readSymbolicLink(descriptor);
            // The link's own mode shows how the descriptor was opened.
            boolean writes = targets.contains(target)
                    && Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                            .contains(PosixFilePermission.OWNER_WRITE);
            return writes ? target : null;
        } catch (IOException closedMeanwhile) {
            return null;
        }
    }
}
