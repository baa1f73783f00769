package org.skybridge.mavlink;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ByteChannel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.frame.MavlinkFraming;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.link.LinkManager;
import org.skybridge.link.exchange.ReplaceableRouter;
import org.skybridge.link.host.ThisHost;
import org.skybridge.link.store.SessionFolder;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.router.RuleRouter;
import org.skybridge.scheduler.BufferBudget;
import org.skybridge.scheduler.SelectorLoop;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Loopback;
import org.skybridge.transport.tcp.TcpTransport;
import org.skybridge.transport.udp.UdpTransport;

/** Real sockets, with the loop on the test's thread. */
public class AllocationTest {
    private final ByteBuffer out = ByteBuffer.allocate(Frames.MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final ByteBuffer in = ByteBuffer.allocateDirect(4096);
    private int sequence;

    private static LinkSpec link(String name, String at) {
        return new LinkSpec(name, "mavlink", List.of(LinkUri.parse(at)), null, "", Map.of("dedup", "1ms"));
    }

    @Test
    public void noFrameAllocatesInEitherDirectionNorForAFarEndThatIsNotRunning() throws IOException {
        BufferBudget buffers = new BufferBudget(64 << 20);
        InetSocketAddress tcp = new InetSocketAddress(InetAddress.getLoopbackAddress(), Loopback.freeTcpPort());
        InetSocketAddress udp = new InetSocketAddress(InetAddress.getLoopbackAddress(), Loopback.freeUdpPort());
        try (SelectorLoop loop = new SelectorLoop(System::nanoTime, buffers)) {
            loop.yield(0);
            RuleRouter router = new RuleRouter(loop);
            router.useRegistry(new TopicRegistry(buffers, loop::clockNs));
            ReplaceableRouter replaceable = new ReplaceableRouter(loop);
            replaceable.bind(router);
            try (LinkManager links = new LinkManager(
                    loop, buffers, replaceable, Map.of(), new SessionFolder(loop, null, ""), new ThisHost())) {
                links.add(new MavlinkProtocol());
                links.add(new MavlinkFraming());
                links.add(new TcpTransport());
                links.add(new UdpTransport());
                List<LinkSpec> specs = List.of(
                        link("fc", "tcp-listen://:" + tcp.getPort()),
                        link("gcs", "udp-listen://:" + udp.getPort()),
                        link("absent", "udp://:" + Loopback.freeUdpPort()));
                links.apply(new Plan(
                        specs,
                        specs.stream()
                                .flatMap(from -> specs.stream()
                                        .map(to -> Rule.of(
                                                from.name(), to.name(), TopicPattern.ALL, Rule.Kind.ALLOW, "test")))
                                .toList(),
                        0));
                try (SocketChannel vehicle = SocketChannel.open(tcp);
                        DatagramChannel ground = DatagramChannel.open().connect(udp)) {
                    vehicle.setOption(java.net.StandardSocketOptions.TCP_NODELAY, true)
                            .configureBlocking(false);
                    ground.configureBlocking(false);
                    long startNs = loop.nowNs();
                    // The work of each second loads its classes when it first runs.
                    org.skybridge.testkit.Await.until("both to be heard, and two seconds", () -> {
                        write(vehicle, 0x0101, 30, 39);
                        write(ground, 0xFFBE, 76, 152);
                        return loop.yield(1_000_000) >= 0
                                && links.sessions().size() == 2
                                && loop.nowNs() - startNs > 2_200_000_000L;
                    });
                    // Pools grow to their size first. An object for each frame would never let it reach 0.
                    assertTrue(java.util.stream.IntStream.range(0, 10)
                            .anyMatch(round -> 0
                                    == Allocation.bytesPerRun(10_000, () -> {
                                        write(vehicle, 0x0101, 30, 39);
                                        write(ground, 0xFFBE, 76, 152);
                                        loop.yield(0);
                                        drain(vehicle);
                                        drain(ground);
                                    })));
                    links.links().forEach(link -> assertTrue(link.toString(), link.framesOut() > 19_000));
                }
            }
        }
    }

    private void write(ByteChannel to, int source, int id, int seed) {
        try {
            to.write(Frames.finish(Frames.begin(out, sequence, source, id).putInt(++sequence), seed));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void drain(ByteChannel from) {
        try {
            from.read(in.clear());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
