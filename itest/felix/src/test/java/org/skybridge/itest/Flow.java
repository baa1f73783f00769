package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;

/** Numbered samples on one topic, in px4like's layout: the time, the number, a run id, then a pattern. */
final class Flow {
    static final String TYPE = "bench_msgs/msg/Bench32";
    static final int BYTES = 32;

    /** Fewer than any socket on the way can hold, so that a starved receiver loses none. */
    private static final int IN_FLIGHT = 100;

    /** If all that were under way have expired, only a further sample can show that the way is open. */
    private static final long SILENCE_NS = 1_000_000_000;

    private static final int HEADER_BYTES = 16;

    private final Predicate<byte[]> sender;
    private final IntSupplier ended;
    private final int bytes;
    private final AtomicInteger sent = new AtomicInteger();
    private volatile boolean stopped;
    private long sentNs = System.nanoTime();

    /** {@code ended} is one more than the number of the latest sample that is no longer under way. */
    Flow(Predicate<byte[]> sender, IntSupplier ended) {
        this(sender, ended, BYTES);
    }

    Flow(Predicate<byte[]> sender, IntSupplier ended, int bytes) {
        this.bytes = bytes;
        this.sender = sender;
        this.ended = ended;
    }

    static Predicate<byte[]> into(DdsPeer.Endpoint writer) {
        return sample -> {
            writer.write(sample);
            return true;
        };
    }

    static byte[] sample(int number) {
        return sample(number, BYTES);
    }

    static byte[] sample(int number, int length) {
        byte[] bytes = new byte[length];
        ByteBuffer body = Bytes.littleEndian(bytes)
                .putLong(System.nanoTime())
                .putInt(number)
                .putInt(1);
        while (body.hasRemaining()) {
            body.put((byte) (number + body.position()));
        }
        return bytes;
    }

    /** Also checks each sample's length and pattern. */
    static List<Integer> numbers(List<byte[]> samples) {
        return numbers(samples, BYTES);
    }

    static List<Integer> numbers(List<byte[]> samples, int bytes) {
        List<Integer> numbers = new ArrayList<>();
        for (byte[] sample : List.copyOf(samples)) {
            int number = Bytes.littleEndian(sample).getInt(8);
            assertArrayEquals(
                    Arrays.copyOfRange(sample(number, bytes), HEADER_BYTES, bytes),
                    Arrays.copyOfRange(sample, HEADER_BYTES, sample.length));
            numbers.add(number);
        }
        return numbers;
    }

    /** Requires the first {@code count} samples once each and in order, but for those that were cut or have expired. */
    static void assertWhole(String what, int count, List<byte[]> received, List<byte[]> cut, ExpiredSamples expired) {
        Set<Integer> excused = Set.copyOf(numbers(cut));
        List<Integer> expected = IntStream.range(0, count)
                .filter(n -> !excused.contains(n))
                .boxed()
                .toList();
        expired.assertRestArrived(what, expected, numbers(received));
    }

    /** One more than the number of the latest of these samples. */
    static int reached(List<byte[]> samples) {
        return samples.isEmpty()
                ? 0
                : Bytes.littleEndian(samples.get(samples.size() - 1)).getInt(8) + 1;
    }

    Flow start(Background threads, int perSecond) {
        long startNs = System.nanoTime();
        threads.every("flow", 1, () -> sendUpTo((System.nanoTime() - startNs) * perSecond / 1_000_000_000));
        return this;
    }

    private synchronized void sendUpTo(long due) {
        while (!stopped
                && sent.get() < due
                && (sent.get() - ended.getAsInt() < IN_FLIGHT || System.nanoTime() - sentNs > SILENCE_NS)
                && sender.test(sample(sent.get(), bytes))) {
            sent.incrementAndGet();
            sentNs = System.nanoTime();
        }
    }

    int sent() {
        return sent.get();
    }

    int ended() {
        return ended.getAsInt();
    }

    synchronized void stop() {
        stopped = true;
    }
}
