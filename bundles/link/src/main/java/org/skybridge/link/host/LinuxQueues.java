package org.skybridge.link.host;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Linux's output queues. The calls are mapped directly and pass arrays, so they allocate nothing. */
public final class LinuxQueues {
    /** It is SIOCOUTQ too. */
    private static final long TIOCOUTQ = 0x5411;

    private static final long TCFLSH = 0x540B;
    private static final long TCOFLUSH = 1;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_INFO = 11;
    private static final int TCP_THIN_LINEAR_TIMEOUTS = 16;
    private static final int TCP_RTO_MAX_MS = 44;
    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;
    private static final int SOCKADDR_BYTES = 28;

    static {
        Native.register(LinuxQueues.class, NativeLibrary.getInstance(Platform.C_LIBRARY_NAME));
    }

    private LinuxQueues() {}

    static KernelQueue ofTerminal(int descriptor) {
        return new TerminalQueue(descriptor);
    }

    /** The JDK does not tell a socket's descriptor, so it is found by its two addresses. Null if it has closed. */
    public static @Nullable KernelQueue ofSocket(SocketChannel socket) throws IOException {
        SocketAddress near = socket.getLocalAddress();
        SocketAddress far = socket.getRemoteAddress();
        byte[] name = new byte[SOCKADDR_BYTES];
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path entry : entries) {
                int descriptor = Integer.parseInt(String.valueOf(entry.getFileName()));
                if (getpeername(descriptor, name, new int[] {name.length}) == 0
                        && far.equals(parse(name))
                        && getsockname(descriptor, name, new int[] {name.length}) == 0
                        && near.equals(parse(name))
                        && retransmitSooner(descriptor)) {
                    return new SocketQueue(descriptor);
                }
            }
        }
        return null;
    }

    /** Limits TCP's back-off, so that it notices sooner that a fade is over. False if the socket is not TCP's. */
    private static boolean retransmitSooner(int descriptor) {
        // Linux has this one from 6.15 on, and allows no less than a second.
        setsockopt(descriptor, IPPROTO_TCP, TCP_RTO_MAX_MS, new int[] {1000}, Integer.BYTES);
        return setsockopt(descriptor, IPPROTO_TCP, TCP_THIN_LINEAR_TIMEOUTS, new int[] {1}, Integer.BYTES) == 0;
    }

    private static @Nullable SocketAddress parse(byte[] name) throws IOException {
        int family = ByteBuffer.wrap(name).order(ByteOrder.nativeOrder()).getShort(0);
        if (family != AF_INET && family != AF_INET6) {
            return null;
        }
        byte[] host = family == AF_INET ? Arrays.copyOfRange(name, 4, 8) : Arrays.copyOfRange(name, 8, 24);
        return new InetSocketAddress(
                InetAddress.getByAddress(host), ByteBuffer.wrap(name).getChar(2));
    }

    private static int queued(int descriptor, int[] result) {
        return ioctl(descriptor, TIOCOUTQ, result) == 0 ? result[0] : 0;
    }

    private static native int ioctl(int descriptor, long request, int[] result);

    private static native int ioctl(int descriptor, long request, long argument);

    private static native int getsockname(int descriptor, byte[] name, int[] length);

    private static native int getpeername(int descriptor, byte[] name, int[] length);

    private static native int getsockopt(int descriptor, int level, int option, int[] value, int[] length);

    private static native int setsockopt(int descriptor, int level, int option, int[] value, int length);

    private static final class TerminalQueue implements KernelQueue {
        /** A few USB frames. */
        private static final long PATIENCE_NS = 5_000_000;

        private final int descriptor;
        private final int[] result = new int[1];

        TerminalQueue(int descriptor) {
            this.descriptor = descriptor;
        }

        @Override
        public int bytes() {
            return queued(descriptor, result);
        }

        @Override
        public long patienceNs() {
            return PATIENCE_NS;
        }

        @Override
        public void discard() {
            ioctl(descriptor, TCFLSH, TCOFLUSH);
        }
    }

    private static final class SocketQueue implements KernelQueue {
        // Places in struct tcp_info, counted in 32-bit words. The times are in microseconds.
        private static final int RTT = 17;
        private static final int RTT_VARIANCE = 18;
        private static final int MIN_RTT = 37;

        /** Linux delays an acknowledgement by 40 ms. */
        private static final long ACK_DELAY_US = 50_000;

        /** lwIP delays one by up to this long. A round trip that has grown by more is a queue on the path. */
        private static final long LONGEST_ACK_DELAY_US = 250_000;

        private final int descriptor;
        private final int[] result = new int[1];
        private final int[] info = new int[MIN_RTT + 1];

        SocketQueue(int descriptor) {
            this.descriptor = descriptor;
        }

        @Override
        public int bytes() {
            result[0] = info.length * Integer.BYTES;
            getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, info, result);
            return queued(descriptor, result);
        }

        @Override
        public long patienceNs() {
            long usualUs = info[RTT] + 4L * info[RTT_VARIANCE];
            return 1000
                    * (ACK_DELAY_US + Math.min(usualUs, Integer.toUnsignedLong(info[MIN_RTT]) + LONGEST_ACK_DELAY_US));
        }

        @Override
        public void discard() {}
    }
}
