package org.skybridge.link;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.link.LinkRig.MS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Framing;
import org.skybridge.frame.XrceSerialFraming;
import org.skybridge.internal.core.LinkState;
import org.skybridge.link.context.LinkServices;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** Providers and plans that change under a running link. */
public class ProviderTest {
    @Rule
    public final LinkRig rig = new LinkRig();

    private FakeDevice serialSession() {
        Pty pty = new Pty();
        rig.run("serial:" + pty.path() + "?pace=off");
        return rig.hello(FakeDevice.of(pty, rig.serial), 1);
    }

    @Test
    public void aNewDecoderFinishesTheFrameThatTheOldOneBegan() {
        FakeDevice far = serialSession();
        Framing framing = rig.serial;
        int length = far.encode(NumberProtocol.frame('N', 1, 0x7E7D00, 20)).length;
        for (int cut = 1; cut < length - 2; cut++) {
            byte[] frame = far.encode(NumberProtocol.frame('N', 1, 0x7E7D00 + cut, 20));
            rig.feed(far, Arrays.copyOf(frame, cut));
            rig.links.remove(framing);
            assertEquals("waiting for the xrce-serial framing", rig.fc().status());
            far.write(Arrays.copyOfRange(frame, cut, frame.length));
            rig.publish(cut, 6);
            framing = new XrceSerialFraming();
            rig.links.add(framing);
            rig.awaitNumber(0x7E7D00 + cut);
            far.await("N" + cut);
        }
        assertEquals(length - 3, rig.protocol.got.size());
        assertEquals(Map.of(), rig.fc().drops());
    }

    @Test
    public void whatWaitedForADecoderShowsItsAge() {
        FakeDevice far = serialSession();
        rig.links.remove(rig.serial);
        far.send('N', 1, 1);
        rig.pass(2000 * MS);
        rig.links.add(rig.serial);
        rig.awaitNumber(1);
        assertEquals(2000 * MS, rig.protocol.oldestNs.get());
    }

    @Test
    public void whatComesLongAfterADecoderIsBackIsFresh() {
        FakeDevice far = serialSession();
        rig.links.remove(rig.serial);
        rig.links.add(rig.serial);
        for (int i = 0; i < 20; i++) {
            rig.pass(100 * MS);
        }
        far.send('N', 1, 1);
        rig.awaitNumber(1);
        assertTrue(rig.protocol.oldestNs + " ns old", rig.protocol.oldestNs.get() <= 100 * MS);
    }

    @Test
    public void aPortStaysOpenWithoutItsTransport() {
        FakeDevice far = serialSession();
        rig.links.remove(rig.serialTransport);
        far.send('N', 1, 1);
        rig.awaitNumber(1);
        assertEquals("up", rig.fc().status());
    }

    @Test
    public void withoutItsProtocolALinkKeepsItsPortAndSaysWhatItWaitsFor() {
        FakeDevice far = serialSession();
        rig.links.remove(rig.protocol);
        assertEquals("waiting for the numbers protocol", rig.fc().status());
        rig.feed(far, far.encode(NumberProtocol.frame('N', 1, 1, 6)));
        assertEquals(Map.of("no_protocol", 1L), rig.fc().drops());
        rig.links.add(rig.protocol);
        Await.until("the engine", () -> rig.fc().state() == LinkState.UP);
        rig.hello(far, 2);
    }

    @Test
    public void aProtocolThatReturnsBeforeTheRouterWaitsForItAndStartsAtOnce() {
        FakeDevice far = serialSession();
        rig.links.remove(rig.protocol);
        rig.withoutRouter(() -> {
            rig.links.add(rig.protocol);
            assertEquals("waiting for the router", rig.fc().status());
        });
        // The clock stands still, so no retry can have started it.
        Await.until("the engine", () -> rig.fc().state() == LinkState.UP);
        rig.hello(far, 2);
    }

