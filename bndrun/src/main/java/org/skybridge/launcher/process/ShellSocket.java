package org.skybridge.launcher.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** The Unix socket in a state folder. */
public final class ShellSocket {
    /** A socket address holds 108 bytes on Linux and 104 elsewhere, and the JDK keeps two of them. */
    private static final int LONGEST_PATH = 100;

    private interface Opener<T> {
        T open(UnixDomainSocketAddress address) throws IOException;
    }

    private ShellSocket() {}

    static Path in(Path state) {
        return state.resolve("shell.sock");
    }

    /** Only for the holder of the folder's lock, who may remove what a killed gateway left. */
    public static ServerSocketChannel listen(Path state) {
        try {
            Files.deleteIfExists(in(state));
            return reach(
                    state,
                    address -> ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                            .bind(address));
        } catch (IOException e) {
            throw new Failure("cannot open " + in(state), e);
        }
    }

    /** Returns once a client waits to be accepted. */
    public static void awaitClient(ServerSocketChannel socket) {
        try (Selector selector = Selector.open()) {
            socket.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            selector.select();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static SocketChannel connect(Path state) throws IOException {
        return reach(state, SocketChannel::open);
    }

    /** A path that is too long is reached through a short-lived link in a private folder. */
    private static <T> T reach(Path state, Opener<T> opener) throws IOException {
        if (in(state).toString().getBytes(StandardCharsets.UTF_8).length <= LONGEST_PATH) {
            return opener.open(UnixDomainSocketAddress.of(in(state)));
        }
        Path folder = Files.createTempDirectory("skybridge-");
        Path link = folder.resolve("state");
        try {
            return opener.open(UnixDomainSocketAddress.of(in(Files.createSymbolicLink(link, state))));
        } finally {
            Files.deleteIfExists(link);
            Files.delete(folder);
        }
    }
}
