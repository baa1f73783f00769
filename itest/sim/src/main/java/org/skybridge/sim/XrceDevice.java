package org.skybridge.sim;

import static org.skybridge.sim.XrceStreams.buffer;
import static org.skybridge.sim.XrceStreams.submessage;
import static org.skybridge.sim.machine.World.SECOND;
import static org.skybridge.testkit.XrceWire.BEST_EFFORT;
import static org.skybridge.testkit.XrceWire.CREATE;
import static org.skybridge.testkit.XrceWire.CREATE_CLIENT;
import static org.skybridge.testkit.XrceWire.DATA;
import static org.skybridge.testkit.XrceWire.DELETE;
import static org.skybridge.testkit.XrceWire.GET_INFO;
import static org.skybridge.testkit.XrceWire.INFO;
import static org.skybridge.testkit.XrceWire.READ_DATA;
import static org.skybridge.testkit.XrceWire.RELIABLE;
import static org.skybridge.testkit.XrceWire.STATUS;
import static org.skybridge.testkit.XrceWire.STATUS_AGENT;
import static org.skybridge.testkit.XrceWire.TIMESTAMP;
import static org.skybridge.testkit.XrceWire.WRITE_DATA;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.frame.XrceSerialFraming;
import org.skybridge.sim.machine.Wiring;

/** A flight controller, after PX4: it creates its objects, pings and syncs its time, and starts over when that fails. */
class XrceDevice extends Firmware {
    private static final int REPLACE = 4;
    private static final int PARTICIPANT = 0x11;
    private static final int PUBLISHER = 0x13;
    private static final int SUBSCRIBER = 0x14;
    private static final int SHORTEST_BYTES = 9;
    private static final int TICKS_PER_PING = 3;
    private static final long PATIENCE_NS = 3 * SECOND;

    private enum State {
        GREETING,
        CREATING,
        RUNNING
    }

    private final int key;
    private final int session;
    private final String namespace;
    private final List<String> readers = new ArrayList<>();
    private List<Flow> writers;
    private XrceStreams streams;
    private State state = State.GREETING;
    private int awaited;
    private int ticks;
    private long answeredNs;
    private long bootNs;

    /** {@code namespace} is what its link puts before its names. */
    XrceDevice(Scene scene, String name, String link, LinkUri address, int key, String namespace) {
        super(scene, name, link, new XrceSerialFraming(), address);
        this.key = key;
        this.namespace = namespace;
        session = world.chance(0.25) ? 0x01 : 0x81;
    }

    @Override
    boolean repairs() {
        return true;
    }

    @Override
    void boot() {
        bootNs = world.nowNs() - 2 * SECOND;
        super.boot();
    }

    @Override
    void begin() {
        state = State.GREETING;
        ticks = 0;
        answeredNs = world.nowNs();
        streams = new XrceStreams(session, key, scene.firstSequence, frame -> plug.send(frame), this::onSubmessage);
        tick();
    }

    @Override
    void tick() {
        streams.tick();
        if (!watchesAgent()) {
            return;
        }
        if (world.nowNs() - answeredNs > (state == State.GREETING ? SECOND : PATIENCE_NS)) {
            startOver("the agent does not answer");
        } else if (ticks++ % TICKS_PER_PING != 0) {
            return;
        } else if (state == State.GREETING) {
            ByteBuffer hello = buffer(48)
                    .put(HexFormat.of().parseHex("585243450100010f"))
                    .putInt(Integer.reverseBytes(key))
                    .put((byte) session)
                    .put((byte) 1)
                    .putShort((short) 0)
                    .putInt(1);
            streams.sendOutsideSession(submessage(
                    CREATE_CLIENT, 0, text(text(hello, "uxr_sm"), "1").putShort((short) XrceStreams.MTU)));
        } else if (state == State.RUNNING) {
            long uptimeNs = world.nowNs() - bootNs;
            streams.send(
                    XrceStreams.NONE, submessage(GET_INFO, 0, request(0xFFFD, 4).putInt(2)));
            streams.send(
                    XrceStreams.NONE,
                    submessage(
                            TIMESTAMP,
                            0,
                            buffer(8).putInt((int) (uptimeNs / SECOND)).putInt((int) (uptimeNs % SECOND))));
        }
    }

    /** Whether it pings, and starts over when the agent does not answer. */
    boolean watchesAgent() {
        return true;
    }

    @Override
    void sayGoodbye() {
        streams.send(XrceStreams.NONE, submessage(DELETE, 0, request(0xFFFE, 0)));
    }

    @Override
    boolean isRunning() {
        return state == State.RUNNING;
    }

    @Override
    boolean send(Flow flow, byte[] body) {
        if (flow.reliable && !streams.hasRoom()) {
            return false;
        }
        streams.send(
                streamOf(flow),
                submessage(
                        WRITE_DATA,
                        0,
                        request(object(writers.indexOf(flow), 5), body.length).put(body)));
        return true;
    }

