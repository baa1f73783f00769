package org.skybridge.transport.serial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;

/** {@code pty:PATH?baud=N&group=NAME}: makes a pseudo-terminal, and a symbolic link at PATH by which a program opens its far end. */
@Component
public final class PtyTransport implements Transport {
    private static final Path MULTIPLEXER = Path.of("/dev/ptmx");
    private static final Path FAR_ENDS = Path.of("/dev/pts");

    /** Held open, or each program that closes its end would hang the terminal up. */
    private final Map<Path, Terminal> farEnds = new HashMap<>();

    @Override
    public Set<String> schemes() {
        return Set.of("pty");
    }

    @Override
    public Medium medium() {
        return Medium.SERIAL;
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters("baud", "group");
        LineSettings.of(uri);
    }

    @Override
    public synchronized Port open(LinkUri uri) throws IOException {
        LineSettings settings = LineSettings.of(uri);
        Path link = settings.path();
        boolean ours =
                Files.isSymbolicLink(link) && Files.readSymbolicLink(link).startsWith(FAR_ENDS);
        if (!ours && Files.exists(link, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(link + " exists, and is no link to a pseudo-terminal");
        }
        try (Terminal near = Terminal.open(DeviceNode.find(MULTIPLEXER))) {
            Path far = FAR_ENDS.resolve(String.valueOf(near.unlockFarEnd()));
            near.configure(settings);
            grant(far, uri);
            makeLink(link, far);
            Terminal earlier = farEnds.put(link, Terminal.open(DeviceNode.find(far)));
            if (earlier != null) {
                earlier.close();
            }
            return near.toPort(0);
        }
    }

    private static void makeLink(Path link, Path far) throws IOException {
        Path folder = Objects.requireNonNull(link.toAbsolutePath().getParent());
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            Files.deleteIfExists(link);
            Files.createSymbolicLink(link, far);
        } catch (IOException e) {
            throw new IOException(
                    "cannot make a symbolic link in " + folder + ": " + UserFiles.reason(e)
                            + "; choose a folder that the gateway may write to, which for the service is /run/skybridge",
                    e);
        }
    }

    /** Whoever can open the far end is a device to the gateway, so only its own user may, and the group that the address names. */
    private static void grant(Path far, LinkUri uri) throws IOException {
        String group = uri.parameters().get("group");
        if (group != null) {
            try {
                Files.getFileAttributeView(far, PosixFileAttributeView.class)
                        .setGroup(far.getFileSystem()
                                .getUserPrincipalLookupService()
                                .lookupPrincipalByGroupName(group));
            } catch (IOException e) {
                throw new IOException(
                        e instanceof UserPrincipalNotFoundException
                                ? "there is no group '" + Words.printable(group) + "'"
                                : "the gateway's user is not in the group '" + Words.printable(group) + "'",
                        e);
            }
        }
        Files.setPosixFilePermissions(far, PosixFilePermissions.fromString(group == null ? "rw-------" : "rw-rw----"));
    }

    @Override
    public synchronized long retune(LinkUri uri) throws IOException {
        LineSettings settings = LineSettings.of(uri);
        try (Terminal far = Terminal.open(DeviceNode.find(settings.path()))) {
            grant(settings.path(), uri);
            far.configure(settings);
        }
        return 0;
    }

    @Deactivate
    synchronized void close() throws IOException {
        for (Terminal far : farEnds.values()) {
            far.close();
        }
        farEnds.clear();
    }
}
