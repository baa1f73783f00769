package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.frame.ZenohSerialFraming;
import org.skybridge.sim.machine.Wiring;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.Open;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.codec.Zid;

/**
 * A microcontroller, after zenoh-pico. Zenoh sends nothing twice, so this one repeats its declarations, which a line
 * may have lost.
 */
final class PicoDevice extends Firmware {
    private static final long LEASE_MS = 4000;
    private static final int TICKS_PER_REPEAT = 5;
    private static final int BATCH_BYTES = 320;
    private static final int CDR_HEADER_BYTES = 4;
    private static final String KEY_END = "/sim::msg::dds_::Blob_/TypeHashNotSupported";

    private final Map<Long, String> aliases = new HashMap<>();
    private final Payload payload = new Payload();
    private final Channel reliable = new Channel();
    private final Channel bestEffort = new Channel();
    private Init offer;
    private boolean running;
    private boolean acknowledged;
    private long heardNs;
    private int ticks;

    private static final class Channel {
        int next;
        int expected;

        /** Null unless a message has come whole so far. */
        ByteArrayOutputStream fragments;
    }

    PicoDevice(Scene scene, LinkUri address) {
        super(scene, "pico", "mcus", new ZenohSerialFraming(), address);
    }

    @Override
    boolean repairs() {
        return false;
    }

    @Override
    void begin() {
        running = false;
        acknowledged = false;
        heardNs = world.nowNs();
        aliases.clear();
        // Numbers of seven bits wrap all the time, but cannot tell a late datagram from a new one.
        int resolution = plug.medium() == Medium.DATAGRAM || world.chance(0.5) ? 0x0a : 0x08;
        offer = new Init(
                Zenoh.VERSION,
                Init.Mode.CLIENT,
                new Zid(Long.toHexString(world.random.nextLong() | 1)),
                resolution,
                BATCH_BYTES,
                true,
                false);
        reliable.next = bestEffort.next = scene.wraps ? -(int) world.between(1, 40) : world.random.nextInt();
        plug.send(offer.write(writer(), null).toBytes());
    }

    @Override
    void tick() {
        if (world.nowNs() - heardNs > (running ? LEASE_MS * MS : SECOND)) {
            startOver("the router does not answer");
        } else if (running && ++ticks % TICKS_PER_REPEAT == 0) {
            declare();
        }
    }

    @Override
    void sayGoodbye() {
        plug.send(new byte[] {Zenoh.CLOSE | Zenoh.WHOLE_SESSION, Zenoh.GENERIC});
    }

    @Override
    boolean isRunning() {
        return running;
    }

    @Override
    boolean send(Flow flow, byte[] body) {
        WireWriter out = frame(flow.reliable)
                .u8(Zenoh.PUSH | Zenoh.SUFFIX)
                .key(key(flow))
                .u8(Zenoh.PUT);
        plug.send(out.varint((long) CDR_HEADER_BYTES + body.length)
                .u16(0x100)
                .u16(0)
                .raw(body)
                .toBytes());
        return true;
    }

    @Override
    public void onFrame(ByteBuffer frame) {
        WireReader in = reader(Wiring.copy(frame));
        try {
            int header = in.u8();
            switch (header & Zenoh.ID) {
                case Zenoh.INIT -> onInit(header, in);
                case Zenoh.OPEN -> onOpen(Open.read(header, in));
                case Zenoh.CLOSE -> startOver("the router closed the session");
                case Zenoh.FRAME, Zenoh.FRAGMENT -> onData(header, in);
                default -> heardNs = running ? world.nowNs() : heardNs;
            }
        } catch (MalformedException e) {

            scene.ledger.report(Violation.Kind.DAMAGED, this + " cannot read a batch: " + e.getMessage());
        }
    }

    private void onInit(int header, WireReader in) throws MalformedException {
        List<byte[]> cookie = new ArrayList<>();
        Init agreed = Init.read(header, in, cookie::add);
        if (!acknowledged && agreed.resolution() == offer.resolution()) {
            acknowledged = true;
            plug.send(new Open(LEASE_MS, reliable.next & offer.sequenceMask())
                    .write(writer(), cookie.get(0))
                    .toBytes());
        }
    }

    private void onOpen(Open open) {
        if (acknowledged && !running) {
            running = true;
            heardNs = subscribedNs = world.nowNs();
            reliable.expected = bestEffort.expected = (int) open.firstSequence();
            reliable.fragments = bestEffort.fragments = null;
            declare();
        }
    }

    private void declare() {
        WireWriter out = frame(true);
        int id = 0;
        for (Flow flow : read()) {
            out.u8(Zenoh.DECLARE)
                    .u8(Zenoh.DECLARE_SUBSCRIBER | Zenoh.SUFFIX)
                    .varint(++id)
                    .key(key(flow));
        }
        plug.send(out.toBytes());
    }

    private void onData(int header, WireReader in) throws MalformedException {
        Channel channel = Zenoh.has(header, Zenoh.RELIABLE) ? reliable : bestEffort;
        int sequence = (int) in.varint();
        int skipped = (sequence - channel.expected) & offer.sequenceMask();
        if (!running || (plug.medium() == Medium.DATAGRAM && skipped > offer.sequenceMask() / 2)) {
            return;
        }
        heardNs = world.nowNs();
        channel.expected = sequence + 1;
        int extension = Zenoh.has(header, Zenoh.EXTENDED) ? in.u8() : 0;
        if (extension == Zenoh.EXT_FIRST_FRAGMENT) {
            channel.fragments = new ByteArrayOutputStream();
        } else if (skipped > 0 || extension == Zenoh.EXT_DROP_FRAGMENTS) {
            channel.fragments = null;
        }
        if ((header & Zenoh.ID) == Zenoh.FRAME) {
            dispatch(in);
        } else if (channel.fragments != null) {
            channel.fragments.write(in.array(), in.at(), in.remaining());
            if (!Zenoh.has(header, Zenoh.MORE_FRAGMENTS)) {
                dispatch(reader(channel.fragments.toByteArray()));
                channel.fragments = null;
            }
        }
    }

    private void dispatch(WireReader in) throws MalformedException {
        while (in.remaining() > 0) {
            int header = in.u8();
            if (header == Zenoh.DECLARE && in.u8() == (Zenoh.DECLARE_KEY | Zenoh.SUFFIX)) {
                long alias = in.varint();
                in.varint();
                aliases.put(alias, in.passedText(in.skipSized()));
            } else if ((header & Zenoh.ID) == Zenoh.PUSH) {
                long alias = in.varint();
                String key = alias == 0 ? in.passedText(in.skipSized()) : aliases.get(alias);
                if (key == null) {
                    startOver("a key's declaration was lost");
                    return;
                }
                payload.readPush(in);
                byte[] body = in.passed(payload.valueLength - CDR_HEADER_BYTES);
                scene.ledger.onDelivered(this, key.substring(1, key.length() - KEY_END.length()), body);
            } else {
                throw MalformedException.unknown("message", header);
            }
        }
    }

    private WireWriter frame(boolean isReliable) {
        return writer().u8(Zenoh.FRAME | (isReliable ? Zenoh.RELIABLE : 0))
                .varint((isReliable ? reliable : bestEffort).next++ & offer.sequenceMask());
    }

    private static KeyExpr key(Flow flow) {
        return KeyExpr.of("0" + flow.topic + KEY_END);
    }

    private static WireWriter writer() {
        return new WireWriter(new byte[BATCH_BYTES]);
    }

    private static WireReader reader(byte[] bytes) {
        return new WireReader().wrap(Wiring.little(bytes), 0, bytes.length);
    }
}
