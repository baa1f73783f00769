package org.skybridge.link.socket;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import org.skybridge.api.link.Datagrams;
import org.skybridge.internal.support.Sockets;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.Ports;
import org.skybridge.link.host.Host;

/** A socket that sends to one port of this host. The loop does not watch it, since nothing is read from it. */
final class ConnectedSender implements Datagrams.Sender {
    private final DatagramChannel channel;
    private final LinkHealth health;

    ConnectedSender(Host host, LinkHealth health, InetSocketAddress to) throws IOException {
        this.health = health;
        channel = Sockets.open(to, family -> host.openDatagramChannel(), opened -> {
            // The kernel routes nothing from loopback to another host, even if the address has just moved there.
            opened.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0));
            // The least that the kernel allows, since what comes here is never read.
            opened.setOption(StandardSocketOptions.SO_RCVBUF, 1);
            opened.connect(to).configureBlocking(false);
        });
    }

    @Override
    public boolean send(ByteBuffer datagram) {
        int start = datagram.position();
        int sent = 0;
        try {
            sent = channel.write(datagram);
        } catch (IOException e) {
            // An earlier datagram was refused, or the address is gone.
        }
        datagram.position(start);
        if (sent > 0) {
            health.framesOut++;
            health.bytesOut += sent;
        }
        return sent > 0;
    }

    boolean isClosed() {
        return !channel.isOpen();
    }

    @Override
    public void close() {
        Ports.close(channel);
    }
}
