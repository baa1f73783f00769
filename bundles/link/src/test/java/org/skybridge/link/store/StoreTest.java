package org.skybridge.link.store;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.link.Store;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.wire.Medium;
import org.skybridge.link.FakeDevice;
import org.skybridge.link.LinkRig;
import org.skybridge.link.NumberProtocol;
import org.skybridge.link.peer.PeerPlace;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;
import org.skybridge.transport.udp.UdpTransport;

/** Sessions in files, under a protocol that only remembers the last number of each peer. */
public class StoreTest {
    @Rule(order = 0)
    public final TemporaryFolder temporary = new TemporaryFolder();

    @Rule(order = 1)
    public final LinkRig rig = new LinkRig();

    private final List<Store.Slot> inherited = new CopyOnWriteArrayList<>();
    private volatile LinkStore store;
    private int port;
    private Path folder;

    @Before
    public void start() throws IOException {
        port = Loopback.freeUdpPort();
        folder = temporary.getRoot().toPath().resolve("sessions");
        restart("boot");
    }

    @Test
    public void theNextProcessGetsTheNumbersAndReachesThePeerUnasked() throws IOException {
        FakeDevice far = saved(7);
        restart("boot");
        far.await("R7");
        assertArrayEquals(new byte[] {'r'}, inherited.get(0).record());
        far.send('N', 0, 8);
        far.await("N8");
        assertEquals(8, inherited.get(0).get(0));
    }

    @Test
    public void theNextProcessCallsAQuietDeviceFromTheAddressThatItHadAsked() throws IOException {
        restart("boot", "udp-listen://0.0.0.0:" + port);
        FakeDevice far = rig.own(FakeDevice.udp("127.0.0.2", port));
        Await.until("an answer", () -> {
            far.send('N', 0, 7);
            return far.frames.contains("N7");
        });
        Await.until("the file", () -> nearInFile().equals("127.0.0.2"));
        restart("boot", "udp-listen://0.0.0.0:" + port);
        Await.until("the call", () -> far.frames.contains("R7") || far.frames.contains("S0"));
    }

    @Test(timeout = 60_000)
    public void theNextProcessCallsASerialBoardAtItsOwnAddress() throws IOException {
        Pty pty = rig.own(new Pty());
        restart("boot", "serial:" + pty.path());
        FakeDevice.sendFrom(pty, rig.serial, 9, NumberProtocol.frame('N', 0, 7, 6));
        Await.until("the file", () -> numberInFile() == 7);
        assertEquals(13, pty.input().readNBytes(13).length);
        restart("boot", "serial:" + pty.path());
        assertArrayEquals(new byte[] {0x7E, 0, 9, 6, 0, 'R'}, pty.input().readNBytes(6));
    }

    @Test
    public void aFileFromAnEarlierBootIsSetAside() throws IOException {
        saved(7);
        restart("another boot");
        assertEquals(List.of(), inherited);
        assertEquals(List.of(folder.resolve("set-aside")), files());
    }

    /** The file is never made anew: each later release must read it. */
    @Test
    public void aFileOfFormat1IsRead() throws IOException {
        Path file = temporary.getRoot().toPath().resolve("device.1.session");
        try (InputStream saved = Await.class.getResourceAsStream("/saved/version-1.session")) {
            Files.copy(saved, file);
        }
        int[] numbers = new int[SessionFile.NUMBERS];
        SessionFile.Contents contents = SessionFile.read(file, numbers);

        assertEquals("32634ae9-b3d5-4589-8c8e-b69a8cffdbf8", contents.boot());
        assertEquals("xrce-agent", contents.protocol());
        assertEquals(
                new PeerPlace("udp-listen:127.0.0.1:8888", "", "127.0.0.1:56363", Medium.DATAGRAM), contents.place());
        assertEquals(20, numbers[6]);
        assertEquals(1, ByteBuffer.wrap(contents.record()).getInt());
    }

    @Test
    public void noDamageGoesUnnoticed() throws IOException {
        saved(7);
        byte[] sound = Files.readAllBytes(files().get(0));
        Path copy = temporary.newFile().toPath();
        long seed = System.nanoTime();
        Random random = new Random(seed);
        for (int round = 0; round < 300; round++) {
            byte[] bytes = round % 3 == 0 ? Arrays.copyOf(sound, random.nextInt(sound.length)) : sound.clone();
            int at = round % 3 == 1 ? random.nextInt(64) : bytes.length - 1 - random.nextInt(200);
            if (round % 3 != 0) {
                bytes[at] = (byte) (bytes[at] ^ (1 + random.nextInt(255)));
            }
            Files.write(copy, bytes);
            try {
                assertNull("seed " + seed, SessionFile.read(copy, new int[SessionFile.NUMBERS]));
            } catch (IOException refused) {
                assertNotNull(refused.getMessage());
            }
        }
    }

    @Test
    public void aRecordThatIsOutOfDateIsSetAside() throws IOException {
        FakeDevice far = saved(7);
        far.send('I', 0, 8);
        far.await("I8");
        restart("boot");
        assertEquals(List.of(), inherited);
    }

