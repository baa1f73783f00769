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
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.context.Ports;
import org.skybridge.link.host.LinuxDatagrams;
import org.skybridge.link.host.UdpEnds;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A datagram channel on the loop. Links and protocols with sockets of their own both read and send through it.
 *
 * <p>It starts with the JDK's calls, which need no native library. It moves to {@link LinuxDatagrams} once senders take
 * turns, or when its owner must know the local address. The socket stays the same, so no datagram is lost or reordered.
 */
public final class UdpSocket implements Datagrams.Socket, Watch.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(UdpSocket.class);
    private static final int READS_PER_TURN = 64;
    /** More than the kernel holds for a socket. */
    private static final int READS_PER_DRAIN = 16_384;

    /** How long datagrams are trusted to come singly, and so by how much one can look too young. */
    private static final long TRUST_NS = 10_000_000;

    /** A socket that is ready again this soon has a burst in it. */
    private static final long BURST_GAP_NS = 50_000;

    /** More than reboots and visitors cause. The JDK allocates 120 bytes for each. */
    private static final int SENDER_CHANGES_WITH_JDK = 256;

    private final LinkServices services;
    private final LinkHealth health;
    private final DatagramChannel channel;
    private final Datagrams.Receiver receiver;
    private final Runnable onUnreachable;

    private final Arrival arrival;
    private final Watch watch;
    private final Counter sendFailed;
    private @Nullable Task backgroundReader;
    private @Nullable LinuxDatagrams kernel;
    private boolean askedForKernel;
    private @Nullable UdpEnds lastEnds;
    private @Nullable SocketAddress lastSender;
    private int senderChanges;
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

        arrival = new Arrival(services.loop);
        sendFailed = health.drops("send_failed");
        watch = services.loop.watch(health.link + " input", channel, this);
    }

    /** Moves to the kernel's own calls in the background. If that fails, the JDK's go on serving. */
    public void useKernelCalls(Runnable whenMoved, Consumer<Exception> otherwise) {
        if (askedForKernel) {
            return;
        }
        askedForKernel = true;
        services.offLoop(
                health.link + " input",
                () -> Optional.ofNullable(services.host.kernelDatagrams(channel)),
                found -> {
                    if (!closed && found.isPresent()) {
                        kernel = found.get();
                        whenMoved.run();
                    }
                },
                fault -> {
                    if (!closed) {
                        otherwise.accept(fault);
                    }
                });
    }

    /** Those of the datagram that the receiver is being given; null while the JDK reads. */
    public @Nullable UdpEnds lastEnds() {
        return lastEnds;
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
                InetSocketAddress from = receive(buffer.clear());
                if (from == null) {
                    arrival.drained();
                    break;
                }
                health.bytesIn += buffer.position();
                receiver.onDatagram(buffer.flip().order(ByteOrder.LITTLE_ENDIAN), from, arrival.stamp());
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

    private @Nullable InetSocketAddress receive(ByteBuffer into) throws IOException {
        if (kernel != null) {
            lastEnds = kernel.receive(into);
            return lastEnds == null ? null : lastEnds.far;
        }
        SocketAddress from = channel.receive(into);
        if (from != null && !Objects.equals(from, lastSender)) {
            lastSender = from;
            // What is read in the background is discovery, which allocates anyway.
            if (backgroundReader == null && ++senderChanges == SENDER_CHANGES_WITH_JDK) {
                useKernelCalls(
                        () -> {},
                        fault -> LOG.debug("{}: the JDK goes on reading: {}", health.link, UserFiles.reason(fault)));
            }
        }
        return (InetSocketAddress) from;
    }

    /** As {@link #send}, from the address that the peer asked if that is known. A datagram may hold several frames. */
    public boolean answer(ByteBuffer datagram, UdpEnds ends, int frames) {
        if (kernel == null || ends.near == null) {
            return count(sendWithJdk(datagram, ends.far), frames);
        }
        return count(!closed && kernel.send(datagram, ends) ? datagram.remaining() : 0, frames);
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) {
        return count(sendWithJdk(datagram, to), 1);
    }

    private int sendWithJdk(ByteBuffer datagram, InetSocketAddress to) {
        int start = datagram.position();
        int sent = 0;
        try {
            sent = closed ? 0 : channel.send(datagram, to);
        } catch (IOException e) {
            // An interface is down, or an earlier datagram was refused; the caller counts it.
        }
        datagram.position(start);
        return sent;
    }

    private boolean count(int sent, int frames) {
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
            Ports.close(channel);
        }
    }
}
