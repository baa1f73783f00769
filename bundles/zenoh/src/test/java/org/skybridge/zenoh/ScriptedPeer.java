package org.skybridge.zenoh;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.skybridge.api.link.Engine;
import org.skybridge.api.wire.Medium;
import org.skybridge.testkit.FakeLink;
import org.skybridge.testkit.FakePeer;
import org.skybridge.zenoh.codec.LinkState;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.WireWriter;

/**
 * A scripted far end. It writes messages from literal bytes, and turns what it is sent into lines of text. It is as
 * strict as zenoh-pico: one Frame a batch, no gap, no oversize batch and no unknown key.
 */
public final class ScriptedPeer {
    public static final int SUBSCRIBER = 2;
    public static final int QUERYABLE = 4;
    public static final int TOKEN = 6;
    static final int BATCH_BYTES = 2048;

    private static final List<String> DECLARATIONS =
            List.of("", "", "sub", "unsub", "queryable", "unqueryable", "token", "untoken");

    /** A Put or a Query as it arrived. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared as a whole.
    public record Put(String key, byte[] value, byte[] attachment, long timestamp, boolean reliable) {}

    public final FakePeer peer;
    public final List<Put> puts = new ArrayList<>();

    /** The ids of the probes that have come. They are not among the lines. */
    public final List<Long> probes = new ArrayList<>();

    /** The QoS extension of each sample, query, reply and end of a query that has come, or -1. */
    public final List<Long> qos = new ArrayList<>();

    public List<LinkState> gossip = List.of();
    public long leaseSeconds;
    public long lastInterestId;
    public long lastRequestId;
    public Put lastQuery;

    private final FakeLink link;
    private final Engine engine;
    private final Map<Long, String> keys = new HashMap<>();
    private final Map<Long, String> declared = new HashMap<>();
    private final Map<Boolean, Long> expected = new HashMap<>();
    private final ByteArrayOutputStream fragments = new ByteArrayOutputStream();
    private final List<String> lines = new ArrayList<>();
    private int sequence;
    private boolean isPico;

    ScriptedPeer(FakeLink link, Engine engine, String address) {
        this.link = link;
        this.engine = engine;
        peer = new FakePeer(address);
        peer.medium = Medium.STREAM;
    }

    /** As zenoh-pico opens, with a one-byte identity. */
    public ScriptedPeer openAsPico(int zid) {
        isPico = true;
        return open("c10902%02x0a00082701".formatted(zid));
    }

    /** As an rmw_zenoh node opens: a peer that offers QoS and shared memory, with a lease of 60 s. */
    public ScriptedPeer openAsRust(int zid) {
        return open("c10901%02x0a000881c201002701".formatted(zid));
    }

    /** As zenohd opens towards another router. */
    public ScriptedPeer openAsRouter(int zid) {
        raw("c10900%02x0a000881c201002701".formatted(zid)).raw("420a000100");
        return this;
    }

    /** Says in gossip, as the Rust core does on each new connection, where it listens and whom it is connected to. */
    public ScriptedPeer gossip(int zid, String locator, int... linked) {
        WireWriter states = new WireWriter(new byte[512]).varint(linked.length + 1L);
        for (int i = 0; i < linked.length; i++) {
            states.u8(0x03).varint(i + 1L).u8(0).u8(1).u8(linked[i]).u8(2).u8(0);
        }
        states.u8(0x07)
                .u8(0)
                .varint(sequence)
                .u8(1)
                .u8(zid)
                .u8(2)
                .u8(1)
                .sized(utf8(locator))
                .varint(linked.length);
        for (int i = 0; i < linked.length; i++) {
            states.varint(i + 1L);
        }
        return send(out -> out.u8(0xdf).u8(1).u8(0x21).u8(8).sized(states.toBytes()));
    }

    /** A Put of any size with a QoS extension, in fragments where it needs them. */
    public ScriptedPeer put(String key, int qos, byte[] value) {
        byte[] whole = key(new WireWriter(new byte[value.length + 512]).u8(0xbd), key)
                .u8(0x21)
                .u8(qos)
                .u8(1)
                .sized(value)
                .toBytes();
        int piece = 60_000;
        if (whole.length < piece) {
            return send(out -> out.raw(whole));
        }
        for (int at = 0; at < whole.length; at += piece) {
            int flags = (at + piece < whole.length ? 0x40 : 0) | (at == 0 ? 0x80 : 0);
            WireWriter out =
                    new WireWriter(new byte[piece + 16]).u8(0x26 | flags).varint(sequence++);
            (at == 0 ? out.u8(2) : out).raw(whole, at, Math.min(piece, whole.length - at));
            link.deliver(engine, peer, out.toBytes());
        }
        return this;
    }