    @Test
    public void aFolderThatCannotBeWrittenCostsNoFrameAndIsReported() throws IOException {
        Files.createFile(folder);
        FakeDevice far = rig.own(FakeDevice.udp(port));
        far.send('N', 0, 1);
        Await.until("the finding", () -> rig.findings().contains("sessions_not_saved"));
        far.send('N', 0, 2);
        far.await("N2");

        Files.delete(folder);
        rig.passUntil("the finding to go", () -> !rig.findings().contains("sessions_not_saved"));
        assertEquals(2, numberInFile());
    }

    @Test(timeout = 20_000)
    public void aFileThatGoesBadUnderItsMappingIsWrittenAnew() throws IOException {
        FakeDevice far = saved(7);
        try (FileChannel file = FileChannel.open(files().get(0), StandardOpenOption.WRITE)) {
            file.truncate(0);
        }
        AtomicInteger number = new AtomicInteger(7);
        Await.until("a sound file", () -> {
            far.send('N', 0, number.incrementAndGet());
            return numberInFile() > 7;
        });
        far.send('N', 0, 1);
        far.await("N1");
    }

    @Test
    public void aSessionThatFollowsAnotherAtOnceKeepsItsRetainedSamples() throws IOException {
        Store.History history = rig.loop.call("two sessions in one turn", () -> {
            Store.Slot first = store.open();
            first.history(1, 1).add(sample(1));
            first.discard();
            Store.Slot second = store.open();
            second.save(new byte[] {'r'});
            CompletableFuture.runAsync(() -> {}, store.folder.writer).join();
            return second.history(1, 1);
        });
        rig.jump(0);
        rig.loop.run("publish", () -> history.add(sample(2)));

        RetainedSamples next = new RetainedSamples(bytes -> {}, () -> {});
        next.load(SessionFile.map(folder.resolve("fc.1.retained")));
        List<Sample> kept = next.open(1, 1).samples();
        assertEquals(1, kept.size());
        assertArrayEquals(new byte[] {2}, kept.get(0).toBytes());
    }

    private static Sample sample(int value) {
        return new Sample().wrap(ByteBuffer.wrap(new byte[] {(byte) value}), 0, 1);
    }

    private FakeDevice saved(int number) throws IOException {
        FakeDevice far = rig.own(FakeDevice.udp(port));
        far.send('N', 0, number);
        Await.until("the file", () -> numberInFile() == number);
        return far;
    }

    private int numberInFile() {
        int[] numbers = new int[SessionFile.NUMBERS];
        try {
            return files().isEmpty() || SessionFile.read(files().get(0), numbers) == null ? -1 : numbers[0];
        } catch (IOException notYet) {
            return -1;
        }
    }

    private String nearInFile() {
        try {
            SessionFile.Contents contents =
                    files().isEmpty() ? null : SessionFile.read(files().get(0), new int[SessionFile.NUMBERS]);
            return contents == null ? "" : contents.place().near();
        } catch (IOException notYet) {
            return "";
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    private void restart(String boot) {
        restart(boot, "udp-listen://127.0.0.1:" + port);
    }

    private void restart(String boot, String at) {
        rig.restartLinks(folder, boot);
        rig.links.add(new Remembering());
        rig.links.add(new UdpTransport());
        rig.links.add(rig.serialTransport);
        rig.links.add(rig.serial);
        rig.apply(LinkRig.link("fc", "remembering", at));
        rig.jump(0);
    }

    private final class Remembering implements Protocol {
        @Override
        public ProtocolInfo info() {
            return new ProtocolInfo("remembering", Set.of(), Set.of(), rig.serial.name());
        }

        @Override
        public Function<LinkContext, Engine> prepare(LinkSpec spec, Map<String, String> environment) {
            return link -> {
                store = (LinkStore) link.store();
                link.task("resume", () -> link.store().inherit().forEach(this::resume))
                        .soon();
                return new Engine() {
                    @Override
                    public void seek(Peer peer) {
                        peer.send(ByteBuffer.wrap(NumberProtocol.frame('S', 0, 0, 6)));
                    }

                    @Override
                    public void onFrame(Peer peer, ByteBuffer frame, long receivedNs) {
                        if (peer.session() == null) {
                            Store.Slot opened = link.store().open(peer);
                            opened.save(new byte[] {'r'});
                            peer.session(opened);
                        }
                        Store.Slot slot = (Store.Slot) peer.session();
                        slot.set(0, NumberProtocol.number(frame));
                        if (frame.get(frame.position()) == 'I') {
                            slot.invalidate();
                        }
                        peer.send(frame);
                    }

                    @Override
                    public List<SessionInfo> sessions() {
                        return List.of();
                    }

                    @Override
                    public void close() {}
                };
            };
        }

        private void resume(Store.Slot slot) {
            inherited.add(slot);
            slot.peer().session(slot);
            slot.peer().send(ByteBuffer.wrap(NumberProtocol.frame('R', 0, slot.get(0), 6)));
        }
    }
}
