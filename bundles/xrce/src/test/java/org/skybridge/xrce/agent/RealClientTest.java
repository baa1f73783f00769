package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.Needs;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.wire.Xrce;

/** eProsima's client library, in px4like, against the agent on a loopback socket. Every sample is sent back to it. */
public class RealClientTest {
    private static final int COUNT = 60;

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private AgentRig rig = new AgentRig();
    private FakePeer peer = new FakePeer("px4like");
    private Predicate<List<XrceWire.Part>> losesFromDevice = parts -> false;
    private Predicate<List<XrceWire.Part>> losesToDevice = parts -> false;
    private final ArrayDeque<Sample> toSendBack = new ArrayDeque<>();
    private int readers = 1;
    private int expiringSamples;
    private int mostInOneMessage;
    private boolean killsAtFragment;

    @Test
    public void severalSamplesOfAnOddSizeShareAMessage() throws IOException {
        readers = 3;
        echo(COUNT, "--size", "49");
        assertTrue(mostInOneMessage > 1);
    }

    @Test
    public void reliableSamplesShareMessagesThroughLoss() throws IOException {
        Random random = new Random(1);
        losesToDevice = parts -> parts.get(0).id() == Xrce.DATA && random.nextInt(4) == 0;
        readers = 3;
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
        loseUntilExpired("400", first -> first.id() == Xrce.DATA);
        loseUntilExpired("1200", first -> first.id() == Xrce.FRAGMENT);
        loseUntilExpired("1900", first -> first.id() == Xrce.FRAGMENT && (first.flags() & Xrce.LAST_FRAGMENT) != 0);
        assertEquals(3L, (long) rig.link.health.dropped().get("expired_in_stream"));
    }

    private void loseUntilExpired(String size, Predicate<XrceWire.Part> chosen) throws IOException {
        AtomicLong firstNs = new AtomicLong();
        expiringSamples = 1;
        losesToDevice = parts -> chosen.test(parts.get(0))
                && rig.link.nowNs() - firstNs.updateAndGet(ns -> ns == 0 ? rig.link.nowNs() : ns) < 200 * AgentRig.MS;
        echo(COUNT - 1, "--size", size, "--reliable");
    }

    @Test
    public void aKillAmidFragmentsCostsThatSampleAlone() throws IOException {
        for (String size : List.of("1200", "1900")) {
            rig = new AgentRig();
            peer = new FakePeer("px4like");
            killsAtFragment = true;
            echo(COUNT - 1, "--size", size, "--reliable");
            assertEquals(1L, (long) rig.link.health.dropped().get("lost_in_restart"));
        }
    }

    @Test
    public void aDeviceWithALongerHistoryGetsLargerSamples() throws IOException {
        echo(COUNT, "--size", "7000", "--reliable", "--history", "16");
        echo(COUNT, "--size", "20000", "--reliable", "--history", "64");
    }

    private void echo(int expected, String... options) throws IOException {
        Path result = folder.newFile().toPath();
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            String common =
                    "--writers 1 --readers %d --sync 0 --rate 100 --duration 40 --count %d --expect %d --port %d"
                            .formatted(readers, COUNT, expected, socket.getLocalPort());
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
                if (!losesFromDevice.test(XrceWire.parts(message))) {
                    rig.link.deliver(rig.engine, peer, message);
                }
            } catch (SocketTimeoutException e) {
                sendBack();
            }
            long nowNs = System.nanoTime();
            rig.link.advance(nowNs - lastNs);
            lastNs = nowNs;
            for (byte[] message = peer.sent.poll(); message != null; message = peer.sent.poll()) {
                List<XrceWire.Part> parts = XrceWire.parts(message);
                mostInOneMessage = Math.max(mostInOneMessage, parts.get(0).id() == Xrce.DATA ? parts.size() : 0);
                if (!losesToDevice.test(parts)) {
                    socket.send(new DatagramPacket(message, message.length, packet.getSocketAddress()));
                }
                if (killsAtFragment && parts.get(0).id() == Xrce.FRAGMENT) {
                    kill();
                }
            }
        }
    }

    /** Only the first of the samples to be sent back is lost with the agent. */
    private void kill() {
        killsAtFragment = false;
        peer = new FakePeer(peer.address());
        rig = new AgentRig(Map.of(), Map.of(), rig.link.store.afterKill(old -> peer), rig.link.nowNs());
    }

    /** Waits until all have come, so that they leave in a burst. */
    private void sendBack() {
        if (rig.link.exchange.devices.isEmpty()
                || rig.last().readers.size() < readers
                || rig.last().writers.isEmpty()) {
            return;
        }
        FakeExchange.FakeInlet inlet = rig.last().writers.get(0);
        if (inlet.count == COUNT) {
            toSendBack.addAll(inlet.samples);
            inlet.samples.clear();
        }
        while (!toSendBack.isEmpty()) {
            long ageNs = expiringSamples > 0 ? 100 * AgentRig.MS : 60 * AgentRig.SECOND;
            Sink sink = rig.last().readers.get(toSendBack.size() % readers).sink();
            if (!sink.offer(toSendBack.element(), rig.link.nowNs() + ageNs)) {
                return;
            }
            toSendBack.remove();
            expiringSamples--;
            if (killsAtFragment) {
                return;
            }
        }
    }
}
