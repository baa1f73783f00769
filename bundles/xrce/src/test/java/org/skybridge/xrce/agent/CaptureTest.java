package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.Needs;
import org.skybridge.testkit.Transcript;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.wire.Xrce;

/** Plays the device's half of each capture, and compares our half with what MicroXRCEAgent did. */
@RunWith(Parameterized.class)
public class CaptureTest {
    private static final int IDENTITY_BYTES = 24;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Message(long micros, boolean fromDevice, byte[] bytes) {}

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    @Parameterized.Parameter
    public String capture;

    private final Map<String, Long> calls = new HashMap<>();
    private final FakePeer peer = new FakePeer("device");
    private final List<byte[]> ours = new ArrayList<>();
    private final Map<Integer, Sink> sinks = new HashMap<>();
    private final List<byte[]> theirs = new ArrayList<>();
    private int offered;
    private int replies;
    private AgentRig rig;

    @Parameterized.Parameters(name = "{0}")
    public static List<String> captures() throws IOException {
        try (Stream<Path> files = Files.list(Needs.capture("xrce"))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".txt"))
                    .map(name -> name.replace(".txt", ""))
                    .sorted()
                    .toList();
        }
    }

    @Test
    public void answersAndDeliversAsTheAgentDid() throws IOException {
        List<Message> messages = read();
        Path refs = Files.writeString(folder.newFile().toPath(), refs());
        rig = new AgentRig(Map.of("refs", refs.toString()), Map.of());
        FakePeer current = peer;
        long startNs = rig.link.nowNs();
        int restartAt = firstAfterRestart(messages);
        for (int i = 0; i < messages.size(); i++) {
            Message message = messages.get(i);
            rig.link.advance(Math.max(0, startNs + message.micros() * 1000 - rig.link.nowNs()));
            if (i == restartAt || Arrays.equals(message.bytes(), ScriptedDevice.PING_OUTSIDE)) {
                // A device starts over from a new port. And to it, a peer that has no session is a restarted agent.
                current = new FakePeer("device " + i);
            }
            if (message.fromDevice()) {
                fromDevice(current, withOurIdentities(message.bytes()));
            } else {
                fromAgent(message.bytes());
            }
            drain(current);
        }

        List<XrceWire.Part> expected = XrceWire.meaning(theirs);
        List<XrceWire.Part> actual = XrceWire.meaning(ours);
        assertFalse(summary(expected, Xrce.STATUS).isEmpty());
        assertEquals(summary(expected, Xrce.STATUS), summary(actual, Xrce.STATUS));
        assertEquals(summary(expected, Xrce.STATUS_AGENT), summary(actual, Xrce.STATUS_AGENT));
        assertEquals(summary(expected, Xrce.DATA), summary(actual, Xrce.DATA));
        // While it was down, the Agent answered nothing.
        assertTrue(summary(actual, Xrce.TIMESTAMP_REPLY).containsAll(summary(expected, Xrce.TIMESTAMP_REPLY)));
        assertEquals(Set.copyOf(summary(expected, Xrce.INFO)), Set.copyOf(summary(actual, Xrce.INFO)));

        List<String> written = written(messages, restartAt);
        assertEquals(written, published());
        Set<String> reasons = new TreeSet<>(rig.link.health.dropped().keySet());
        reasons.removeAll(restartAt < 0 ? Set.of() : Set.of("unknown_session", "lost_on_wire"));
        assertEquals(Set.of(), reasons);
        if (capture.equals("firmware-udp")) {
            assertEquals(listedTopics(), declaredTopics());
        }
        if (capture.equals("services-udp") || capture.equals("firmware-command-udp")) {
            assertCallsCrossed(messages);
        }
        rig.engine.close();
        assertEquals(0, rig.link.buffers.used.get());
    }

    private void fromDevice(FakePeer from, byte[] message) {
        List<XrceWire.Part> parts = XrceWire.parts(message);
        if (parts.get(0).id() == Xrce.ACKNACK) {
            // Its numbers are the Agent's, which sends more messages than we do.
            return;
        }
        int before =
                rig.link.exchange.devices.isEmpty() ? 0 : rig.last().readers.size();
        rig.link.deliver(rig.engine, from, message);
        for (XrceWire.Part part : parts) {
            if (part.id() == Xrce.READ_DATA
                    && (part.payload()[3] & 15) == Xrce.READER
                    && rig.last().readers.size() > before) {
                sinks.put(
                        ByteBuffer.wrap(part.payload()).getInt(),
                        rig.last().readers.get(before++).sink());
            }
        }
    }

    /** Offers each sample when the Agent sent it. */
    private void fromAgent(byte[] message) {
        theirs.add(message);
        int id = XrceWire.parts(message).get(0).id();
        if (id == Xrce.DATA || id == Xrce.FRAGMENT) {
            List<XrceWire.Part> data = XrceWire.meaning(theirs).stream()
                    .filter(part -> part.id() == Xrce.DATA)
                    .toList();
            for (XrceWire.Part part : data.subList(offered, data.size())) {
                offer(part);
            }
            offered = data.size();
            rig.link.endTurn();
        }
    }

    private void drain(FakePeer from) {
        for (byte[] message = from.sent.poll(); message != null; message = from.sent.poll()) {
            assertTrue(message.length <= 508);
            ours.add(message);
            XrceWire.Part first = XrceWire.parts(message).get(0);
            if (first.stream() == 0x80) {
                byte[] header = Arrays.copyOf(message, message[0] < 0 ? 4 : 8);
                Arrays.fill(header, 1, 4, (byte) 0);
                byte[] ack = ScriptedDevice.acknack(first.sequence() + 1, 0);
                rig.link.deliver(rig.engine, from, Bytes.join(header, Arrays.copyOfRange(ack, 4, ack.length)));
            }
        }
    }

    private void offer(XrceWire.Part data) {
        byte[] content = data.content();
        switch (kind(data)) {
            case Xrce.REPLIER -> {
                long call = calls.size() + 1L;
                calls.put(HexFormat.of().formatHex(content, 0, IDENTITY_BYTES), call);
                Sample request = XrceWire.sample(Arrays.copyOfRange(content, IDENTITY_BYTES, content.length));
                assertTrue(rig.last().servers.get(0).server.offer(call, request, Long.MAX_VALUE));
            }
            case Xrce.REQUESTER ->
                rig.last()
                        .clients
                        .get(0)
                        .calls
                        .get(replies++)
                        .caller()
                        .onReply(XrceWire.sample(Arrays.copyOfRange(content, 4, content.length)));
            default ->
                assertTrue(sinks.get(ByteBuffer.wrap(data.payload()).getInt())
                        .offer(XrceWire.sample(content), Long.MAX_VALUE));
        }
    }

    /** A reply echoes the Agent's identity for the call, in whose place the device would have had ours. */
    private byte[] withOurIdentities(byte[] message) {
        String hex = HexFormat.of().formatHex(message);
        for (Map.Entry<String, Long> call : calls.entrySet()) {
            hex = hex.replace(
                    call.getKey(), HexFormat.of().toHexDigits(Long.reverseBytes(call.getValue())) + "00".repeat(16));
        }
        return HexFormat.of().parseHex(hex);
    }

    private void assertCallsCrossed(List<Message> messages) {
        List<XrceWire.Part> writes =
                XrceWire.meaning(messages.stream()
                                .filter(Message::fromDevice)
                                .map(Message::bytes)
                                .toList())
                        .stream()
                        .filter(part -> part.id() == Xrce.WRITE_DATA)
                        .toList();
        List<String> answered = writes.stream()
                .filter(part -> kind(part) == Xrce.REPLIER)
                .map(part -> calls.get(part.hex().substring(8, 56)) + " "
                        + part.hex().substring(56))
                .toList();
        assertEquals(capture.equals("services-udp") ? 3 : 2, answered.size());
        assertEquals(
                answered,
                rig.last().servers.get(0).replies.stream()
                        .map(reply -> reply.call() + " "
                                + HexFormat.of().formatHex(reply.sample().toBytes()))
                        .toList());
        assertEquals(
                writes.stream()
                        .filter(part -> kind(part) == Xrce.REQUESTER)
                        .map(part -> part.hex().substring(8))
                        .toList(),
                rig.last().clients.stream()
                        .flatMap(client -> client.calls.stream())
                        .map(call -> HexFormat.of().formatHex(call.request().toBytes()))
                        .toList());
        assertEquals(
                new Service(0, "/fmu/vehicle_command", "px4_msgs/srv/VehicleCommand"),
                rig.last().servers.get(0).service);
        assertEquals(1, rig.last().servers.get(0).atOnce);
    }

    private static int kind(XrceWire.Part part) {
        return part.payload()[3] & 15;
    }

    private static List<String> summary(List<XrceWire.Part> parts, int id) {
        return parts.stream()
                .filter(part -> part.id() == id)
                .map(part -> part.stream() + " "
                        + switch (id) {
                            case Xrce.TIMESTAMP_REPLY -> part.hex().substring(32);
                            // Objects do not outlive their session here, so none is there to be matched.
                            case Xrce.STATUS -> part.hex().replaceFirst("0100$", "0000");
                            case Xrce.DATA ->
                                kind(part) == Xrce.REPLIER
                                        ? part.hex().substring(0, 8)
                                                + part.hex().substring(56)
                                        : part.hex();
                            default -> part.hex();
                        })
                .toList();
    }

    /** The ping that got the first "no session", or -1. */
    private static int firstAfterRestart(List<Message> messages) {
        for (int i = 0; i < messages.size(); i++) {
            byte[] bytes = messages.get(i).bytes();
            if (bytes[0] == (byte) 0x81 && bytes[4] == Xrce.INFO && bytes[13] == 0) {
                int ping = i;
                while (messages.get(ping).bytes()[4] != Xrce.GET_INFO) {
                    ping--;
                }
                return ping;
            }
        }
        return -1;
    }

    private static List<String> written(List<Message> messages, int restartAt) {
        List<byte[]> inSession = new ArrayList<>();
        boolean orphaned = false;
        for (int i = 0; i < messages.size(); i++) {
            Message message = messages.get(i);
            orphaned = i == restartAt || (orphaned && message.bytes()[4] != Xrce.CREATE_CLIENT);
            if (message.fromDevice() && !orphaned) {
                inSession.add(message.bytes());
            }
        }
        return XrceWire.meaning(inSession).stream()
                .filter(part -> part.id() == Xrce.WRITE_DATA && (part.payload()[3] & 15) == Xrce.WRITER)
                .map(part -> HexFormat.of().formatHex(part.content()))
                .sorted()
                .toList();
    }

    private List<String> published() {
        return rig.link.exchange.devices.stream()
                .flatMap(device -> device.writers.stream())
                .flatMap(inlet -> inlet.samples.stream())
                .map(sample -> HexFormat.of().formatHex(sample.toBytes()))
                .sorted()
                .toList();
    }

    private static Set<String> listedTopics() throws IOException {
        return Files.readAllLines(Needs.capture("xrce/firmware-topics.list")).stream()
                .map(line -> line.split("\\s+", -1))
                .map(words -> "/fmu/" + words[0] + "/" + words[1] + " " + RosNames.typeFromDds(words[2]))
                .collect(Collectors.toSet());
    }

    private Set<String> declaredTopics() {
        return Stream.concat(
                        rig.last().writers.stream().map(inlet -> inlet.topic),
                        rig.last().readers.stream().map(FakeExchange.Reader::topic))
                .map(topic -> topic.name() + " " + topic.type())
                .collect(Collectors.toSet());
    }

    private static String refs() {
        String topic = "<name>rt/fmu/%1$s/bench_00</name><dataType>bench_msgs::msg::dds_::Bench64_</dataType>";
        String both = "<topic profile_name='topic_%1$s_0'>" + topic + "</topic><%2$s profile_name='%2$s_0'><topic>"
                + topic + "</topic></%2$s>";
        return "<profiles>" + both.formatted("in", "data_reader") + both.formatted("out", "data_writer")
                + "</profiles>";
    }

    private List<Message> read() {
        List<Message> messages = new ArrayList<>();
        Map<Boolean, ByteArrayOutputStream> pending =
                Map.of(true, new ByteArrayOutputStream(), false, new ByteArrayOutputStream());
        for (Transcript.Line line : Transcript.read("xrce/" + capture + ".txt")) {
            if (capture.endsWith("udp")) {
                messages.add(new Message(line.micros(), line.fromDevice(), line.bytes()));
                continue;
            }
            ByteArrayOutputStream frame = pending.get(line.fromDevice());
            for (byte next : line.bytes()) {
                frame.write(next);
                byte[] message = unframe(frame.toByteArray());
                if (message.length > 0) {
                    messages.add(new Message(line.micros(), line.fromDevice(), message));
                    frame.reset();
                }
            }
        }
        return messages;
    }

    /** Empty until the frame is whole. */
    private byte[] unframe(byte[] frame) {
        boolean serial = capture.endsWith("serial");
        String text = new String(frame, StandardCharsets.ISO_8859_1);
        if (serial && text.endsWith("}")) {
            return new byte[0];
        }
        byte[] plain =
                (serial ? text.replace("}^", "~").replace("}]", "}") : text).getBytes(StandardCharsets.ISO_8859_1);
        int start = serial ? 5 : 2;
        if (plain.length < start) {
            return new byte[0];
        }
        int end = start + ByteBuffer.wrap(plain).order(ByteOrder.LITTLE_ENDIAN).getChar(start - 2);
        return plain.length == end + (serial ? 2 : 0) ? Arrays.copyOfRange(plain, start, end) : new byte[0];
    }
}