    @Override
    public void onFrame(ByteBuffer frame) {
        if (frame.remaining() < SHORTEST_BYTES) {
            // Zeros pass the serial CRC, so damage can leave a runt.
            return;
        }
        // Until it is welcomed, what comes is for an earlier session.
        if (state != State.GREETING
                || (frame.get(1) == XrceStreams.NONE && frame.get(frame.get(0) < 0 ? 4 : 8) == STATUS_AGENT)) {
            streams.receive(frame);
        }
    }

    private void onSubmessage(int id, ByteBuffer in) {
        if (id == STATUS_AGENT && state == State.GREETING && in.get(0) == 0) {
            declare();
        } else if (id == STATUS && in.get(4) != 0) {
            startOver("a request has the status " + Byte.toUnsignedInt(in.get(4)));
        } else if (id == STATUS && state == State.CREATING) {
            answeredNs = world.nowNs();
            state = --awaited == 0 ? State.RUNNING : State.CREATING;
        } else if (id == INFO && in.get(5) == 0) {
            startOver("the agent has no session for it");
        } else if (id == INFO && state == State.RUNNING) {
            answeredNs = world.nowNs();
        } else if (id == DATA && in.getInt(0) != 0) {
            int reader = (Character.reverseBytes(in.getChar(2)) >> 4) - 1;
            scene.ledger.onDelivered(this, readers.get(reader), Wiring.copy(in.position(4)));
        }
    }

    private void declare() {
        state = State.CREATING;
        answeredNs = subscribedNs = world.nowNs();
        awaited = 0;
        writers = written();
        readers.clear();
        create(PARTICIPANT, buffer(2).putShort((short) 0), 0);
        create(PUBLISHER, buffer(2).putShort((short) 0), PARTICIPANT);
        create(SUBSCRIBER, buffer(2).putShort((short) 0), PARTICIPANT);
        List<Flow> wanted = new ArrayList<>(read());
        // It also reads a topic of its own, which must never come back, as it has asked with uxr_sm.
        writers.stream().limit(1).forEach(wanted::add);
        List<Flow> topics =
                Stream.concat(writers.stream(), wanted.stream()).distinct().toList();
        for (Flow flow : topics) {
            ByteBuffer names = text(buffer(128), "rt" + flow.topic.substring(namespace.length()))
                    .put((byte) 0)
                    .put((byte) 1);
            create(object(topics.indexOf(flow), 2), text(names, "sim::msg::dds_::Blob_"), PARTICIPANT);
        }
        for (Flow flow : writers) {
            create(object(writers.indexOf(flow), 5), endpoint(object(topics.indexOf(flow), 2), flow), PUBLISHER);
        }
        for (Flow flow : wanted) {
            int reader = object(readers.size(), 6);
            readers.add(flow.topic);
            create(reader, endpoint(object(topics.indexOf(flow), 2), flow), SUBSCRIBER);
            ByteBuffer unlimited = request(reader, 12)
                    .put((byte) streamOf(flow))
                    .put(HexFormat.of().parseHex("000001ffff000000000000"));
            streams.send(RELIABLE, submessage(READ_DATA, 0, unlimited));
        }
    }

    private void create(int object, ByteBuffer body, int parent) {
        ByteBuffer out = request(object, 10 + body.position())
                .put((byte) (object & 0xF))
                .put((byte) 3)
                .putShort((short) 0);
        out.putInt(body.position()).put(body.flip()).putShort(Short.reverseBytes((short) parent));
        streams.send(RELIABLE, submessage(CREATE, REPLACE, out));
        awaited++;
    }

    /** Volatile, and keeping all or the last ten. */
    private static ByteBuffer endpoint(int topic, Flow flow) {
        return buffer(10)
                .putShort(Short.reverseBytes((short) topic))
                .putShort((short) 1)
                .putShort((short) ((flow.reliable ? 1 : 0) | (flow.keepsAll ? 0 : 2)))
                .putShort((short) 1)
                .putShort((short) 10);
    }

    private static ByteBuffer text(ByteBuffer out, String text) {
        return out.position((out.position() + 3) & ~3)
                .putInt(text.length() + 1)
                .put(text.getBytes(StandardCharsets.US_ASCII))
                .put((byte) 0);
    }

    private static ByteBuffer request(int object, int moreBytes) {
        return buffer(4 + moreBytes).putInt(Integer.reverseBytes(10 << 16 | object));
    }

    private static int object(int index, int kind) {
        return (index + 1) << 4 | kind;
    }

    private static int streamOf(Flow flow) {
        return flow.reliable ? RELIABLE : BEST_EFFORT;
    }
}
