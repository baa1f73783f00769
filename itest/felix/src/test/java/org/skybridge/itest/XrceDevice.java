package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.Bytes.le;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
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
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.Pty;
import org.skybridge.testkit.XrceWire;

/** A device on a real wire: its session, objects and samples. It never starts over by itself. */
public final class XrceDevice implements AutoCloseable {
    static final int REF = 1;
    static final int XML = 2;

    private static final int BIN = 3;
    private static final int PARTICIPANT = 0x11;
    private static final int PUBLISHER = 0x13;
    private static final int SUBSCRIBER = 0x14;
    private static final int IDENTITY_BYTES = 24;

    private final Background threads;
    private final XrceStreams streams;
    private final Runnable unplug;
    private final AtomicIntegerArray heard = new AtomicIntegerArray(16);
    private final AtomicReferenceArray<XrceWire.Part> lastHeard = new AtomicReferenceArray<>(16);
    private final Map<Integer, Consumer<byte[]>> handlers = new ConcurrentHashMap<>();
    private final Map<Integer, List<byte[]>> samples = new ConcurrentHashMap<>();

    private final Map<String, Integer> topics = new HashMap<>();
    private final Set<Integer> created = new HashSet<>();
    private final AtomicInteger refusals = new AtomicInteger();
    private volatile boolean greedy;

    private int lastId = 1;
    private int lastCall;

    private XrceDevice(Background threads, XrceStreams.Wire wire, Runnable unplug) {
        this.threads = threads;
        this.unplug = unplug;
        streams = new XrceStreams(wire, this::onPart);
        threads.every("device heartbeat", 50, streams::heartbeat);
    }

