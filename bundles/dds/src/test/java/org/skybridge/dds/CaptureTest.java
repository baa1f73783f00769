package org.skybridge.dds;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.Test;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.testkit.FakeExchange.FakeInlet;

/** Replays what Cyclone DDS and Fast DDS sent each other. */
public class CaptureTest {
    private static final List<String> WAYS = List.of("-fastdds-to-cyclone", "-cyclone-to-fastdds");

    private Gateway gateway;
    private FakeInlet inlet;
    private final Set<Topic> offered = new HashSet<>();

    @Test
    public void bestEffortSamplesArriveAndTheGoodbyeIsHeard() throws IOException {
        for (String name : List.of(
                "best-effort-fastdds-to-cyclone",
                "best-effort-cyclone-to-fastdds",
                "same-vendor-fastdds",
                "same-vendor-cyclone-typeinfo")) {
            assertEquals(name, range(1, 10), replay(name, Gateway.BEST_EFFORT));
            assertEquals(name, List.of(), gateway.engine.sessions());
            assertEquals(name, List.of(), gateway.link.exchange.offers);
            Topic offer = offered.iterator().next();
            assertEquals(List.of("/chatter", Gateway.TYPE), List.of(offer.name(), offer.type()));
            assertTrue(name, offer.hash().startsWith("RIHS01_"));
        }
    }

    @Test
    public void repairedSamplesArriveInOrder() throws IOException {
        assertBothWays("reliable-loss", Gateway.RELIABLE, range(1, 10));
    }

    @Test
    public void aSampleRepairedAfterThreeSecondsShowsItsAge() throws IOException {
        replay("reliable-loss-fastdds-to-cyclone", Gateway.RELIABLE);
        long spanNs = inlet.samples.get(9).receivedNs() - inlet.samples.get(0).receivedNs();
        assertTrue(spanNs + " ns", spanNs < Rtps.SECOND_NS);
    }

    @Test
    public void overwrittenSamplesAreSkippedAndCounted() throws IOException {
        assertBothWays("gap", Gateway.RELIABLE, List.of(1, 4, 5));
        assertEquals(2, gateway.dropped("lost_in_transit"));
    }

    @Test
    public void whatWaitsBehindAGapIsDeliveredWhenTheWriterLeaves() throws IOException {
        assertEquals(List.of(1, 2, 5, 6, 7, 8, 9), replay("first-heartbeat-skip-fastdds-to-cyclone", Gateway.RELIABLE));
    }

    @Test
    public void aDurableReaderGetsTheHistory() throws IOException {
        assertBothWays("transient-local", new Qos(true, true, 3), range(3, 5));
    }

    @Test
    public void aVolatileReaderGetsNoHistoryEvenIfItIsSent() throws IOException {
        assertBothWays("transient-local", Gateway.RELIABLE, List.of());
        // Fast DDS wrote these after the match; the captured reader printed ten of them.
        assertEquals(range(21, 40), replay("volatile-late-fastdds-to-cyclone", Gateway.RELIABLE));
        List<Integer> got = replay("volatile-late-cyclone-to-fastdds", Gateway.RELIABLE);
        assertEquals(range(got.get(0), 27), got);
        assertEquals(got.get(0) - 12, gateway.dropped("before_match"));
        assertTrue(got.toString(), got.get(0) > 12);
    }

    @Test
    public void aLateBestEffortReaderMatchesADurableWriterThatSendsNoHistory() throws IOException {
        for (String way : WAYS) {
            assertEquals(way, List.of(), replay("be-transient-local" + way, new Qos(false, true, 1)));
            Qos qos = offered.iterator().next().qos();
            assertTrue(way, qos.durable() && !qos.reliable());
            assertEquals(way, List.of(), gateway.link.health.findings);
        }
    }

    @Test
    public void fragmentsAreReassembled() throws IOException {
        for (String way : WAYS) {
            assertEquals(List.of(1), replay("fragments-loss" + way, Gateway.RELIABLE));
            assertLongText(30_000);
        }
        assertEquals(List.of(1), replay("fragments-64k-fastdds-to-cyclone", Gateway.BEST_EFFORT));
        assertLongText(70_000);
    }

