package org.skybridge.dds;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Datagrams;
import org.skybridge.testkit.Await;

/** Runs a gateway on real loopback sockets and the real clock, and loses datagrams on request. */
final class LoopbackNetwork implements Datagrams, AutoCloseable {
    final Gateway gateway = new Gateway();
    /** The share of datagrams that is lost, each way. */
    double loss;

    private final Random random = new Random(1);
    private final Selector selector = Selector.open();
    private final ByteBuffer buffer = ByteBuffer.allocate(65_536).order(ByteOrder.LITTLE_ENDIAN);
    private long clockOffsetNs = gateway.nowNs() - System.nanoTime();

    LoopbackNetwork(int domain) throws IOException {
        gateway.link.datagrams = this;
        gateway.link.exchange.domain = domain;
        gateway.epochNs = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) - (System.nanoTime() + clockOffsetNs);
        gateway.start(new DdsProtocol(), Map.of("range", "localhost"), Map.of());
    }

    void until(String what, BooleanSupplier condition) {
        try {
            Await.until(what, () -> {
                turn();
                return condition.getAsBoolean();
            });
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage() + "; drops: " + gateway.link.health.dropped(), e);
        }
    }

    void turn() {
        try {
            tick();
            while (selector.selectNow() > 0) {
                for (SelectionKey key : selector.selectedKeys()) {
                    InetSocketAddress from =
                            (InetSocketAddress) ((DatagramChannel) key.channel()).receive(buffer.clear());
                    tick();
                    if (from != null && random.nextDouble() >= loss) {
                        ((Receiver) key.attachment()).onDatagram(buffer.flip(), from, gateway.nowNs());
                    }
                }
                selector.selectedKeys().clear();
            }
            gateway.link.endTurn();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Time passes for the gateway alone, and it hears nothing meanwhile. */
    void leap(long nanos) {
        clockOffsetNs += nanos;
        gateway.epochNs -= nanos;
        tick();
    }

    private void tick() {
        gateway.link.advance(System.nanoTime() + clockOffsetNs - gateway.nowNs());
    }

    @Override
    public List<InetAddress> localAddresses() {
        return List.of(Hosts.LOOPBACK);
    }

    @Override
    public Socket bind(InetSocketAddress address, Receiver receiver) throws IOException {
        assertTrue(address.getAddress().isLoopbackAddress());
        DatagramChannel channel = DatagramChannel.open(StandardProtocolFamily.INET);
        try {
            channel.setOption(StandardSocketOptions.SO_RCVBUF, 1 << 20).bind(address);
        } catch (BindException e) {
            channel.close();
            return null;
        }
        channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, receiver);
        return new Socket() {
            @Override
            public boolean send(ByteBuffer datagram, InetSocketAddress to) {
                assertTrue(to.getAddress().isLoopbackAddress());
                try {
                    return random.nextDouble() < loss || channel.send(datagram.duplicate(), to) > 0;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }

            @Override
            public void readInBackground() {}

            @Override
            public void drain() {}

            @Override
            public boolean multicast(ByteBuffer datagram, InetSocketAddress group, InetAddress via, int ttl) {
                throw new AssertionError("multicast in the range localhost");
            }

            @Override
            public void close() {
                try {
                    channel.close();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
    }

    @Override
    public List<InetAddress> addressesOfInterface(InetAddress local) {
        return List.of(local);
    }

    @Override
    public InetAddress sourceAddressFor(InetAddress host) {
        return null;
    }

    @Override
    public Sender connect(InetSocketAddress to) {
        return null;
    }

    @Override
    public Handle join(InetSocketAddress group, List<InetAddress> via, Receiver receiver) {
        throw new AssertionError("multicast in the range localhost");
    }

    @Override
    public void close() throws IOException {
        gateway.engine.close();
        selector.close();
    }
}
