package org.skybridge.link.socket;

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
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;

/** A datagram channel on the loop. Links and protocols with sockets of their own both read and send through it. */
public final class UdpSocket implements Datagrams.Socket, Watch.Handler {
    private static final int READS_PER_TURN = 64;
    /** More than the kernel holds for a socket. */
    private static final int READS_PER_DRAIN = 16_384;

    /** How long datagrams are trusted to come singly, and so by how much one can look too young. */
    private static final long TRUST_NS = 10_000_000;

    /** A socket that is ready again this soon has a burst in it. */
    private static final long BURST_GAP_NS = 50_000;

    private final LinkServices services;
    private final LinkHealth health;
    private final DatagramChannel channel;
    private final Datagrams.Receiver receiver;
    private final Runnable onUnreachable;
    private final @Nullable InetSocketAddress connectedTo;
    private final Arrival arrival;
    private final Watch watch;
    private final Counter sendFailed;
    private @Nullable Task backgroundReader;
    private long trustedUntilNs;
    private long readyNs;
    private boolean paused;
    private boolean reading;
    private boolean closed;

    /** {@code onUnreachable} runs when a connected socket learns that nobody listens at the far end. */
    public UdpSocket(
            LinkServices services,
            LinkHealth health,
            DatagramChannel channel,
            Datagrams.Receiver receiver,
            Runnable onUnreachable)
            throws IOException {
        this.services = services;
        this.health = health;
        this.channel = channel;
        this.receiver = receiver;
        this.onUnreachable = onUnreachable;
        connectedTo = (InetSocketAddress) channel.getRemoteAddress();
        arrival = new Arrival(services.loop);
        sendFailed = health.drops("send_failed");
        watch = services.loop.watch(health.link + " input", channel, this);
    }

    public @Nullable InetSocketAddress connectedTo() {
        return connectedTo;
    }

    /** While datagrams come singly, it spares each the read that would find the socket empty. */
    @Override
    public void onReady(boolean readable, boolean writable) {
        long nowNs = services.loop.nowNs();
        if (backgroundReader != null) {
            arrival.pause();
            backgroundReader.inBackground();
        } else if (nowNs < trustedUntilNs && nowNs - readyNs > BURST_GAP_NS) {
            read(1);
            arrival.drained();
        } else {
            trustedUntilNs = read(READS_PER_TURN) == 1 ? nowNs + TRUST_NS : 0;
        }
        readyNs = nowNs;
    }

    @Override
    public void readInBackground() {
        if (backgroundReader != null) {
            return;
        }
        backgroundReader = services.loop.task(health.link + " background input", () -> {
            if (read(1) == 1 && backgroundReader != null) {
                backgroundReader.inBackground();
            }
        });
    }

    @Override
    public void drain() {
        read(READS_PER_DRAIN);
    }

    /** Leaves its input in the kernel, where it goes on ageing. */
    public void pause() {
        paused = true;
        arrival.pause();
        watch.interest(false, false);
    }

    public void resume() {
        paused = false;
        arrival.resume();
        watch.interest(true, false);
    }

    /** Returns how many datagrams it read. */
    public int read(int most) {
        if (reading || paused) {
            return 0;
        }
        reading = true;
        ByteBuffer buffer = services.borrowDatagramBuffer();
        int count = 0;
        try {
            for (; count < most && !closed; count++) {
                SocketAddress from = channel.receive(buffer.clear());
                if (from == null) {
                    arrival.drained();
                    break;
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
            services.giveBack(buffer);
            reading = false;
        }
        return count;
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) {
        return send(datagram, to, 1);
    }

    /** For a datagram that holds several frames. */
    public boolean send(ByteBuffer datagram, InetSocketAddress to, int frames) {
        int start = datagram.position();
        int sent = 0;
        try {
            sent = closed ? 0 : channel.send(datagram, to);
        } catch (IOException e) {
            // An interface is down, or an earlier datagram was refused; it is counted below.
        }
        datagram.position(start);
        if (sent == 0) {
            sendFailed.add(frames);
            return false;
        }
        health.framesOut += frames;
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
                channel.setOption(StandardSocketOptions.IP_MULTICAST_LOOP, ttl == 0);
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
            if (backgroundReader != null) {
                backgroundReader.close();
            }
            LinkServices.close(channel);
        }
    }
}
