package org.skybridge.example.transport;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;

/** {@code unix:/PATH} connects to a Unix-domain socket; {@code unix-listen:/PATH} lets devices connect to one. */
@Component
public final class UnixTransport implements Transport {
    private static final String DIAL = "unix";
    private static final String LISTEN = "unix-listen";
    private static final int LONGEST_PATH_BYTES = 100;
    private static final int S_IFMT = 0xF000;
    private static final int S_IFSOCK = 0xC000;

    @Override
    public Set<String> schemes() {
        return Set.of(DIAL, LISTEN);
    }

    @Override
    public Medium medium() {
        return Medium.STREAM;
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters();
        String path = uri.target();
        if (!path.startsWith("/") || path.getBytes(StandardCharsets.UTF_8).length > LONGEST_PATH_BYTES) {
            throw new RefusedException(
                    "'" + uri + "' needs an absolute path of at most " + LONGEST_PATH_BYTES + " bytes");
        }
    }

    @Override
    public Port open(LinkUri uri) throws IOException {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(uri.target());
        return uri.scheme().equals(LISTEN) ? listen(address) : dial(address);
    }

    private static Port dial(UnixDomainSocketAddress address) throws IOException {
        try {
            SocketChannel channel = SocketChannel.open(address);
            return new Port.Stream(channel, channel);
        } catch (SocketException e) {
            throw new PortAbsentException("nobody answers at " + address + ": " + e.getMessage());
        }
    }

    private static Port listen(UnixDomainSocketAddress address) throws IOException {
        if (isAbandoned(address)) {
            Files.delete(address.getPath());
        }
        ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            return new Port.Listener(channel.bind(address));
        } catch (IOException e) {
            channel.close();
            throw new IOException("cannot listen at " + address + ": " + e.getMessage(), e);
        }
    }

    /** A socket's file outlives its listener. Any other file, and a socket that answers, is somebody else's. */
    private static boolean isAbandoned(UnixDomainSocketAddress address) throws IOException {
        Path path = address.getPath();
        if (!Files.exists(path)
                || ((int) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & S_IFMT) != S_IFSOCK) {
            return false;
        }
        try {
            SocketChannel.open(address).close();
            return false;
        } catch (ConnectException nobodyListens) {
            return true;
        }
    }
}
