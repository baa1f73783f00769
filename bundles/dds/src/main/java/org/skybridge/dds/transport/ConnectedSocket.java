package org.skybridge.dds.transport;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Datagrams;

/**
 * A connected socket for one port of this host, once that is busy. RTPS peers answer to announced locators, so the port
 * that a datagram comes from means nothing to them.
 */
final class ConnectedSocket implements Handle {
    /** Discovery alone seldom sends so many. */
    static final int BUSY_DATAGRAMS = 256;

    private final Datagrams datagrams;
    private Datagrams.@Nullable Sender sender;
    private long sent;
    private long opensAt = BUSY_DATAGRAMS;

    ConnectedSocket(Datagrams datagrams) {
        this.datagrams = datagrams;
    }

    /** False if the datagram has yet to be sent. {@code to} stays the same until {@link #close}. */
    boolean send(ByteBuffer datagram, InetSocketAddress to) {
        if (sender == null && ++sent == opensAt) {
            // A port that has died is tried ever more seldom.
            opensAt *= 2;
            sender = datagrams.connect(to);
        }
        if (sender != null && sender.send(datagram)) {
            return true;
        }
        close();
        return false;
    }

    /** It opens again if the port stays busy. */
    @Override
    public void close() {
        if (sender != null) {
            sender.close();
            sender = null;
        }
    }
}
