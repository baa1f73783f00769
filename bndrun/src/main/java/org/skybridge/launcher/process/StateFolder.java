package org.skybridge.launcher.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.support.UserFiles;

/** A gateway's private folder. Whoever can enter it can run code in the gateway, so only its owner may. */
public final class StateFolder {
    /** The folder of the gateway that skybridge.service runs. */
    public static final Path OF_SERVICE = Path.of("/var/lib/skybridge");

    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");
    private static final String LOCK = "gateway.pid";
    private static final String DEPLOY = "deploy";
    private static final String TEMPORARY = "skybridge-";
    /** For Felix's files, JNA's library and some deployed jars. */
    private static final long CACHE_BYTES = 4 << 20;

    private final Path path;
    private final Path cache;
    /** Null for a temporary folder. The lock lasts while this channel is open. */
    private final @Nullable FileChannel lock;

    private StateFolder(Path path, @Nullable FileChannel lock) throws IOException {
        this.path = path;
        this.lock = lock;
        Path inside = path.resolve("bundle-cache");
        deleteTree(inside);
        boolean hasRoom = lock == null || path.toFile().getUsableSpace() >= CACHE_BYTES;
        cache = hasRoom ? Files.createDirectory(inside) : Files.createTempDirectory(TEMPORARY);
        Files.createDirectories(deploy());
    }

    /** The folder that {@code SKYBRIDGE_STATE} names. */
    public static Optional<Path> chosen() {
        return variable("SKYBRIDGE_STATE").map(path -> path.toAbsolutePath().normalize());
    }

    /** Where gateways keep their folders by default. */
    public static Path home() {
        return variable("XDG_STATE_HOME")
                .filter(Path::isAbsolute)
                .orElse(variable("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".local/state"))
                .resolve("skybridge")
                .toAbsolutePath();
    }

    public static Path locate(String gateway) {
        return chosen().orElse(home().resolve(gateway));
    }

    public static Path deployOf(Path folder) {
        return folder.resolve(DEPLOY);
    }

    /**
     * Makes, checks and locks the folder. A bad disk must not keep a vehicle from its gateway, so a temporary folder
     * stands in for one that cannot be written.
     *
     * @return empty if another gateway holds the folder
     */
    public static Optional<StateFolder> claim(Path path) {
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
            Logger.getLogger(StateFolder.class.getName())
                    .warning(
                            "cannot write to the state folder " + path + " (" + UserFiles.reason(e)
                                    + "); using a temporary one, so its jars are not deployed and no session outlives this process");
            return Optional.of(temporary());
        }
    }

    /** A folder that {@link #release} deletes. */
    public static StateFolder temporary() {
        try {
            return new StateFolder(Files.createTempDirectory(TEMPORARY), null);
        } catch (IOException e) {
            throw new Failure("cannot make a folder in " + System.getProperty("java.io.tmpdir"), e);
        }
    }

    /** The id of the process that holds the folder. Not for that process: closing the file would drop its lock. */
    public static String holder(Path path) {
        try {
            return Files.readString(path.resolve(LOCK)).strip();
        } catch (IOException e) {
            return "unknown";
        }
    }

    public Path path() {
        return path;
    }

    public Path deploy() {
        return deployOf(path);
    }

    /** Emptied at each start. It lies elsewhere if this folder's disk is full. */
    public Path cache() {
        return cache;
    }

    public void release() {
        try {
            Files.deleteIfExists(ShellSocket.in(path));
            deleteTree(lock == null ? path : cache());
        } catch (IOException | UncheckedIOException e) {
            Logger.getLogger(StateFolder.class.getName()).warning("cannot tidy " + path + ": " + UserFiles.reason(e));
        }
    }

    /** Gives the folder mode 700 if it holds only what a gateway puts there. Any other open folder is refused. */
    private static void requirePrivate(Path path) throws IOException {
        // A random name would cost the launch the set-up of SecureRandom.
        Path probe = Files.createFile(path.resolve("owner-" + System.nanoTime()));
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
        requireNothingForeign(path);
        Files.setPosixFilePermissions(path, PRIVATE);
    }

    /** While it was open, another user may have left a jar in it, or still have a shell in {@code deploy/}. */
    private static void requireNothingForeign(Path path) throws IOException {
        UserPrincipal self = Files.getOwner(path);
        if (Files.isDirectory(deployOf(path), LinkOption.NOFOLLOW_LINKS)
                && Files.getOwner(deployOf(path)).equals(self)) {
            Files.setPosixFilePermissions(deployOf(path), PRIVATE);
        }
        try (Stream<Path> tree = Files.walk(path)) {
            for (Path entry : tree.toList()) {
                UserPrincipal owner = Files.getOwner(entry, LinkOption.NOFOLLOW_LINKS);
                if (!owner.equals(self) && !owner.getName().equals("root")) {
                    throw new Failure(entry + " belongs to another user (" + owner.getName()
                            + "), and could run code in the gateway; remove it, or give " + path
                            + " mode 700 to trust it");
                }
            }
        }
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
