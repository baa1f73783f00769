package org.skybridge.itest;

import static org.junit.Assert.assertTrue;

import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.List;

/** A second host, joined to this one by a virtual cable. Only a test that {@link Namespaces} runs may make one. */
public final class FarHost implements AutoCloseable {
    /** This host's address, on the interface {@code near}. */
    public static final String NEAR = "192.0.2.1";

    public static final String FAR = "192.0.2.2";

    private final Path folder;
    private final Launched holder;

    public FarHost(Path folder) throws SocketException {
        assertTrue(
                "this test must have a network namespace to itself",
                NetworkInterface.networkInterfaces()
                        .allMatch(each -> each.getName().equals("lo")));
        this.folder = folder;
        // Fast DDS's shared memory would join the two hosts if they had the same /dev/shm.
        holder = Launched.shell(
                folder, "exec unshare --net --mount sh -c 'mount -t tmpfs none /dev/shm && echo made && exec cat'");
        holder.awaitOutput("made");
        Launched.must(folder, """
                set -e
                ip link add near type veth peer name far netns %d
                ip address add %s/24 dev near
                ip link set near up
                %s sh -ec 'ip address add %s/24 dev far; ip link set far up; ip link set lo up; ip route add 224.0.0.0/4 dev far'
                """.formatted(holder.process().pid(), NEAR, String.join(" ", wrapper()), FAR));
    }

    /** The words that run a program on that host, in the caller's working folder. */
    public List<String> wrapper() {
        return List.of(
                "nsenter",
                "--net",
                "--mount",
                "--wd=.",
                "--target",
                "" + holder.process().pid());
    }

    @Override
    public void close() {
        try (holder) {
            Launched.must(folder, "ip link delete near");
        }
    }
}