    @Test
    public void aFaultOfAProtocolThatHasBeenReplacedDoesNotHoldUpItsSuccessor() {
        FakeDevice far = serialSession();
        CompletableFuture<Boolean> replaced = new CompletableFuture<>();
        Protocol stale = new Protocol() {
            @Override
            public ProtocolInfo info() {
                return rig.protocol.info();
            }

            @Override
            public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
                replaced.join();
                throw new NoClassDefFoundError("its bundle has gone");
            }
        };
        rig.links.add(stale);
        rig.links.remove(stale);
        replaced.complete(true);
        Await.until("the engine", () -> rig.fc().state() == LinkState.UP);
        rig.hello(far, 2);
    }

    @Test
    public void aFallbackInUseIsRetunedInPlaceAndARefusedPlanLeavesItAlone() {
        Pty pty = new Pty();
        String fallback = "serial:" + pty.path() + "?baud=";
        rig.run("serial:/absent", fallback + 115_200);
        rig.passUntil("the fallback", () -> rig.fc().state() == LinkState.UP);
        FakeDevice far = rig.hello(FakeDevice.of(pty, rig.serial), 1);

        assertThrows(RefusedException.class, () -> rig.run("serial:/dev/null", fallback + 57_600));
        assertEquals(11_520, rig.fc().bytesPerSecond());

        rig.run("serial:/absent", fallback + 230_400);
        assertEquals(23_040, rig.fc().bytesPerSecond());
        far.send('N', 1, 1);
        rig.awaitNumber(1);
        assertEquals(List.of("hello 1"), rig.protocol.events);
    }

    @Test
    public void aFaultInOneFrameCostsOnlyThatFrame() {
        FakeDevice far = serialSession();
        byte[] bad = far.encode(NumberProtocol.frame('!', 1, 0, 6));
        byte[] good = far.encode(NumberProtocol.frame('N', 1, 1, 6));
        far.write(ByteBuffer.allocate(bad.length + good.length + 3)
                .put(bad)
                .put(new byte[3])
                .put(good)
                .array());
        rig.awaitNumber(1);
        assertEquals(Map.of("protocol_fault", 1L, "noise_bytes", 3L), rig.fc().drops());
    }

    @Test
    public void aPlanThatFailsAnywhereChangesNothingAndLeavesNoPortOpen() throws IOException {
        int port = Loopback.freeUdpPort();
        LinkSpec fc = LinkRig.link("fc", "numbers", "udp-listen://:" + port);
        rig.apply(fc);
        FakeDevice far = rig.hello(FakeDevice.udp(port), 1);
        LinkSpec good = LinkRig.link("good", "numbers", "tcp-listen://:" + Loopback.freeTcpPort());
        LinkSpec busy = LinkRig.link("busy", "numbers", "udp-listen://127.0.0.1:" + port);
        LinkSpec failing =
                new LinkSpec("bad", "numbers", List.of(LinkUri.parse("serial:/absent")), null, "", Map.of("fail", ""));
        String message = assertThrows(RefusedException.class, () -> rig.apply(fc, good, busy))
                .getMessage();
        assertTrue(message, message.startsWith("link 'busy': ") && message.contains("already in use"));
        assertThrows(RefusedException.class, () -> rig.apply(good, failing));
        assertEquals(List.of(fc), rig.links.plan().links());
        far.send('N', 1, 1);
        rig.awaitNumber(1);
        rig.apply(fc, good);
        assertEquals(1, rig.fc().sessions());
    }

    @Test
    public void anEngineThatWillNotStartWithItsNewOptionsComesBackWithItsOldOnes() throws IOException {
        int port = Loopback.freeUdpPort();
        LinkSpec fc = LinkRig.link("fc", "numbers", "udp-listen://:" + port);
        rig.apply(fc);
        LinkSpec failing = new LinkSpec("fc", "numbers", fc.at(), null, "", Map.of("fail", ""));
        assertEquals(
                "link 'fc': told to fail",
                assertThrows(RefusedException.class, () -> rig.apply(failing)).getMessage());
        Await.until("the engine", () -> rig.fc().state() == LinkState.UP);
        rig.hello(FakeDevice.udp(port), 1);
    }

    @Test
    public void aListenerMovesToAnotherSpellingOfItsOwnPortWithItsSessions() throws IOException {
        int port = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + port);
        FakeDevice far = rig.hello(FakeDevice.udp(port), 1);
        rig.run("udp-listen://127.0.0.1:" + port);
        Await.until("the port", () -> rig.fc().state() == LinkState.UP);
        far.send('N', 1, 1);
        rig.awaitNumber(1);
        assertEquals(List.of("hello 1"), rig.protocol.events);
    }

    @Test
    public void aRenamedLinkGetsItsOwnPortAgain() throws IOException {
        int port = Loopback.freeUdpPort();
        rig.apply(LinkRig.link("old", "numbers", "udp-listen://:" + port));
        rig.run("udp-listen://:" + port);
        rig.passUntil("the port", () -> rig.fc().state() == LinkState.UP);
        rig.hello(FakeDevice.udp(port), 1);
    }

    @Test
    public void aSwapOutlastsAReloadThatLeavesItsLinkAlone() throws IOException {
        String planned = "udp-listen://:" + Loopback.freeUdpPort();
        String swapped = "tcp-listen://:" + Loopback.freeTcpPort();
        rig.run(planned);
        rig.swap(swapped);
        rig.run(planned);
        assertEquals(List.of(swapped, planned), List.of(rig.fc().at(), rig.fc().planned()));
    }

    @Test
    public void whatAnEngineStillHoldsOfTheBudgetIsGivenBackWhenItStops() throws IOException {
        int port = Loopback.freeUdpPort();
        rig.run("udp-listen://:" + port);
        long spare = rig.buffers.spareBytes();
        rig.own(FakeDevice.udp(port)).send('B', 0, 0);
        rig.awaitNumber(4096);
        rig.links.remove(rig.protocol);
        assertEquals(spare, rig.buffers.spareBytes());
    }

    @Test
    public void aResultReachesTheLoopThoughItsMailboxIsFull() {
        AtomicBoolean arrived = new AtomicBoolean();
        rig.loop.run("fill", () -> {
            assertThrows(RefusedException.class, () -> {
                for (int i = 0; i < 100_000; i++) {
                    rig.loop.post("filler", () -> {});
                }
            });
            CompletableFuture.runAsync(() -> LinkServices.post(rig.loop, "result", () -> arrived.set(true)))
                    .join();
        });
        Await.until("the result", arrived::get);
        Await.until(
                "an empty mailbox",
                () -> rig.loop.info().work().stream()
                        .anyMatch(work -> work.name().equals("filler") && work.runs() > 5000));
    }
}
