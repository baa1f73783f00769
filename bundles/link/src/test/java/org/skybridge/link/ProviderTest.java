package org.skybridge.link;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.link.Bench.MS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.LinkState;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Framing;
import org.skybridge.frame.XrceSerialFraming;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** Providers and plans that change under a running link. */
public class ProviderTest {
    @Rule
    public final Bench bench = new Bench();

    private Far serialSession() {
        Pty pty = new Pty();
        bench.run("serial:" + pty.path() + "?pace=off");
        return bench.hello(Far.of(pty, bench.serial), 1);
    }

    @Test
    public void aNewDecoderFinishesTheFrameThatTheOldOneBegan() {
        Far far = serialSession();
        Framing framing = bench.serial;
        int length = far.encode(Numbers.frame('N', 1, 0x7E7D00, 20)).length;
        for (int cut = 1; cut < length - 2; cut++) {
            byte[] frame = far.encode(Numbers.frame('N', 1, 0x7E7D00 + cut, 20));
            bench.feed(far, Arrays.copyOf(frame, cut));
            bench.links.remove(framing);
            assertEquals("waiting for the xrce-serial framing", bench.fc().status());
            far.write(Arrays.copyOfRange(frame, cut, frame.length));
            bench.publish(cut, 6);
            framing = new XrceSerialFraming();
            bench.links.add(framing);
            bench.awaitNumber(0x7E7D00 + cut);
            far.await("N" + cut);
        }
        assertEquals(length - 3, bench.protocol.got.size());
        assertEquals(Map.of(), bench.fc().drops());
    }

    @Test
    public void whatWaitedForADecoderShowsItsAge() {
        Far far = serialSession();
        bench.links.remove(bench.serial);
        far.send('N', 1, 1);
        bench.pass(2000 * MS);
        bench.links.add(bench.serial);
        bench.awaitNumber(1);
        assertEquals(2000 * MS, bench.protocol.oldestNs.get());
    }

    @Test
    public void aPortStaysOpenWithoutItsTransport() {
        Far far = serialSession();
        bench.links.remove(bench.serialTransport);
        far.send('N', 1, 1);
        bench.awaitNumber(1);
        assertEquals("up", bench.fc().status());
    }

    @Test
    public void withoutItsProtocolALinkKeepsItsPortAndSaysWhatItWaitsFor() {
        Far far = serialSession();
        bench.links.remove(bench.protocol);
        assertEquals("waiting for the numbers protocol", bench.fc().status());
        bench.feed(far, far.encode(Numbers.frame('N', 1, 1, 6)));
        assertEquals(Map.of("no_protocol", 1L), bench.fc().drops());
        bench.links.add(bench.protocol);
        Await.until("the engine", () -> bench.fc().state() == LinkState.UP);
        bench.hello(far, 2);
    }

    @Test
    public void aFaultInOneFrameCostsOnlyThatFrame() {
        Far far = serialSession();
        byte[] bad = far.encode(Numbers.frame('!', 1, 0, 6));
        byte[] good = far.encode(Numbers.frame('N', 1, 1, 6));
        far.write(ByteBuffer.allocate(bad.length + good.length + 3)
                .put(bad)
                .put(new byte[3])
                .put(good)
                .array());
        bench.awaitNumber(1);
        assertEquals(Map.of("protocol_fault", 1L, "noise_bytes", 3L), bench.fc().drops());
    }

