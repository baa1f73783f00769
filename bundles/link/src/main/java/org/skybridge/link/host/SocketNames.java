package org.skybridge.link.host;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.linux.DirectCalls;

/**
 * Linux's {@code sockaddr_in} and {@code sockaddr_in6}, at the start of a buffer in the processor's byte order.
 *
 * <pre>
 * 0 family | 2 port, big-endian | 4 IPv4 address
 * 0 family | 2 port, big-endian | 4 flow | 8 IPv6 address | 24 scope
 * </pre>
 */
final class SocketNames {
    static final int SOCK_STREAM = 1;
    static final int SOCK_DGRAM = 2;

    private static final short AF_INET = 2;
    private static final short AF_INET6 = 10;
    private static final int SOL_SOCKET = 1;
    private static final int SO_TYPE = 3;
    private static final int BYTES = 28;

    private SocketNames() {}

    /** The JDK does not tell a socket's descriptor, so it is found by its addresses. It is -1 unless exactly one socket fits. It blocks. */
    static int descriptorOf(int type, SocketAddress near, @Nullable SocketAddress far) throws IOException {
        DirectCalls.bind();
        List<Integer> fitting = new ArrayList<>();
        byte[] name = new byte[BYTES];
        ByteBuffer fields = ByteBuffer.wrap(name).order(ByteOrder.nativeOrder());
        int[] itsType = new int[1];
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path entry : entries) {
                int descriptor = Integer.parseInt(String.valueOf(entry.getFileName()));
                SocketAddress itsFar =
                        DirectCalls.getpeername(descriptor, name, new int[] {BYTES}) == 0 ? read(fields) : null;
                if (Objects.equals(far, itsFar)
                        && DirectCalls.getsockname(descriptor, name, new int[] {BYTES}) == 0
                        && near.equals(read(fields))
                        && DirectCalls.getsockopt(descriptor, SOL_SOCKET, SO_TYPE, itsType, new int[] {Integer.BYTES})
                                == 0
                        && itsType[0] == type) {
                    if (far != null) {
                        // No two connections have the same ends.
                        return descriptor;
                    }
                    fitting.add(descriptor);
                }
            }
        }
        return fitting.size() == 1 ? fitting.get(0) : -1;
    }

    /** Null if it is of another family. */
    static @Nullable InetSocketAddress read(ByteBuffer name) throws IOException {
        int port = Character.reverseBytes(name.getChar(2));
        return switch (name.getShort(0)) {
            case AF_INET -> new InetSocketAddress(host(name, 4, 4, 0), port);
            case AF_INET6 -> new InetSocketAddress(host(name, 8, 16, name.getInt(24)), port);
            default -> null;
        };
    }

    /** As with the JDK, an IPv4 address that is mapped into IPv6 comes out as IPv4. */
    static InetAddress host(ByteBuffer from, int at, int bytes, int scope) throws IOException {
        byte[] address = new byte[bytes];
        from.get(at, address);
        InetAddress plain = InetAddress.getByAddress(address);
        return plain instanceof Inet6Address && plain.isLinkLocalAddress()
                ? Inet6Address.getByAddress(null, address, scope)
                : plain;
    }

    /** Into a buffer of zeros. An IPv6 socket takes an IPv4 name too. */
    static void write(InetSocketAddress address, ByteBuffer name) {
        InetAddress host = address.getAddress();
        name.putChar(2, Character.reverseBytes((char) address.getPort()));
        if (host instanceof Inet6Address six) {
            name.putShort(0, AF_INET6).put(8, six.getAddress()).putInt(24, six.getScopeId());
        } else {
            name.putShort(0, AF_INET).put(4, host.getAddress());
        }
    }
}
