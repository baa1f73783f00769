package org.skybridge.dds;

import org.skybridge.dds.FakeNetwork.Packet;

/** The receive buffer of one port on a {@link FakeNetwork}: it is read at a set speed, and what does not fit is lost. */
final class SocketBuffer {
    private static final int LINUX_DEFAULT_BYTES = 212_992;
    /** What the kernel charges beside a datagram's bytes. */
    private static final int OVERHEAD_BYTES = 900;

    int overflows;

    private final FakeNetwork network;
    private final long nsPerByte;
    private int queuedBytes;
    private long busyUntilNs;

    SocketBuffer(FakeNetwork network, FakeNetwork.Host host, int port, int megabytesPerSecond) {
        this.network = network;
        this.nsPerByte = 1000 / megabytesPerSecond;
        network.loses = packet -> packet.isFor(host, port) && !enters(packet);
        network.delays = packet -> packet.isFor(host, port) && !isRead(packet);
    }

    void stall(long nanos) {
        busyUntilNs = network.nowNs() + nanos;
    }

    private boolean enters(Packet packet) {
        boolean fits = queuedBytes + packet.bytes.length + OVERHEAD_BYTES <= LINUX_DEFAULT_BYTES;
        queuedBytes += fits ? packet.bytes.length + OVERHEAD_BYTES : 0;
        overflows += fits ? 0 : 1;
        return fits;
    }

    /** The network moves in steps of a millisecond, so each step reads what the last millisecond had time for. */
    private boolean isRead(Packet packet) {
        long nowNs = network.nowNs();
        if (busyUntilNs >= nowNs || packet.sentNs == nowNs) {
            return false;
        }
        busyUntilNs = Math.max(busyUntilNs, nowNs - FakeNetwork.MS) + nsPerByte * packet.bytes.length;
        queuedBytes -= packet.bytes.length + OVERHEAD_BYTES;
        return true;
    }
}
