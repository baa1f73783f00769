package org.skybridge.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.loop.Watch;

/** A datagram channel on the loop. Links and protocols with sockets of their own both read and send through it. */
final class UdpSocket implements Datagrams.Socket, Watch.Handler {
    private static final int MAX_DATAGRAM = 65_536;
    private static final int READS_PER_TURN = 64;

    private final Workshop shop;
    private final LinkHealth health;
    private final DatagramChannel channel;
    private final Datagrams.Receiver receiver;
    private final Runnable onUnreachable;
    private final @Nullable InetSocketAddress connectedTo;
    private final ByteBuffer buffer;
    private final Arrival arrival;
    private final Watch watch;
    private final Counter sendFailed;
    private boolean reading;
    private boolean closed;

    /** {@code onUnreachable} runs when a connected socket learns that nobody listens at the far end. */
    UdpSocket(
            Workshop shop,
            LinkHealth health,
            DatagramChannel channel,
            Datagrams.Receiver receiver,
            Runnable onUnreachable)
            throws IOException {
        this.shop = shop;
        this.health = health;
        this.channel = channel;
        this.receiver = receiver;
        this.onUnreachable = onUnreachable;
        connectedTo = (InetSocketAddress) channel.getRemoteAddress();
        ByteBuffer taken = shop.buffers.take(MAX_DATAGRAM);
        if (taken == null) {
            throw new IOException("the buffer budget is spent");
        }
        buffer = taken;
        arrival = new Arrival(shop.loop);
        sendFailed = health.drops("send_failed");
        watch = shop.loop.watch(health.link + " input", channel, this);
    }

    @Nullable
    InetSocketAddress connectedTo() {
        return connectedTo;
    }

    @Override
    public void onReady(boolean readable, boolean writable) {
        read(READS_PER_TURN);
    }

    void read(int reads) {
        if (reading) {
            return;
        }
        reading = true;
        try {
            for (int left = reads; left > 0 && !closed; left--) {
                SocketAddress from = channel.receive(buffer.clear());
                if (from == null) {
                    arrival.drained();
                    return;
                }
                health.bytesIn += buffer.position();
                receiver.onDatagram(
                        buffer.flip().order(ByteOrder.LITTLE_ENDIAN), (InetSocketAddress) from, arrival.stamp());
            }
        } catch (IOException e) {
            arrival.drained();
            sendFailed.increment();
            onUnreachable.run();
        } finally {
            reading = false;
        }
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) {
        int start = datagram.position();
        int sent = 0;
        try {
            sent = closed ? 0 : channel.send(datagram, to);
        } catch (IOException e) {
            // An interface is down, or an earlier datagram was refused; it is counted below.
        }
        datagram.position(start);
        if (sent == 0) {
            sendFailed.increment();
            return false;
        }
        health.framesOut++;
        health.bytesOut += sent;
        return true;
    }

    @Override
    public boolean multicast(ByteBuffer datagram, InetSocketAddress group, InetAddress via, int ttl) {
        try {
            NetworkInterface device = NetworkInterface.getByInetAddress(via);
            if (device != null) {
                channel.setOption(StandardSocketOptions.IP_MULTICAST_IF, device);
                channel.setOption(StandardSocketOptions.IP_MULTICAST_TTL, ttl);
                return send(datagram, group);
            }
        } catch (IOException e) {
            // The interface has gone; it is counted below.
        }
        sendFailed.increment();
        return false;
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            watch.close();
            shop.buffers.release(buffer);
            Workshop.close(channel);
        }
    }
}
