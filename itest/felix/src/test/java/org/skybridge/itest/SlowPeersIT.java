package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.junit.Test;
import org.skybridge.api.topic.Qos;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;

/** What is slow or stuck delays only itself. */
public class SlowPeersIT extends WithRos {
    private static final int LINE_BYTES_PER_SECOND = 23_040;
    private static final int TOPICS = 4;
    private static final int SAMPLE_BYTES = 120;
    private static final int SECONDS = 4;

    @Test
    public void twiceALinesCapacityLeavesTheSessionAndEveryTopicAlive() throws IOException {
        Pty pty = new Pty();
        XrceDevice device = rig.own(XrceDevice.onSerial(rig.threads, pty));
        serve("serial:" + pty.path() + "?baud=230400");
        device.connect(1);
        DdsPeer ros = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain));
        List<Endpoint> writers = new ArrayList<>();
        List<List<byte[]>> received = new ArrayList<>();
        for (int i = 0; i < TOPICS; i++) {
            received.add(device.reader("/fmu/in/t" + i, Flow.TYPE, false));
            writers.add(ros.writer("/fmu/in/t" + i, Flow.TYPE, policy(false)).awaitMatches(1));
        }
        awaitKnownToGateway(TOPICS, 0);

        int perSecond = 2 * LINE_BYTES_PER_SECOND / SAMPLE_BYTES / TOPICS;
        int count = SECONDS * perSecond;
        long startNs = System.nanoTime();
        writers.forEach(writer -> writer.stream(count, perSecond, SAMPLE_BYTES));
        IntSupplier arrived = () -> received.stream().mapToInt(List::size).sum();
        await("each sample to arrive or be counted", () -> {
            int before = arrived.getAsInt();
            device.syncTime();
            // Each round trip is paid for with a few samples, so that the replies do not fill the line themselves.
            BooleanSupplier done = () ->
                    arrived.getAsInt() + ExpiredSamples.sum(drops().get("fc").toString(), "queue_full|too_old")
                            == (long) TOPICS * count;
            rig.threads.await("more samples", () -> arrived.getAsInt() > before + 10 || done.getAsBoolean());
            return done.getAsBoolean();
        });
        double lineBytes = (System.nanoTime() - startNs) / 1e9 * LINE_BYTES_PER_SECOND;

        assertTrue("more than the line can carry", (double) arrived.getAsInt() * SAMPLE_BYTES <= lineBytes);
        Set<String> reasons = new TreeSet<>(drops().get("fc").keySet());
        // The link resumes the session that another test left, and finds no wire to it.
        reasons.remove("no_wire");
        // A queue grows until its oldest sample has expired, and then keeps to the reader's depth.
        assertEquals(Set.of("queue_full", "too_old"), reasons);
        // This device never connects again, so an answer shows that its session has held.
        device.syncTime();
        for (List<byte[]> samples : received) {
            List<Integer> numbers = samples.stream().map(DdsPeer::numberOf).toList();
            assertEquals(List.copyOf(new TreeSet<>(numbers)), numbers);
            assertEquals("the newest arrives", count - 1, (int) numbers.get(numbers.size() - 1));
            assertTrue("a fair share: " + numbers.size(), numbers.size() > arrived.getAsInt() / TOPICS * 3 / 4);
        }
    }

    @Test
    public void aShellClientThatReadsNothingHoldsUpNoSample() throws Exception {
        int port = Loopback.freeUdpPort();
        serve("udp-listen://127.0.0.1:" + port);
        XrceDevice device = rig.own(XrceDevice.onUdp(rig.threads, port)).connect(1);
        Predicate<byte[]> writer = device.writer("/fmu/out/t", Flow.TYPE, false);
        Endpoint reader = rig.own(DdsPeer.start(DdsVendor.CYCLONE, domain))
                .reader("/fmu/out/t", Flow.TYPE, policy(true))
                .awaitMatches(1);
        awaitKnownToGateway(0, 1);
        Flow flow = new Flow(writer, () -> Flow.reached(reader.inbox())).start(rig.threads, 5000);

        AtomicInteger stuck = new AtomicInteger();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        rig.own(() -> released.complete(true));
        List<String> lines =
                List.of("sky:echo /fmu/out/t -n 100", "sky:hz /fmu/out/t -n 1", "sky:top -n 1", "sky:topics");
        for (String line : lines) {
            OutputStream unread = new OutputStream() {
                @Override
                public void write(int value) {
                    stuck.incrementAndGet();
                    released.join();
                }
            };
            CommandSession session =
                    service(CommandProcessor.class).createSession(InputStream.nullInputStream(), unread, unread);
            rig.threads.start(line, () -> {
                try (session) {
                    session.execute(line);
                } catch (Exception e) {
                    throw new AssertionError(line, e);
                }
            });
        }
        await("the commands to block", () -> stuck.get() == lines.size());
        int goal = flow.sent() + 2 * Qos.MAX_DEPTH;
        await("more samples than the ring holds", () -> flow.ended() >= goal);
        flow.stop();
        await("the last sample", () -> expired.accountFor(flow.sent() - flow.ended()));
        Flow.assertWhole("/fmu/out/t", flow.sent(), reader.samples(), List.of(), expired);
    }
}
