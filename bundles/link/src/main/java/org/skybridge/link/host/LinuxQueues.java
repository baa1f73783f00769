package org.skybridge.link.host;

import static org.skybridge.internal.linux.DirectCalls.getsockopt;
import static org.skybridge.internal.linux.DirectCalls.ioctl;
import static org.skybridge.internal.linux.DirectCalls.setsockopt;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.linux.DirectCalls;

/** Linux's output queues.  */
public final class LinuxQueues {
    /** It is SIOCOUTQ too. */
    private static final int TIOCOUTQ = 0x5411;

    private static final int TCFLSH = 0x540B;
    private static final int TCOFLUSH = 1;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_INFO = 11;
    private static final int TCP_THIN_LINEAR_TIMEOUTS = 16;
    private static final int TCP_RTO_MAX_MS = 44;

    private LinuxQueues() {}

    static KernelQueue ofTerminal(int descriptor) throws IOException {
        DirectCalls.bind();
        return new TerminalQueue(descriptor);
    }

    /** Null if it has closed. It also limits TCP's back-off, so that the socket notices sooner that a fade is over. */
    public static @Nullable KernelQueue ofSocket(SocketChannel socket) throws IOException {
        int descriptor =
                SocketNames.descriptorOf(SocketNames.SOCK_STREAM, socket.getLocalAddress(), socket.getRemoteAddress());
        if (descriptor < 0) {
            return null;
        }
        // Linux has this one from 6.15 on, and allows no less than a second.
        setsockopt(descriptor, IPPROTO_TCP, TCP_RTO_MAX_MS, new int[] {1000}, Integer.BYTES);
        setsockopt(descriptor, IPPROTO_TCP, TCP_THIN_LINEAR_TIMEOUTS, new int[] {1}, Integer.BYTES);
        return new SocketQueue(descriptor);
    }

    private static int queued(int descriptor, int[] result) {
        return ioctl(descriptor, TIOCOUTQ, result) == 0 ? result[0] : 0;
    }

    private static final class TerminalQueue implements KernelQueue {
        /** A few USB frames. */
        private static final long HEALTHY_DELAY_NS = 5_000_000;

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
        public long healthyDelayNs() {
            return HEALTHY_DELAY_NS;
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
        public long healthyDelayNs() {
            long usualUs = info[RTT] + 4L * info[RTT_VARIANCE];
            return 1000
                    * (ACK_DELAY_US + Math.min(usualUs, Integer.toUnsignedLong(info[MIN_RTT]) + LONGEST_ACK_DELAY_US));
        }
    }
}
