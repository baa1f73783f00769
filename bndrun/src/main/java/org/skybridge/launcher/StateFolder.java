package org.skybridge.launcher;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A gateway's private folder. Whoever can enter it can run code in the gateway, so only its owner may. */
final class StateFolder {
    /** The folder of the gateway that skybridge.service runs. */
    static final Path OF_SERVICE = Path.of("/var/lib/skybridge");

    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");
    private static final String LOCK = "gateway.pid";
    private static final String DEPLOY = "deploy";

    private final Path path;
    /** Null for a temporary folder. The lock lasts while this channel is open. */
    private final @Nullable FileChannel lock;

    private StateFolder(Path path, @Nullable FileChannel lock) throws IOException {
        this.path = path;
        this.lock = lock;
        deleteTree(cache());
        Files.createDirectory(cache());
        Files.createDirectories(deploy());
    }

    /** The folder that {@code SKYBRIDGE_STATE} names. */
    static Optional<Path> chosen() {
        return variable("SKYBRIDGE_STATE").map(path -> path.toAbsolutePath().normalize());
    }

    /** Where gateways keep their folders by default. */
    static Path home() {
        return variable("XDG_STATE_HOME")
                .filter(Path::isAbsolute)
                .orElse(variable("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".local/state"))
                .resolve("skybridge")
                .toAbsolutePath();
    }

    static Path locate(String gateway) {
        return chosen().orElse(home().resolve(gateway));
    }

    static Path deployOf(Path folder) {
        return folder.resolve(DEPLOY);
    }

    /** Makes, checks and locks the folder. Empty if another gateway holds it. */
    static Optional<StateFolder> claim(Path path) {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(path, PosixFilePermissions.asFileAttribute(PRIVATE));
            }
            requirePrivate(path);
            FileChannel lock =
                    FileChannel.open(path.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lock.tryLock() == null) {
                lock.close();
                return Optional.empty();
            }
            lock.truncate(0)
                    .write(StandardCharsets.UTF_8.encode(ProcessHandle.current().pid() + "\n"));
            return Optional.of(new StateFolder(path, lock));
        } catch (IOException e) {
            throw new Failure("cannot use the state folder " + path + " (SKYBRIDGE_STATE chooses another)", e);
        }
    }

    /** A folder that {@link #release} deletes. */
    static StateFolder temporary() {
        try {
            return new StateFolder(Files.createTempDirectory("skybridge-"), null);
        } catch (IOException e) {
            throw new Failure("cannot make a folder in " + System.getProperty("java.io.tmpdir"), e);
        }
    }

    /** The id of the process that holds the folder. Not for that process: closing the file would drop its lock. */
    static String holder(Path path) {
        try {
            return Files.readString(path.resolve(LOCK)).strip();
        } catch (IOException e) {
            return "unknown";
        }
    }

    Path path() {
        return path;
    }

    Path deploy() {
        return deployOf(path);
    }

    /** Emptied at each start. */
    Path cache() {
        return path.resolve("bundle-cache");
    }

    void release() {
        try {
            Files.deleteIfExists(ShellSocket.in(path));
            deleteTree(lock == null ? path : cache());
        } catch (IOException | UncheckedIOException e) {
            java.util.logging.Logger.getLogger(StateFolder.class.getName())
                    .warning("cannot tidy " + path + ": " + Failure.reason(e));
        }
    }

    /** A folder that was made for the gateway is closed to others; one with other uses is not ours to change. */
    private static void requirePrivate(Path path) throws IOException {
        Path probe = Files.createTempFile(path, "owner", null);
        boolean mine = Files.getOwner(probe).equals(Files.getOwner(path));
        Files.delete(probe);
        if (!mine) {
            throw new Failure("the state folder " + path + " belongs to another user");
        }
        Set<PosixFilePermission> mode = Files.getPosixFilePermissions(path);
        if (PRIVATE.containsAll(mode)) {
            return;
        }
        boolean dedicated;
        try (Stream<Path> entries = Files.list(path)) {
            dedicated = Files.exists(path.resolve(LOCK)) || entries.allMatch(entry -> entry.endsWith(DEPLOY));
        }
        if (!dedicated || mode.contains(PosixFilePermission.OTHERS_WRITE)) {
            throw new Failure("the state folder " + path + " is open to other users ("
                    + PosixFilePermissions.toString(mode) + "); give it mode 700, or set SKYBRIDGE_STATE to another");
        }
        Files.setPosixFilePermissions(path, PRIVATE);
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }

    private static void deleteTree(Path top) throws IOException {
        if (!Files.exists(top)) {
            return;
        }
        try (Stream<Path> tree = Files.walk(top)) {
            for (Path entry : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(entry);
            }
        }
    }
}
