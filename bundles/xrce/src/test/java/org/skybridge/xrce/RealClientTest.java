package org.skybridge.xrce;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.Needs;

/** eProsima's client library, in px4like, against the agent on a loopback socket. Every sample is sent back to it. */
public class RealClientTest {
    private static final int COUNT = 60;

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final AgentRig rig = new AgentRig();
    private final FakePeer peer = new FakePeer("px4like");
    private Predicate<List<Wire.Part>> losesFromDevice = parts -> false;
    private Predicate<List<Wire.Part>> losesToDevice = parts -> false;
    private int expiringSamples;
    private int mostInOneMessage;

    @Test
    public void severalSamplesOfAnOddSizeShareAMessage() throws IOException {
        echo(COUNT, "--size", "49");
        assertTrue(mostInOneMessage > 1);
    }

    @Test
    public void reliableSamplesShareMessagesThroughLoss() throws IOException {
        Random random = new Random(1);
        losesToDevice = parts -> parts.get(0).id() == Xrce.DATA && random.nextInt(4) == 0;
        echo(COUNT, "--size", "49", "--reliable", "--create", "bin");
        assertTrue(mostInOneMessage > 1);
    }

    @Test
    public void fragmentsCrossBothWaysThroughLoss() throws IOException {
        Random random = new Random(2);
        losesToDevice = parts -> parts.get(0).id() == Xrce.FRAGMENT && random.nextInt(10) == 0;
        echo(COUNT, "--size", "1201", "--reliable", "--create", "xml");
    }

    @Test
    public void theClientsLostLastMessageIsRecovered() throws IOException {
        AtomicBoolean lost = new AtomicBoolean();
        losesFromDevice = parts -> parts.get(0).id() == Xrce.HEARTBEAT
                || (parts.stream().anyMatch(part -> part.id() == Xrce.WRITE_DATA && part.content()[8] == COUNT - 1)
                        && !lost.getAndSet(true));
        echo(COUNT, "--reliable");
        assertTrue(lost.get());
    }

    @Test
    public void anExpiredSampleNeitherArrivesNorStallsTheStream() throws IOException {
        for (String size : List.of("400", "1200")) {
            expiringSamples = 1;
            losesToDevice = parts -> !rig.link.health.dropped().containsKey("expired_in_stream")
                    && (parts.get(0).id() == Xrce.DATA || parts.get(0).id() == Xrce.FRAGMENT);
            echo(COUNT - 1, "--size", size, "--reliable");
            rig.link.health.drops("expired_in_stream").add(-1);
        }
    }

    private void echo(int expected, String... options) throws IOException {
        Path result = folder.newFile().toPath();
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            String common = "--writers 1 --readers 1 --sync 0 --rate 100 --duration 40 --count %d --expect %d --port %d"
                    .formatted(COUNT, expected, socket.getLocalPort());
            List<String> command = Stream.of(
                            List.of(Needs.peer("bin/px4like").toString()),
                            List.of(common.split(" ", -1)),
                            List.of(options))
                    .flatMap(List::stream)
                    .toList();
            Process device = new ProcessBuilder(command)
                    .redirectOutput(result.toFile())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try {
                serve(socket, device);
            } finally {
                device.destroyForcibly();
            }
        }
        String report = Files.readString(result);
        assertTrue(report, report.contains("\"received\":" + expected + ","));
        assertTrue(report, report.contains("\"duplicate\":0,\"out_of_order\":0,\"corrupt\":0,"));
    }

    private void serve(DatagramSocket socket, Process device) throws IOException {
        socket.setSoTimeout(2);
        DatagramPacket packet = new DatagramPacket(new byte[2048], 2048);
        long lastNs = System.nanoTime();
        while (device.isAlive()) {
            try {
                socket.receive(packet);
                byte[] message = Arrays.copyOf(packet.getData(), packet.getLength());
                if (!losesFromDevice.test(Wire.parts(message))) {
                    rig.link.deliver(rig.engine, peer, message);
                }
            } catch (SocketTimeoutException e) {
                sendBack();
            }
            long nowNs = System.nanoTime();
            rig.link.advance(nowNs - lastNs);
            lastNs = nowNs;
            for (byte[] message = peer.sent.poll(); message != null; message = peer.sent.poll()) {
                List<Wire.Part> parts = Wire.parts(message);
                mostInOneMessage = Math.max(mostInOneMessage, parts.get(0).id() == Xrce.DATA ? parts.size() : 0);
                if (!losesToDevice.test(parts)) {
                    socket.send(new DatagramPacket(message, message.length, packet.getSocketAddress()));
                }
            }
        }
    }

    /** Waits until all have come, so that they leave in a burst. */
    private void sendBack() {
        if (rig.link.exchange.devices.isEmpty()
                || rig.last().readers.isEmpty()
                || rig.last().writers.isEmpty()) {
            return;
        }
        FakeExchange.FakeInlet inlet = rig.last().writers.get(0);
        while (inlet.count == COUNT && !inlet.samples.isEmpty()) {
            long expiresNs = expiringSamples > 0 ? rig.link.nowNs() + 100 * AgentRig.MS : Long.MAX_VALUE;
            if (!rig.sink().offer(inlet.samples.get(0), expiresNs)) {
                return;
            }
            inlet.samples.remove(0);
            expiringSamples--;
        }
    }
}
