package org.skybridge.link.socket;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.internal.support.Sockets;
import org.skybridge.link.LinkRig;
import org.skybridge.link.context.LinkHealth;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.context.Providers;
import org.skybridge.link.host.ThisHost;
import org.skybridge.scheduler.BufferBudget;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Await;

/** A socket that echoes, and devices that hear only the address that they asked. Loopback has all of 127.0.0.0/8. */
public class UdpSocketTest {
    @Rule
    public final LinkRig rig = new LinkRig();

    private final ByteBuffer bytes = ByteBuffer.allocateDirect(65_536);
    private UdpSocket socket;
    private int port;
    private boolean kernelHasRead;

    private void listen(String host) throws IOException {
        DatagramChannel channel = Sockets.open(
                new InetSocketAddress(host, 0),
                DatagramChannel::open,
                opened -> opened.bind(new InetSocketAddress(host, 0)));
        port = ((InetSocketAddress) channel.getLocalAddress()).getPort();
        LinkServices services =
                new LinkServices(rig.loop, new BufferBudget(0), new Providers(), rig.own(new ThisHost()));
        socket = rig.loop.call("open", () -> {
            try {
                return new UdpSocket(services, new LinkHealth("udp"), channel, this::echo, () -> {});
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        rig.own(() -> rig.loop.run("close", socket::close));
    }

    private void echo(ByteBuffer datagram, InetSocketAddress from, long receivedNs) {
        kernelHasRead |= socket.lastEnds() != null;
        assertTrue(
                socket.lastEnds() == null
                        ? socket.send(datagram, from)
                        : socket.answer(datagram, socket.lastEnds(), 1));
    }

    private void listenWithKernelCalls(String host) throws Exception {
        listen(host);
        CompletableFuture<Boolean> moved = new CompletableFuture<>();
        rig.loop.run("move", () -> socket.useKernelCalls(() -> moved.complete(true), moved::completeExceptionally));
        moved.get(60, TimeUnit.SECONDS);
    }

    private DatagramChannel device(String asked) throws IOException {
        DatagramChannel device = rig.own(DatagramChannel.open().connect(new InetSocketAddress(asked, port)));
        device.configureBlocking(false);
        return device;
    }

    /** On the loop. Loopback delivers before a write returns, unless a busy kernel puts that off. */
    private void assertEchoed(DatagramChannel device, int length, long fill) {
        try {
            bytes.clear().putLong(length - Long.BYTES, fill).limit(length);
            device.write(bytes);
            bytes.clear().putLong(length - Long.BYTES, ~fill);
            long deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(5);
            do {
                socket.drain();
            } while (device.read(bytes) == 0 && System.nanoTime() - deadlineNs < 0);
            assertEquals(length, bytes.position());
            assertEquals(fill, bytes.getLong(length - Long.BYTES));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void assertEachIsAnswered(String... asked) throws IOException {
        List<DatagramChannel> devices = new ArrayList<>();
        for (String host : asked) {
            devices.add(device(host));
        }
        Random random = new Random(1);
        rig.loop.run("ask", () -> {
            for (int i = 0; i < 500; i++) {
                assertEchoed(
                        devices.get(random.nextInt(asked.length)),
                        8 + random.nextInt(i % 50 == 49 ? 65_500 : 600),
                        random.nextLong());
            }
        });
    }

    @Test
    public void eachDeviceIsAnsweredFromTheAddressThatItAsked() throws Exception {
        listenWithKernelCalls("0.0.0.0");
        assertEachIsAnswered("127.0.0.1", "127.0.0.2", "127.9.8.7");
    }

    @Test
    public void soIsEachOfBothFamiliesOnAnIpv6Socket() throws Exception {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null);
        listenWithKernelCalls("::");
        assertEachIsAnswered("::1", "127.0.0.1", "127.0.0.2");
    }

    @Test
    public void answeringSeveralAddressesAllocatesNothing() throws Exception {
        listenWithKernelCalls("0.0.0.0");
        assertEquals(0, bytesPerRound(device("127.0.0.2"), device("127.0.0.3")));
    }

    @Test
    public void sendersThatTakeTurnsComeToCostNoAllocationAndLoseNothingOnTheWay() throws IOException {
        listen("127.0.0.1");
        DatagramChannel first = device("127.0.0.1");
        DatagramChannel second = device("127.0.0.1");
        Await.until(
                "the kernel's calls",
                () -> rig.loop.call("take turns", () -> {
                    for (int i = 0; i < 100; i++) {
                        assertEchoed(i % 2 == 0 ? first : second, 8, i);
                    }
                    return kernelHasRead;
                }));
        assertEquals(0, bytesPerRound(first, second));
    }

    @Test
    public void moreSendersThanAreRememberedAreAllAnswered() throws Exception {
        listenWithKernelCalls("0.0.0.0");
        for (int i = 0; i < 4500; i++) {
            try (DatagramChannel device = device("127.1." + i / 250 + "." + (1 + i % 250))) {
                rig.loop.run("ask", () -> assertEchoed(device, 8, 1));
            }
        }
    }

    private long bytesPerRound(DatagramChannel first, DatagramChannel second) {
        return rig.loop.call(
                "count",
                () -> Allocation.bytesPerRun(2000, () -> {
                    assertEchoed(first, 184, 1);
                    assertEchoed(second, 184, 2);
                }));
    }
}
