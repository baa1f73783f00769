package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.skybridge.itest.Xrce.hex;
import static org.skybridge.itest.Xrce.le;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.RosNames;
import org.skybridge.testkit.Pty;

/** A device on a real wire, with one best-effort and one reliable stream each way. It never starts over by itself. */
final class XrceDevice implements AutoCloseable {
    static final int REF = 1;
    static final int XML = 2;

    private static final int BIN = 3;
    private static final int WINDOW = 12;
    private static final int PARTICIPANT = 0x11;
    private static final int PUBLISHER = 0x13;
    private static final int SUBSCRIBER = 0x14;
    private static final int IDENTITY_BYTES = 24;

    private interface Wire {
        void send(byte[] message) throws IOException;
    }

    private final Background threads;
    private final Wire wire;
    private final Runnable unplug;
    private final AtomicIntegerArray heard = new AtomicIntegerArray(16);
    private final AtomicReferenceArray<Xrce.Part> lastHeard = new AtomicReferenceArray<>(16);
    private final Map<Integer, Consumer<byte[]>> services = new ConcurrentHashMap<>();
    private final Map<Integer, List<byte[]>> samples = new ConcurrentHashMap<>();

    // Messages by their number, which here does not wrap.
    private final TreeMap<Integer, byte[]> unacknowledged = new TreeMap<>();
    private final Map<Integer, List<Xrce.Part>> early = new HashMap<>();

    private final Map<String, Integer> topics = new HashMap<>();
    private final Set<Integer> created = new HashSet<>();
    private final AtomicInteger refusals = new AtomicInteger();
    private volatile boolean greedy;

    private int nextReliable;
    private int nextBestEffort;
    private int expected;
    private int lastId = 1;
    private int lastCall;

    private XrceDevice(Background threads, Wire wire, Runnable unplug) {
        this.threads = threads;
        this.wire = wire;
        this.unplug = unplug;
        threads.every("device heartbeat", 50, this::heartbeat);
    }

    static XrceDevice onUdp(Background threads, int port) throws IOException {
        return onUdp(threads, InetAddress.getLoopbackAddress(), port);
    }

    /** From one of this host's loopback addresses. Like firmware, it does not mind while no agent listens. */
    static XrceDevice onUdp(Background threads, InetAddress own, int port) throws IOException {
        DatagramSocket socket = new DatagramSocket(0, own);
        InetSocketAddress agent =
                new InetSocketAddress(own instanceof Inet6Address ? own : InetAddress.getLoopbackAddress(), port);
        XrceDevice device = new XrceDevice(
                threads, message -> socket.send(new DatagramPacket(message, message.length, agent)), socket::close);
        threads.start("device", () -> {
            while (!socket.isClosed()) {
                DatagramPacket packet = new DatagramPacket(new byte[512], 512);
                socket.receive(packet);
                device.onMessage(Arrays.copyOf(packet.getData(), packet.getLength()));
            }
        });
        return device;
    }

    /** The socket stays the caller's. */
    static XrceDevice onTcp(Background threads, Socket socket) {
        XrceDevice device = new XrceDevice(
                threads,
                message -> socket.getOutputStream().write(Xrce.join(le(message.length, 2), message)),
                () -> {});
        threads.start("device", () -> {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            while (!socket.isClosed()) {
                device.onMessage(in.readNBytes(Character.reverseBytes(in.readChar())));
            }
        });
        return device;
    }

    /** Closing the device closes the terminal. */
    static XrceDevice onSerial(Background threads, Pty pty) {
        return onSerial(threads, pty.input(), pty.output(), pty::close);
    }

    static XrceDevice onSerial(Background threads, InputStream in, OutputStream out, Runnable unplug) {
        XrceDevice device = new XrceDevice(threads, message -> out.write(SerialFrames.toAgent(message)), unplug);
        threads.start("device", () -> new SerialFrames(in).forEach(device::onMessage));
        return device;
    }

    XrceDevice connect(int key) {
        return connect(key, XML, "<dds><participant/></dds>", 0);
    }