    private ScriptedPeer open(String initSyn) {
        raw(initSyn).raw(isPico ? "420a000100" : "423c000100");
        assertEquals(List.of("init", "open"), take().subList(0, 2));
        return this;
    }

    public ScriptedPeer raw(String hex) {
        link.deliver(engine, peer, HexFormat.of().parseHex(hex));
        return this;
    }

    /** A batch with the next reliable Frame. */
    public byte[] frame(Consumer<WireWriter> messages) {
        WireWriter out = new WireWriter(new byte[65535]).u8(0x25).varint(sequence++);
        messages.accept(out);
        return out.toBytes();
    }

    public ScriptedPeer send(Consumer<WireWriter> messages) {
        link.deliver(engine, peer, frame(messages));
        return this;
    }

    public static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    public static WireWriter key(WireWriter out, String key) {
        return out.u8(0).sized(utf8(key));
    }

    public ScriptedPeer declare(int kind, int id, String key) {
        return send(out -> key(out.u8(0x1e).u8(0x20 | kind).varint(id), key));
    }

    public ScriptedPeer declareComplete(int id, String key) {
        return send(out -> key(out.u8(0x1e).u8(0xa4).varint(id), key).u8(0x21).u8(1));
    }

    public ScriptedPeer undeclare(int kind, int id) {
        return send(out -> out.u8(0x1e).u8(kind + 1).varint(id));
    }

    public ScriptedPeer subscribe(String key) {
        return declare(SUBSCRIBER, 1000 + sequence, key);
    }

    public ScriptedPeer interest(int header, int id, int options, String key) {
        return send(out -> key(out.u8(header).varint(id).u8(options), key));
    }

    /** What a zenoh-pico client sends for a publisher. */
    public ScriptedPeer publisher(int id, String key) {
        return interest(0x79, id, 0xf3, key);
    }

    public ScriptedPeer put(String key, String text) {
        return put(key, utf8(text));
    }

    public ScriptedPeer put(String key, byte[] value) {
        return send(out -> key(out.u8(0x3d), key).u8(1).sized(value));
    }

    public ScriptedPeer query(int id, String key, int target, String parameters) {
        return send(out ->
                key(out.u8(0xbc).varint(id), key).u8(0x34).u8(target).u8(0x43).sized(utf8(parameters)));
    }

    public ScriptedPeer reply(long id, String key, String text) {
        return send(out -> key(out.u8(0x3b).varint(id), key).u8(4).u8(1).sized(utf8(text)));
    }

    public ScriptedPeer finish(long id) {
        return send(out -> out.u8(0x1a).varint(id));
    }

    /** What has come since the last call, but for signs of life and key numbers. */
    public List<String> take() {
        link.endTurn();
        try {
            for (byte[] batch = peer.sent.poll(); batch != null; batch = peer.sent.poll()) {
                assertTrue("a batch of " + batch.length, batch.length <= BATCH_BYTES - 2);
                transport(reader(batch));
            }
        } catch (MalformedException e) {
            throw new AssertionError(e);
        }
        List<String> taken = List.copyOf(lines);
        lines.clear();
        return taken;
    }

    public void answerProbes() {
        take();
        List<Long> ids = List.copyOf(probes);
        probes.clear();
        ids.forEach(this::finish);
    }

    public void expect(String... expectedLines) {
        assertEquals(List.of(expectedLines), take());
    }

    public List<Put> takePuts() {
        take();
        List<Put> taken = List.copyOf(puts);
        puts.clear();
        return taken;
    }

    private static WireReader reader(byte[] bytes) {
        return new WireReader().wrap(ByteBuffer.wrap(bytes), 0, bytes.length);
    }

    private void transport(WireReader in) throws MalformedException {
        int header = in.u8();
        boolean reliable = (header & 0x20) != 0;
        switch (header & 0x1f) {
            case 1 -> lines.add("init");
            case 2 -> {
                leaseSeconds = in.varint();
                long first = in.varint();
                expected.putAll(Map.of(true, first, false, first));
                keys.clear();
                declared.clear();
                lines.add("open");
            }
            case 3 -> lines.add("close " + in.u8());
            case 4 -> assertEquals(0, in.remaining());
            default -> {
                long number = in.varint();
                assertEquals((long) expected.put(reliable, (number + 1) & 0xfffffff), number);
                boolean abandoned = in.extensionOr(header, 3, -1) == 0;
                if ((header & 0x1f) == 5) {
                    assertEquals(0, fragments.size());
                    messages(in, reliable);
                    return;
                }
                int length = in.remaining();
                in.skip(length);
                fragments.writeBytes(in.passed(length));
                if ((header & 0x40) == 0) {
                    byte[] whole = abandoned ? new byte[0] : fragments.toByteArray();
                    fragments.reset();
                    messages(reader(whole), reliable);
                }
            }
        }
    }

