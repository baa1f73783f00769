package org.skybridge.testkit;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.skybridge.api.topic.RosNames;

/**
 * A real DDS participant in a process of its own. By default it keeps to loopback, with no multicast and no shared memory.
 *
 * <p>Topics and types have ROS 2's names, such as {@code /chatter} and {@code std_msgs/msg/String}; other names pass
 * through. Samples are CDR bodies without the encapsulation header.
 */
public final class DdsPeer implements AutoCloseable {
    /** A depth of 0 keeps all; a deadline or a liveliness lease of 0 is endless. */
    public record Policy(boolean reliable, boolean durable, int depth, int deadlineMs, int leaseMs, String userData) {
        public static final Policy RELIABLE = new Policy(true, false, 0, 0, 0, "");
        public static final Policy BEST_EFFORT = new Policy(false, false, 0, 0, 0, "");

        public Policy transientLocal() {
            return new Policy(reliable, true, depth, deadlineMs, leaseMs, userData);
        }

        public Policy keepLast(int samples) {
            return new Policy(reliable, durable, samples, deadlineMs, leaseMs, userData);
        }

        public Policy timed(int newDeadlineMs, int newLeaseMs) {
            return new Policy(reliable, durable, depth, newDeadlineMs, newLeaseMs, userData);
        }

        public Policy typeHash(String hash) {
            return new Policy(reliable, durable, depth, deadlineMs, leaseMs, "typehash=" + hash + ";");
        }
    }

    /** A writer or a reader. Any thread. */
    public final class Endpoint {
        private final int id;
        private final String topic;
        private final List<byte[]> samples = Collections.synchronizedList(new ArrayList<>());
        private volatile BiConsumer<String, byte[]> listener = (identities, body) -> {};
        private volatile String guid = "";
        private String identities = "";
        private volatile int matches;
        private final AtomicInteger matchChanges = new AtomicInteger();
        private final Gaps gaps = new Gaps();
        private volatile boolean streamed;
        private final Queue<LongConsumer> timedWrites = new ConcurrentLinkedQueue<>();

        private Endpoint(int id, String topic) {
            this.id = id;
            this.topic = topic;
        }

        /** In hexadecimal. */
        public String guid() {
            await("the GUID of " + topic, () -> !guid.isEmpty());
            return guid;
        }

        /** Hands over each body with Fast DDS's two sample identities in hexadecimal, on the peer's thread. */
        void listen(BiConsumer<String, byte[]> onSample) {
            listener = onSample;
        }

        void relate(String identity) {
            command("relate " + id + " " + identity);
        }

        private void received(byte[] body) {
            gaps.mark();
            listener.accept(identities, body);
            samples.add(body);
        }

        /** How many endpoints it is matched with now. */
        public int matches() {
            return matches;
        }

        /** How often it has gained or lost a match. */
        public int matchChanges() {
            return matchChanges.get();
        }

        public Gaps gaps() {
            return gaps;
        }

        public Endpoint awaitMatches(int count) {
            await(count + " matches on " + topic, () -> matches == count);
            return this;
        }

        /** Writes a little-endian body. */
        public void write(byte[] body) {
            writePayload(HexFormat.of().parseHex("00010000" + HexFormat.of().formatHex(body)));
        }

        /** Writes a payload that has its own encapsulation header. */
        public void writePayload(byte[] payload) {
            command("write " + id + " " + HexFormat.of().formatHex(payload));
        }

        /** Also tells when the vendor's library had taken the body, by {@link System#nanoTime}, on the peer's thread. */
        public void write(byte[] body, LongConsumer onWritten) {
            writeTimed("timed", body, onWritten);
        }

        /** Has the peer write the body at the moment when this writer first has a match. Returns that time. */
        public long writeOnMatch(byte[] body) {
            AtomicLong writtenNs = new AtomicLong();
            writeTimed("first", body, writtenNs::set);
            await("the first sample on " + topic, () -> writtenNs.get() != 0);
            return writtenNs.get();
        }

        private void writeTimed(String verb, byte[] body, LongConsumer onWritten) {
            timedWrites.add(onWritten);
            command(verb + " " + id + " 00010000" + HexFormat.of().formatHex(body));
        }

        /** Starts writing the {@link #numbered} bodies from 0 on. A rate of 0 is as fast as it can. */
        public void stream(int count, int perSecond, int bytes) {
            streamed = false;
            command("stream " + id + " " + count + " " + perSecond + " " + bytes);
        }

        public void awaitStreamed() {
            await("the end of the stream on " + topic, () -> streamed);
        }

        public int sampleCount() {
            return samples.size();
        }

        /** The bodies received so far, without the padding that they declare. */
        public List<byte[]> samples() {
            return List.copyOf(samples);
        }

        /** The growing list itself, synchronized, for a long test to take samples out of. */
        public List<byte[]> inbox() {
            return samples;
        }

        public List<byte[]> awaitSamples(int count) {
            await(count + " samples on " + topic, () -> samples.size() >= count);
            return samples();
        }

        public void close() {
            command("close " + id);
        }
    }

    private static final int HEADER_BYTES = 4;

    final DdsVendor vendor;