    /** As a ROS node of this name. */
    XrceDevice connect(int key, String node) {
        return connect(key, XML, "<dds><participant><rtps><name>" + node + "</name></rtps></participant></dds>", 0);
    }

    XrceDevice connect(int key, int format, String participant, int domain) {
        assertEquals("the session's status", 0, greet(key));
        participant(PARTICIPANT, format, participant, domain);
        create(PUBLISHER, "", PARTICIPANT);
        create(SUBSCRIBER, "", PARTICIPANT);
        return this;
    }

    void participant(int object, int format, String description, int domain) {
        byte[] text = Xrce.string(description);
        create(object, format, text, Xrce.join(new byte[text.length % 2], le(domain, 2)));
    }

    /** Pings until the agent has the port open, and answers. */
    XrceDevice awaitAgent() {
        threads.await("the agent", () -> {
            ping();
            return heard.get(Xrce.INFO) > 0;
        });
        return this;
    }

    /** From now on it waits for no status, and counts refusals. */
    XrceDevice greedy() {
        greedy = true;
        return this;
    }

    int refusals() {
        return refusals.get();
    }

    /** Asks for a session, and returns the status. */
    int greet(int key) {
        play(Xrce.hello(key));
        return lastHeard.get(Xrce.STATUS_AGENT).payload()[0] & 0xFF;
    }

    /** Declares a replier. An answer of null is none. */
    void serve(Service service, UnaryOperator<byte[]> answer) {
        int replier = service(Xrce.REPLIER, service);
        services.put(replier, call -> {
            byte[] reply = answer.apply(Arrays.copyOfRange(call, IDENTITY_BYTES, call.length));
            if (reply != null) {
                writeSurely(hex("000a %04x", replier), Arrays.copyOf(call, IDENTITY_BYTES), reply);
            }
        });
        read(replier, Xrce.RELIABLE);
    }

    /** Declares a requester. The result makes a call. */
    Function<byte[], CompletableFuture<byte[]>> client(Service service) {
        int requester = service(Xrce.REQUESTER, service);
        Map<Character, CompletableFuture<byte[]>> calls = new ConcurrentHashMap<>();
        services.put(
                requester,
                reply -> calls.remove(ByteBuffer.wrap(reply).getChar())
                        .complete(Arrays.copyOfRange(reply, 4, reply.length)));
        read(requester, Xrce.RELIABLE);
        return request -> {
            CompletableFuture<byte[]> reply = new CompletableFuture<>();
            calls.put((char) ++lastCall, reply);
            writeSurely(hex("%04x %04x", lastCall, requester), request);
            return reply;
        };
    }

    /** By BIN, as PX4 and micro-ROS do. */
    private int service(int kind, Service service) {
        byte[] body = {};
        for (String name : List.of("service", service.requestType(), service.replyType())) {
            body = withString(body, RosNames.typeToDds(name));
        }
        for (String topic : List.of(service.ddsRequestTopic(), service.ddsReplyTopic())) {
            body = withString(Xrce.join(body, le(1, 1)), topic);
        }
        int object = (++lastId << 4) | kind;
        create(object, BIN, Xrce.join(le(body.length, 4), body), hex("%04x", PARTICIPANT));
        return object;
    }

    private static byte[] withString(byte[] body, String text) {
        return Xrce.join(body, new byte[-body.length & 3], Xrce.string(text));
    }

    private synchronized void writeSurely(byte[]... pieces) {
        sendReliably(nextReliable, Xrce.message(Xrce.RELIABLE, nextReliable, Xrce.WRITE_DATA, pieces));
    }

    private void read(int object, int stream) {
        request(Xrce.READ_DATA, hex("000a %04x %02x 000001 ffff 0000 0000 0000", object, stream));
    }

    /** Declares a writer. The result offers it a sample, which a full reliable stream refuses. */
    Predicate<byte[]> writer(String topic, String type, boolean reliable) {
        int writer = endpoint(Xrce.WRITER, "data_writer", PUBLISHER, topic, type, reliable);
        return sample -> write(writer, reliable, sample);
    }