    @Test
    public void aPlanThatFailsAnywhereChangesNothingAndLeavesNoPortOpen() throws IOException {
        int port = Loopback.freeUdpPort();
        LinkSpec fc = Bench.link("fc", "numbers", "udp-listen://:" + port);
        bench.apply(fc);
        Far far = bench.hello(Far.udp(port), 1);
        LinkSpec good = Bench.link("good", "numbers", "tcp-listen://:" + Loopback.freeTcpPort());
        LinkSpec busy = Bench.link("busy", "numbers", "udp-listen://127.0.0.1:" + port);
        LinkSpec failing =
                new LinkSpec("bad", "numbers", List.of(LinkUri.parse("serial:/absent")), null, "", Map.of("fail", ""));
        String message = assertThrows(RefusedException.class, () -> bench.apply(fc, good, busy))
                .getMessage();
        assertTrue(message, message.startsWith("link 'busy': ") && message.contains("already in use"));
        assertThrows(RefusedException.class, () -> bench.apply(good, failing));
        assertEquals(List.of(fc), bench.links.plan().links());
        far.send('N', 1, 1);
        bench.awaitNumber(1);
        bench.apply(fc, good);
        assertEquals(1, bench.fc().sessions());
    }

    @Test
    public void anEngineThatWillNotStartWithItsNewOptionsComesBackWithItsOldOnes() throws IOException {
        int port = Loopback.freeUdpPort();
        LinkSpec fc = Bench.link("fc", "numbers", "udp-listen://:" + port);
        bench.apply(fc);
        LinkSpec failing = new LinkSpec("fc", "numbers", fc.at(), null, "", Map.of("fail", ""));
        assertEquals(
                "link 'fc': told to fail",
                assertThrows(RefusedException.class, () -> bench.apply(failing)).getMessage());
        Await.until("the engine", () -> bench.fc().state() == LinkState.UP);
        bench.hello(Far.udp(port), 1);
    }

    @Test
    public void aListenerMovesToAnotherSpellingOfItsOwnPortWithItsSessions() throws IOException {
        int port = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + port);
        Far far = bench.hello(Far.udp(port), 1);
        bench.run("udp-listen://127.0.0.1:" + port);
        Await.until("the port", () -> bench.fc().state() == LinkState.UP);
        far.send('N', 1, 1);
        bench.awaitNumber(1);
        assertEquals(List.of("hello 1"), bench.protocol.events);
    }

    @Test
    public void aRenamedLinkGetsItsOwnPortAgain() throws IOException {
        int port = Loopback.freeUdpPort();
        bench.apply(Bench.link("old", "numbers", "udp-listen://:" + port));
        bench.run("udp-listen://:" + port);
        bench.passUntil("the port", () -> bench.fc().state() == LinkState.UP);
        bench.hello(Far.udp(port), 1);
    }

    @Test
    public void aSwapOutlastsAReloadThatLeavesItsLinkAlone() throws IOException {
        String planned = "udp-listen://:" + Loopback.freeUdpPort();
        String swapped = "tcp-listen://:" + Loopback.freeTcpPort();
        bench.run(planned);
        bench.swap(swapped);
        bench.run(planned);
        assertEquals(
                List.of(swapped, planned), List.of(bench.fc().at(), bench.fc().planned()));
    }

    @Test
    public void whatAnEngineStillHoldsOfTheBudgetIsGivenBackWhenItStops() throws IOException {
        int port = Loopback.freeUdpPort();
        bench.run("udp-listen://:" + port);
        long spare = bench.buffers.spareBytes();
        bench.own(Far.udp(port)).send('B', 0, 0);
        bench.awaitNumber(4096);
        bench.links.remove(bench.protocol);
        assertEquals(spare, bench.buffers.spareBytes());
    }

    @Test
    public void aResultReachesTheLoopThoughItsMailboxIsFull() {
        AtomicBoolean arrived = new AtomicBoolean();
        bench.loop.run("fill", () -> {
            assertThrows(RefusedException.class, () -> {
                for (int i = 0; i < 100_000; i++) {
                    bench.loop.post("filler", () -> {});
                }
            });
            CompletableFuture.runAsync(() -> Workshop.post(bench.loop, "result", () -> arrived.set(true)))
                    .join();
        });
        Await.until("the result", arrived::get);
        Await.until(
                "an empty mailbox",
                () -> bench.loop.info().work().stream()
                        .anyMatch(work -> work.name().equals("filler") && work.runs() > 5000));
    }
}
