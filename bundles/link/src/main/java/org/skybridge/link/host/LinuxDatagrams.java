package org.skybridge.link.host;

import static org.skybridge.internal.linux.MessageHeader.CONTROL_AT;
import static org.skybridge.internal.linux.MessageHeader.WORD;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.DatagramChannel;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.linux.DirectCalls;
import org.skybridge.internal.linux.MessageHeader;

/**
 * {@code recvmsg} and {@code sendmsg} on the socket of a channel that is not connected. The JDK's own calls allocate
 * whenever the sender changes, and neither tell nor choose the local address. On the loop, while the channel is open.
 *
 * <pre>
 * cmsghdr:     length, a word | level i32 | type i32 | data, padded to a word
 * in_pktinfo:  interface i32 | address to answer from | destination in the header
 * in6_pktinfo: destination | interface i32
 * </pre>
 */
public final class LinuxDatagrams {
    /** Well above the sessions of a link. Past it, all senders are decoded afresh. */
    static final int MAX_KNOWN = 4096;

    /** A device has a new port after each reboot. So that old ones do not add up, a new sender empties a table this old. */
    private static final long KNOWN_NS = 60_000_000_000L;

    private static final int IPPROTO_IP = 0;
    private static final int IP_PKTINFO = 8;
    private static final int IPPROTO_IPV6 = 41;
    private static final int IPV6_RECVPKTINFO = 49;
    private static final int IPV6_PKTINFO = 50;
    private static final int CMSG_HEAD = WORD + 2 * Integer.BYTES;

    private final int descriptor;
    private final MessageHeader in = new MessageHeader();
    private final MessageHeader out = new MessageHeader();
    private final IntBuffer received = in.envelope.asIntBuffer();

    /** By the envelope as the kernel wrote it, so a known sender is not decoded. */
    private final Map<IntBuffer, UdpEnds> known = new HashMap<>();

    private long knownSinceNs = System.nanoTime();

    private ByteBuffer sending = ByteBuffer.allocateDirect(0);

    private LinuxDatagrams(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Null if the socket has closed, or shares its address with another of this process. It blocks. */
    static @Nullable LinuxDatagrams of(DatagramChannel channel) throws IOException {
        InetSocketAddress local = (InetSocketAddress) channel.getLocalAddress();
        int descriptor = SocketNames.descriptorOf(SocketNames.SOCK_DGRAM, local, null);
        if (descriptor < 0) {
            return null;
        }
        if (local.getAddress().isAnyLocalAddress()) {
            // An IPv6 socket takes both, and an IPv4 socket refuses the second.
            DirectCalls.setsockopt(descriptor, IPPROTO_IP, IP_PKTINFO, new int[] {1}, Integer.BYTES);
            DirectCalls.setsockopt(descriptor, IPPROTO_IPV6, IPV6_RECVPKTINFO, new int[] {1}, Integer.BYTES);
        }
        return new LinuxDatagrams(descriptor);
    }

    /** As {@link DatagramChannel#receive}, into an empty direct buffer. */
    public @Nullable UdpEnds receive(ByteBuffer into) throws IOException {
        int envelopeBytes = in.receive(descriptor, into);
        if (envelopeBytes == 0) {
            return null;
        }
        UdpEnds ends = known.get(received.limit(envelopeBytes / Integer.BYTES));
        return ends != null ? ends : learn(envelopeBytes);
    }

    private UdpEnds learn(int envelopeBytes) throws IOException {
        if (known.size() == MAX_KNOWN || System.nanoTime() - knownSinceNs > KNOWN_NS) {
            known.clear();
            knownSinceNs = System.nanoTime();
        }
        UdpEnds ends = new UdpEnds(Objects.requireNonNull(SocketNames.read(in.envelope)), readNear(envelopeBytes));
        known.put(IntBuffer.allocate(received.limit()).put(received.duplicate()).flip(), ends);
        return ends;
    }

    /** An IPv4 datagram on an IPv6 socket has both kinds. IPv4's comes last, and is right for a broadcast too. */
    private @Nullable InetAddress readNear(int envelopeBytes) throws IOException {
        ByteBuffer envelope = in.envelope;
        InetAddress near = null;
        for (int at = CONTROL_AT; at + CMSG_HEAD <= envelopeBytes; at += padded(envelope.getInt(at))) {
            int level = envelope.getInt(at + WORD);
            int type = envelope.getInt(at + WORD + Integer.BYTES);
            int data = at + CMSG_HEAD;
            if (level == IPPROTO_IP && type == IP_PKTINFO) {
                near = SocketNames.host(envelope, data + 4, 4, 0);
            } else if (level == IPPROTO_IPV6 && type == IPV6_PKTINFO) {
                near = SocketNames.host(envelope, data, 16, envelope.getInt(data + 16));
            }
        }
        return near == null || near.isAnyLocalAddress() || near.isMulticastAddress() ? null : near;
    }

    /** Sends from the near end, which must be known. It leaves the position as it was, and returns whether the kernel took the datagram. */
    public boolean send(ByteBuffer datagram, UdpEnds ends) {
        if (ends.envelope == null) {
            ends.envelope = envelopeOf(ends.far, Objects.requireNonNull(ends.near));
        }
        int bytes = datagram.remaining();
        if (sending.capacity() < bytes) {
            sending = ByteBuffer.allocateDirect(2 * bytes);
        }
        sending.put(0, datagram, datagram.position(), bytes);
        out.envelope.put(0, ends.envelope);
        return out.send(descriptor, sending, bytes, ends.envelope.length);
    }

    private static byte[] envelopeOf(InetSocketAddress far, InetAddress near) {
        int length = CMSG_HEAD + (near instanceof Inet6Address ? 20 : 12);
        byte[] bytes = new byte[CONTROL_AT + padded(length)];
        ByteBuffer envelope = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        SocketNames.write(far, envelope);
        envelope.putInt(CONTROL_AT, length).position(CONTROL_AT + WORD);
        if (near instanceof Inet6Address six) {
            envelope.putInt(IPPROTO_IPV6)
                    .putInt(IPV6_PKTINFO)
                    .put(six.getAddress())
                    .putInt(six.getScopeId());
        } else {
            envelope.putInt(IPPROTO_IP).putInt(IP_PKTINFO).putInt(0).put(near.getAddress());
        }
        return bytes;
    }

    private static int padded(int bytes) {
        return (bytes + WORD - 1) & -WORD;
    }
}