    /** Declares a reader, and returns its growing list of samples. */
    List<byte[]> reader(String topic, String type, boolean reliable) {
        int reader = endpoint(Xrce.READER, "data_reader", SUBSCRIBER, topic, type, reliable);
        read(reader, reliable ? Xrce.RELIABLE : Xrce.BEST_EFFORT);
        return samples(reader);
    }

    List<byte[]> samples(int reader) {
        return samples.computeIfAbsent(reader, key -> Collections.synchronizedList(new ArrayList<>()));
    }

    /** Returns once the agent has answered. */
    void syncTime() {
        play(timestamp());
    }

    /** Asks until the agent answers, and returns its time in seconds. */
    int agentSeconds() {
        return Xrce.littleEndian(ask(timestamp(), Xrce.TIMESTAMP_REPLY)).getInt();
    }

    boolean hasSession() {
        return ask(Xrce.message(0, 0, Xrce.GET_INFO, hex("000afffd 02000000")), Xrce.INFO)[5] == 1;
    }

    private byte[] ask(byte[] message, int answer) {
        int before = heard.get(answer);
        threads.await("an answer of kind " + answer, () -> {
            send(message);
            return heard.get(answer) > before;
        });
        return lastHeard.get(answer).payload();
    }

    private static byte[] timestamp() {
        long nowNs = System.nanoTime();
        return Xrce.message(0, 0, Xrce.TIMESTAMP, le(nowNs / 1_000_000_000, 4), le(nowNs % 1_000_000_000, 4));
    }

    void ping() {
        send(Xrce.message(0, 0, Xrce.GET_INFO, hex("000afffd 02000000")));
    }

    /** Sends a message as it is, and waits for the answer or acknowledgement that a device would wait for. */
    void play(byte[] message) {
        Xrce.Part first = Xrce.parts(message).get(0);
        int answer = switch (first.id()) {
            case Xrce.CREATE_CLIENT -> Xrce.STATUS_AGENT;
            case Xrce.TIMESTAMP -> Xrce.TIMESTAMP_REPLY;
            default -> -1;
        };
        int before = answer < 0 ? 0 : heard.get(answer);
        if (first.stream() == Xrce.RELIABLE) {
            sendReliably(first.sequence(), message);
            threads.await("an acknowledgement", this::isAcknowledged);
        } else {
            send(message);
        }
        AtomicLong sentNs = new AtomicLong(System.nanoTime());
        threads.await("an answer of kind " + answer, () -> {
            boolean answered = answer < 0 || heard.get(answer) > before;
            // As eProsima's client does; the gateway may have taken the request for the network's copy of the last.
            if (!answered && answer == Xrce.STATUS_AGENT && System.nanoTime() - sentNs.get() > 1_000_000_000) {
                sentNs.set(System.nanoTime());
                send(message);
            }
            return answered;
        });
    }

    private int endpoint(int kind, String tag, int parent, String topic, String type, boolean reliable) {
        Integer known = topics.get(topic + type);
        boolean fresh = known == null || created.contains(known | kind);
        int id = fresh ? ++lastId << 4 : known;
        topics.put(topic + type, id);
        created.add(id | kind);
        String named = "<topic><name>%s</name><dataType>%s</dataType></topic>"
                .formatted(RosNames.topicToDds(topic), RosNames.typeToDds(type));
        String qos =
                "<qos><reliability><kind>%s</kind></reliability><durability><kind>VOLATILE</kind></durability></qos>"
                        .formatted(reliable ? "RELIABLE" : "BEST_EFFORT");
        if (fresh) {
            create(id | Xrce.TOPIC, "<dds>" + named + "</dds>", PARTICIPANT);
        }
        create(id | kind, "<dds><%1$s>%2$s%3$s</%1$s></dds>".formatted(tag, named, qos), parent);
        return id | kind;
    }

    private void create(int object, String xml, int parent) {
        create(object, XML, Xrce.string(xml), hex("%04x", parent));
    }