    private void messages(WireReader in, boolean reliable) throws MalformedException {
        Payload payload = new Payload();
        while (in.remaining() > 0) {
            int header = in.u8();
            long id = (header & 0x1f) <= 0x1c || header == 0x3e ? in.varint() : -1;
            switch (header & 0x1f) {
                case 0x1d, 0x1b -> {
                    String key = readKey(header, in);
                    qos.add(in.extensionOr(header, 0x21, -1));
                    if (id < 0) {
                        payload.readPush(in);
                    } else {
                        payload.readResponse(in);
                    }
                    lines.add((id < 0 ? "" : "reply " + id + " ") + key + " " + sample(key, payload, reliable));
                }
                case 0x1c -> {
                    String key = readKey(header, in);
                    long requestQos = -1;
                    for (boolean more = (header & 0x80) != 0; more; ) {
                        more = in.nextExtension();
                        requestQos = in.extension() == 0x21 ? in.extensionValue() : requestQos;
                    }
                    payload.readQuery(in);
                    if (key.equals("@probe")) {
                        probes.add(id);
                        continue;
                    }
                    qos.add(requestQos);
                    lastRequestId = id;
                    lines.add("query " + key + "?"
                            + new String(
                                    slice(payload, payload.parametersAt, payload.parametersLength),
                                    StandardCharsets.UTF_8));
                    lastQuery = contents(key, payload, reliable);
                }
                case 0x1a -> {
                    qos.add(in.extensionOr(header, 0x21, -1));
                    lines.add("end " + id);
                }
                case 0x19 -> {
                    int options = header == 0x19 ? 0 : in.u8();
                    lastInterestId = id;
                    lines.add(
                            options == 0
                                    ? "uninterest"
                                    : "interest " + ((options & 0x10) == 0 ? "all" : readKey(options, in)));
                }
                case 0x1e -> declaration(id < 0 ? "" : " for " + id, in);
                case 0x1f -> {
                    gossip = LinkState.readAll(reader(in.passed(in.skipOam(header))));
                    lines.add("gossip");
                }
                default -> throw new AssertionError("a Frame is not the last in its batch");
            }
        }
    }

    private String sample(String key, Payload put, boolean reliable) {
        if (!put.isPut) {
            return "no value";
        }
        Put contents = contents(key, put, reliable);
        puts.add(contents);
        return new String(contents.value(), StandardCharsets.ISO_8859_1);
    }

    private static Put contents(String key, Payload put, boolean reliable) {
        byte[] value = slice(put, put.valueAt, put.valueLength);
        return new Put(key, value, slice(put, put.attachmentAt, put.attachmentLength), put.timestamp, reliable);
    }

    private static byte[] slice(Payload payload, int at, int length) {
        return length == 0 ? new byte[0] : Arrays.copyOfRange(payload.bytes, at, at + length);
    }

    private void declaration(String answer, WireReader in) throws MalformedException {
        int header = in.u8();
        int what = header & 0x1f;
        if (what == 0x1a) {
            lines.add("final" + answer);
            return;
        }
        long id = in.varint();
        if (what == 0) {
            keys.put(id, readKey(header, in));
        } else if (what % 2 == 0) {
            String key = readKey(header, in);
            String earlier = declared.put(id, key);
            assertTrue("id " + id + " stands for " + earlier, !isPico || earlier == null || earlier.equals(key));
            boolean complete = in.extensionOr(header, 0x21, 0) == 1;
            lines.add(DECLARATIONS.get(what) + " " + declared.get(id) + (complete ? " complete" : "") + answer);
        } else {
            int length = (int) in.extensionOr(header, 0x5f, 0);
            lines.add(DECLARATIONS.get(what) + " "
                    + (length > 0 ? in.passedText(length - 2) : Objects.requireNonNull(declared.remove(id))));
        }
    }

    private String readKey(int flags, WireReader in) throws MalformedException {
        long scope = in.varint();
        assertTrue(scope == 0 || ((flags & 0x40) != 0 && keys.containsKey(scope)));
        return keys.getOrDefault(scope, "") + ((flags & 0x20) != 0 ? in.passedText(in.skipSized()) : "");
    }
}