    @Test
    public void aSilentParticipantGoesWithItsLease() throws IOException {
        assertBothWays("lease-expiry", Gateway.BEST_EFFORT, List.of(1, 2));
        gateway.link.advance(2 * Rtps.SECOND_NS);
        assertEquals(List.of(), gateway.engine.sessions());
        assertEquals(List.of(), gateway.link.exchange.offers);
    }

    @Test
    public void participantsAreFoundWithoutMulticast() throws IOException {
        assertBothWays("no-multicast", Gateway.BEST_EFFORT, range(1, 3));
    }

    @Test
    public void aGapFromAMinimalWriterIsHonoured() throws IOException {
        assertEquals(List.of(1, 3), replay("minimal-writer-to-fastdds", Gateway.RELIABLE));
        assertEquals(List.of(1, 3), replay("minimal-writer-to-cyclone", Gateway.RELIABLE));
    }

    @Test
    public void servicesAreNotOffered() throws IOException {
        replay("service-fastdds", Gateway.RELIABLE);
        assertEquals(Set.of(), offered);
    }

    @Test
    public void mutatedTrafficThrowsNothingAndLeaksNothing() throws IOException {
        long malformed = 0;
        for (String kind : List.of("reliable-loss", "fragments-loss", "volatile-late", "gap")) {
            for (String way : WAYS) {
                Capture capture = new Capture(kind + way);
                for (int seed = 0; seed < Integer.getInteger("seeds", 40); seed++) {
                    try {
                        malformed += mutate(capture, new Random(seed));
                    } catch (RuntimeException | AssertionError e) {
                        throw new AssertionError(kind + way + ", seed " + seed, e);
                    }
                }
            }
        }
        assertTrue(malformed > 0);
    }

    private static long mutate(Capture capture, Random random) {
        Gateway victim = new FakeNetwork().host().unstarted();
        capture.impersonate(victim, new Qos(random.nextBoolean(), random.nextInt(4) == 0, 10));
        for (Capture.Frame frame : capture.frames) {
            for (int copy = random.nextInt(4); copy >= 0; copy--) {
                byte[] bytes = new byte[frame.datagram().limit()];
                frame.datagram().get(0, bytes);
                for (int i = 0; i < copy; i++) {
                    int reach = random.nextBoolean() ? Math.min(bytes.length, 100) : bytes.length;
                    bytes[20 + random.nextInt(reach - 20)] =
                            (byte) (random.nextBoolean() ? random.nextInt() : -random.nextInt(2));
                }
                int length = copy > 0 && random.nextInt(4) == 0 ? random.nextInt(bytes.length) : bytes.length;
                capture.play(victim, frame, FakeNetwork.little(Arrays.copyOf(bytes, length)));
            }
        }
        victim.engine.close();
        assertEquals(0, victim.link.buffers.used.get());
        return victim.dropped("malformed");
    }

    private void assertBothWays(String kind, Qos qos, List<Integer> expected) throws IOException {
        for (String way : WAYS) {
            assertEquals(kind + way, expected, replay(kind + way, qos));
        }
    }

    private void assertLongText(int characters) {
        String text = text(inlet.samples.get(0));
        assertEquals(characters, text.length());
        for (int i = 10; i < characters; i++) {
            assertEquals('a' + i % 26, text.charAt(i));
        }
    }

    /** The numbers of the samples that were delivered. */
    private List<Integer> replay(String name, Qos qos) throws IOException {
        Capture capture = new Capture(name);
        gateway = new FakeNetwork().host().unstarted();
        inlet = capture.impersonate(gateway, qos);
        offered.clear();
        for (Capture.Frame frame : capture.frames) {
            capture.play(gateway, frame, frame.datagram());
            offered.addAll(gateway.link.exchange.offers);
        }
        assertEquals(name, 0, gateway.dropped("malformed"));
        return inlet.samples.stream()
                .map(sample -> Integer.parseInt(text(sample).replaceAll("\\D", "")))
                .toList();
    }

    private static String text(Sample sample) {
        byte[] body = sample.toBytes();
        return new String(body, 4, FakeNetwork.little(body).getInt() - 1, StandardCharsets.UTF_8);
    }

    private static List<Integer> range(int first, int last) {
        return IntStream.rangeClosed(first, last).boxed().toList();
    }
}