    private void create(int object, int format, byte[] description, byte[] trailer) {
        int before = heard.get(Xrce.STATUS);
        request(Xrce.CREATE, hex("000a %04x %02x %02x0000", object, object & 15, format), description, trailer);
        threads.await("the status of object " + object, () -> greedy || heard.get(Xrce.STATUS) > before);
    }

    private void request(int id, byte[]... pieces) {
        synchronized (this) {
            sendReliably(nextReliable, Xrce.message(Xrce.RELIABLE, nextReliable, id, pieces));
        }
        threads.await("an acknowledgement", () -> greedy ? hasRoom() : isAcknowledged());
    }

    private synchronized boolean hasRoom() {
        return unacknowledged.size() < WINDOW;
    }

    private synchronized boolean write(int writer, boolean reliable, byte[] sample) {
        byte[] request = le(Integer.reverseBytes(writer), 4);
        if (!reliable) {
            send(Xrce.message(Xrce.BEST_EFFORT, nextBestEffort++, Xrce.WRITE_DATA, request, sample));
        } else if (hasRoom()) {
            sendReliably(nextReliable, Xrce.message(Xrce.RELIABLE, nextReliable, Xrce.WRITE_DATA, request, sample));
        } else {
            return false;
        }
        return true;
    }

    private synchronized boolean isAcknowledged() {
        return unacknowledged.isEmpty();
    }

    private synchronized void sendReliably(int number, byte[] message) {
        unacknowledged.put(number, message);
        nextReliable = Math.max(nextReliable, number + 1);
        send(message);
    }

    private synchronized void heartbeat() {
        if (!unacknowledged.isEmpty()) {
            byte[] span = Xrce.join(le(unacknowledged.firstKey(), 2), le(unacknowledged.lastKey(), 2));
            send(Xrce.message(0, 0, Xrce.HEARTBEAT, span, le(Xrce.RELIABLE, 1)));
        }
    }

    private synchronized void send(byte[] message) {
        try {
            wire.send(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void onMessage(byte[] message) {
        List<Xrce.Part> parts = Xrce.parts(message);
        if (parts.get(0).stream() != Xrce.RELIABLE) {
            parts.forEach(this::onPart);
            return;
        }
        int number = unwrap(parts.get(0).sequence(), expected);
        if (number >= expected) {
            early.put(number, parts);
        }
        for (; early.containsKey(expected); expected++) {
            early.remove(expected).forEach(this::onPart);
        }
        acknowledge(number);
    }

    private void onPart(Xrce.Part part) {
        if (part.isSample()) {
            samples(part.object()).add(part.content());
        } else if (part.id() == Xrce.DATA && services.containsKey(part.object())) {
            services.get(part.object()).accept(part.content());
        } else if (part.id() == Xrce.STATUS && greedy) {
            refusals.addAndGet(part.payload()[4] == 0 ? 0 : 1);
        } else if (part.id() == Xrce.STATUS) {
            assertEquals("the status of object " + part.object(), 0, part.payload()[4]);
        } else if (part.id() == Xrce.HEARTBEAT) {
            acknowledge(unwrap(part.u16(2), expected));
        } else if (part.id() == Xrce.ACKNACK) {
            int first = unwrap(part.u16(0), nextReliable);
            int missing = Character.reverseBytes((char) part.u16(2));
            unacknowledged.headMap(first).clear();
            unacknowledged.forEach((number, message) -> {
                if (((missing >> (number - first)) & 1) != 0) {
                    send(message);
                }
            });
        }
        lastHeard.set(part.id(), part);
        heard.incrementAndGet(part.id());
    }

    private void acknowledge(int highest) {
        int missing = 0;
        for (int i = 0; i < 16 && expected + i <= highest; i++) {
            missing |= early.containsKey(expected + i) ? 0 : 1 << i;
        }
        send(Xrce.message(0, 0, Xrce.ACKNACK, le(expected, 2), hex("%04x 80", missing)));
    }

    private static int unwrap(int sequence, int near) {
        return near + (short) (sequence - near);
    }

    @Override
    public void close() {
        unplug.run();
    }
}