    private final Process process;
    private final Writer commands;
    private final List<Endpoint> endpoints = new CopyOnWriteArrayList<>();
    private final Queue<String> otherOutput = new ConcurrentLinkedQueue<>();

    private DdsPeer(DdsVendor vendor, Process process) {
        this.vendor = vendor;
        this.process = process;
        commands = process.outputWriter(StandardCharsets.UTF_8);
        Thread events = new Thread(this::readEvents, "dds-peer-" + process.pid());
        events.setDaemon(true);
        events.start();
    }

    /** Skips the test if the vendor's library is not installed; in CI, fails it. */
    public static DdsPeer start(DdsVendor vendor, int domain) {
        return start(vendor, domain, "");
    }

    /** With the participant's user data; ROS 2's is {@code enclave=/;}. */
    public static DdsPeer start(DdsVendor vendor, int domain, String userData) {
        return start(List.of(), vendor, Integer.toString(domain), userData);
    }

    /**
     * Starts a peer in domain 0 with its vendor's default transports and discovery, through a program such as {@code
     * nsenter}. It sends multicast, so only a test in a network namespace of its own may call this.
     */
    public static DdsPeer startWithDefaults(List<String> wrapper, DdsVendor vendor) {
        return start(wrapper, vendor, "0", "enclave=/;", "defaults");
    }

    private static DdsPeer start(List<String> wrapper, DdsVendor vendor, String... arguments) {
        try {
            List<String> command = new ArrayList<>(wrapper);
            command.add(vendor.program().toString());
            command.addAll(List.of(arguments));
            ProcessBuilder builder = new ProcessBuilder(command);
            builder.environment().keySet().removeIf(name -> name.matches("(ROS|CYCLONEDDS|FASTRTPS|FASTDDS)_.*"));
            return new DdsPeer(vendor, builder.redirectErrorStream(true).start());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError("cannot start the " + vendor + " peer", e);
        }
    }

    /** A body that starts with its number, in four little-endian bytes, and goes on with a pattern made from it. */
    public static byte[] numbered(int number, int bytes) {
        byte[] body = new byte[bytes];
        for (int i = 0; i < bytes; i++) {
            body[i] = (byte) (i < 4 ? number >> (8 * i) : number + i);
        }
        return body;
    }

    public static int numberOf(byte[] body) {
        return ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN).getInt();
    }

    public Endpoint writer(String topic, String type, Policy policy) {
        return open("writer", topic, type, policy);
    }

    public Endpoint reader(String topic, String type, Policy policy) {
        return open("reader", topic, type, policy);
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    /** Ends it with no goodbye. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Makes it say goodbye and end, and does not wait for that. */
    public synchronized void leave() {
        try {
            commands.close();
        } catch (IOException e) {
            otherOutput.add("it had ended: " + e);
        }
    }

    @Override
    public void close() {
        leave();
        process.onExit().completeOnTimeout(process, 3, TimeUnit.SECONDS).join();
        kill();
    }

    private synchronized Endpoint open(String kind, String topic, String type, Policy policy) {
        Endpoint endpoint = new Endpoint(endpoints.size(), topic);
        endpoints.add(endpoint);
        command(String.format(
                Locale.ROOT,
                "%s %d %s %s %d %d %d %d %d %s",
                kind,
                endpoint.id,
                RosNames.topicToDds(topic),
                RosNames.typeToDds(type),
                policy.reliable() ? 1 : 0,
                policy.durable() ? 1 : 0,
                policy.depth(),
                policy.deadlineMs(),
                policy.leaseMs(),
                policy.userData()));
        return endpoint;
    }

    private synchronized void command(String line) {
        try {
            commands.append(line).append('\n').flush();
        } catch (IOException e) {
            throw new AssertionError("the DDS peer has ended: " + otherOutput, e);
        }
    }

    private void await(String what, BooleanSupplier condition) {
        Await.until(what, () -> condition.getAsBoolean() || !process.isAlive());
        if (!condition.getAsBoolean()) {
            throw new AssertionError("the DDS peer ended before " + what + ": " + otherOutput);
        }
    }

    private void readEvents() {
        try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String[] words = line.split(" ", 3);
                switch (words[0]) {
                    case "matched" -> {
                        endpoint(words[1]).matchChanges.incrementAndGet();
                        endpoint(words[1]).matches = Integer.parseInt(words[2]);
                    }
                    case "sample" ->
                        endpoint(words[1]).received(body(HexFormat.of().parseHex(words[2])));
                    case "guid" -> endpoint(words[1]).guid = words[2];
                    case "identity" -> endpoint(words[1]).identities = words[2];
                    case "wrote" -> endpoint(words[1]).timedWrites.remove().accept(Long.parseLong(words[2]));
                    case "streamed" -> endpoint(words[1]).streamed = true;
                    default -> otherOutput.add(line);
                }
            }
        } catch (IOException e) {
            otherOutput.add("its output ended: " + e);
        }
    }

    private Endpoint endpoint(String id) {
        return endpoints.get(Integer.parseInt(id));
    }

    private static byte[] body(byte[] payload) {
        return Arrays.copyOfRange(payload, HEADER_BYTES, payload.length - (payload[3] & 3));
    }
}