    public static XrceDevice onUdp(Background threads, int port) throws IOException {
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
                device.streams.onMessage(Arrays.copyOf(packet.getData(), packet.getLength()));
            }
        });
        return device;
    }

    /** The socket stays the caller's. */
    static XrceDevice onTcp(Background threads, Socket socket) {
        XrceDevice device = new XrceDevice(
                threads,
                message -> socket.getOutputStream().write(Bytes.join(le(message.length, 2), message)),
                () -> {});
        threads.start("device", () -> {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            while (!socket.isClosed()) {
                device.streams.onMessage(in.readNBytes(Character.reverseBytes(in.readChar())));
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
        threads.start("device", () -> new SerialFrames(in).forEach(device.streams::onMessage));
        return device;
    }

    public XrceDevice connect(int key) {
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
        byte[] text = XrceWire.string(description);
        create(object, format, text, Bytes.join(new byte[text.length % 2], le(domain, 2)));
    }

    /** Pings until the agent has the port open, and answers. */
    public XrceDevice awaitAgent() {
        threads.await("the agent", () -> {
            ping();
            return heard.get(XrceWire.INFO) > 0;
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
        play(XrceWire.hello(key));
        return lastHeard.get(XrceWire.STATUS_AGENT).payload()[0] & 0xFF;
    }

    /** Declares a replier. An answer of null is none. */
    void serve(Service service, UnaryOperator<byte[]> answer) {
        int replier = service(XrceWire.REPLIER, service);
        handlers.put(replier, call -> {
            byte[] reply = answer.apply(Arrays.copyOfRange(call, IDENTITY_BYTES, call.length));
            if (reply != null) {
                streams.sendReliably(
                        XrceWire.WRITE_DATA, hex("000a %04x", replier), Arrays.copyOf(call, IDENTITY_BYTES), reply);
            }
        });
        read(replier, XrceWire.RELIABLE);
    }

    /** Declares a requester. The result makes a call. */
    Function<byte[], CompletableFuture<byte[]>> client(Service service) {
        int requester = service(XrceWire.REQUESTER, service);
        Map<Character, CompletableFuture<byte[]>> calls = new ConcurrentHashMap<>();
        handlers.put(
                requester,
                reply -> calls.remove(ByteBuffer.wrap(reply).getChar())
                        .complete(Arrays.copyOfRange(reply, 4, reply.length)));
        read(requester, XrceWire.RELIABLE);
        return request -> {
            CompletableFuture<byte[]> reply = new CompletableFuture<>();
            calls.put((char) ++lastCall, reply);
            streams.sendReliably(XrceWire.WRITE_DATA, hex("%04x %04x", lastCall, requester), request);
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
            body = withString(Bytes.join(body, le(1, 1)), topic);
        }
        int object = (++lastId << 4) | kind;
        create(object, BIN, Bytes.join(le(body.length, 4), body), hex("%04x", PARTICIPANT));
        return object;
    }

    private static byte[] withString(byte[] body, String text) {
        return Bytes.join(body, new byte[-body.length & 3], XrceWire.string(text));
    }

    private void read(int object, int stream) {
        request(XrceWire.READ_DATA, hex("000a %04x %02x 000001 ffff 0000 0000 0000", object, stream));
    }

    /** Declares a writer. The result offers it a sample, which a full reliable stream refuses. */
    Predicate<byte[]> writer(String topic, String type, boolean reliable) {
        return writer(topic, type, reliable, false);
    }

    Predicate<byte[]> writer(String topic, String type, boolean reliable, boolean durable) {
        int writer = endpoint(XrceWire.WRITER, "data_writer", PUBLISHER, topic, type, qos(reliable, durable), "");
        return sample -> streams.write(writer, reliable, sample);
    }

    /** Declares a reader, and returns its growing list of samples. */
    List<byte[]> reader(String topic, String type, boolean reliable) {
        int reader = endpoint(XrceWire.READER, "data_reader", SUBSCRIBER, topic, type, qos(reliable, false), "");
        read(reader, reliable ? XrceWire.RELIABLE : XrceWire.BEST_EFFORT);
        return samples(reader);
    }

    /** Declares a reader. The handler gets each sample when the device can act on it, on the device's thread. */
    public void reader(String topic, String type, DdsPeer.Policy policy, Consumer<byte[]> handler) {
        String history = policy.depth() == 0
                ? "<historyQos><kind>KEEP_ALL</kind></historyQos>"
                : "<historyQos><kind>KEEP_LAST</kind><depth>" + policy.depth() + "</depth></historyQos>";
        int reader = endpoint(
                XrceWire.READER,
                "data_reader",
                SUBSCRIBER,
                topic,
                type,
                qos(policy.reliable(), policy.durable()),
                history);
        handlers.put(reader, handler);
        read(reader, policy.reliable() ? XrceWire.RELIABLE : XrceWire.BEST_EFFORT);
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
        return Bytes.littleEndian(ask(timestamp(), XrceWire.TIMESTAMP_REPLY)).getInt();
    }

    boolean hasSession() {
        return ask(XrceWire.message(0, 0, XrceWire.GET_INFO, hex("000afffd 02000000")), XrceWire.INFO)[5] == 1;
    }

    private byte[] ask(byte[] message, int answer) {
        int before = heard.get(answer);
        threads.await("an answer of kind " + answer, () -> {
            streams.send(message);
            return heard.get(answer) > before;
        });
        return lastHeard.get(answer).payload();
    }

    private static byte[] timestamp() {
        long nowNs = System.nanoTime();
        return XrceWire.message(0, 0, XrceWire.TIMESTAMP, le(nowNs / 1_000_000_000, 4), le(nowNs % 1_000_000_000, 4));
    }

    void ping() {
        streams.send(XrceWire.message(0, 0, XrceWire.GET_INFO, hex("000afffd 02000000")));
    }

    /** Sends a message as it is, and waits for the answer or acknowledgement that a device would wait for. */
    void play(byte[] message) {
        XrceWire.Part first = XrceWire.parts(message).get(0);
        int answer = switch (first.id()) {
            case XrceWire.CREATE_CLIENT -> XrceWire.STATUS_AGENT;
            case XrceWire.TIMESTAMP -> XrceWire.TIMESTAMP_REPLY;
            default -> -1;
        };
        int before = answer < 0 ? 0 : heard.get(answer);
        if (first.stream() == XrceWire.RELIABLE) {
            streams.sendNumbered(first.sequence(), message);
            threads.await("an acknowledgement", streams::isAcknowledged);
        } else {
            streams.send(message);
        }
        AtomicLong sentNs = new AtomicLong(System.nanoTime());
        threads.await("an answer of kind " + answer, () -> {
            boolean answered = answer < 0 || heard.get(answer) > before;
            // As eProsima's client does; the gateway may have taken the request for the network's copy of the last.
            if (!answered && answer == XrceWire.STATUS_AGENT && System.nanoTime() - sentNs.get() > 1_000_000_000) {
                sentNs.set(System.nanoTime());
                streams.send(message);
            }
            return answered;
        });
    }

    private static String qos(boolean reliable, boolean durable) {
        return "<qos><reliability><kind>%s</kind></reliability><durability><kind>%s</kind></durability></qos>"
                .formatted(reliable ? "RELIABLE" : "BEST_EFFORT", durable ? "TRANSIENT_LOCAL" : "VOLATILE");
    }

    private int endpoint(int kind, String tag, int parent, String topic, String type, String qos, String history) {
        Integer known = topics.get(topic + type);
        boolean fresh = known == null || created.contains(known | kind);
        int id = fresh ? ++lastId << 4 : known;
        topics.put(topic + type, id);
        created.add(id | kind);
        String named = "<topic><name>%s</name><dataType>%s</dataType>%s</topic>"
                .formatted(RosNames.topicToDds(topic), RosNames.typeToDds(type), history);
        if (fresh) {
            create(id | XrceWire.TOPIC, "<dds>" + named + "</dds>", PARTICIPANT);
        }
        create(id | kind, "<dds><%1$s>%2$s%3$s</%1$s></dds>".formatted(tag, named, qos), parent);
        return id | kind;
    }

    private void create(int object, String xml, int parent) {
        create(object, XML, XrceWire.string(xml), hex("%04x", parent));
    }

    private void create(int object, int format, byte[] description, byte[] trailer) {
        int before = heard.get(XrceWire.STATUS);
        request(XrceWire.CREATE, hex("000a %04x %02x %02x0000", object, object & 15, format), description, trailer);
        threads.await("the status of object " + object, () -> greedy || heard.get(XrceWire.STATUS) > before);
    }

    private void request(int id, byte[]... pieces) {
        streams.sendReliably(id, pieces);
        threads.await("an acknowledgement", () -> greedy ? streams.hasRoom() : streams.isAcknowledged());
    }

    private void onPart(XrceWire.Part part) {
        if (part.id() == XrceWire.DATA && handlers.containsKey(part.object())) {
            handlers.get(part.object()).accept(part.content());
        } else if (part.isSample()) {
            samples(part.object()).add(part.content());
        } else if (part.id() == XrceWire.STATUS && greedy) {
            refusals.addAndGet(part.payload()[4] == 0 ? 0 : 1);
        } else if (part.id() == XrceWire.STATUS) {
            assertEquals("the status of object " + part.object(), 0, part.payload()[4]);
        }
        lastHeard.set(part.id(), part);
        heard.incrementAndGet(part.id());
    }

    @Override
    public void close() {
        unplug.run();
    }
}
