package org.skybridge.zenoh.codec;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one side says of itself in an Init message.
 *
 * <pre>
 * header | version | zid length - 1, mode | zid | [resolution | batch size] | [cookie] | extensions
 * </pre>
 *
 * @param resolution the width of sequence numbers in bits 0 and 1, and that of request ids in bits 2 and 3
 * @param marksFragments whether a message's first fragment is marked as such
 * @param offersQos whether it offers a channel for each priority, as Zenoh's Rust core does and zenoh-pico does not
 */
public record Init(
        int version, Mode mode, Zid zid, int resolution, int batchBytes, boolean marksFragments, boolean offersQos) {
    /** In the order of their numbers on the wire. */
    public enum Mode {
        ROUTER,
        PEER,
        CLIENT
    }

    private static final int DEFAULT_RESOLUTION = 0x0a;
    private static final int DEFAULT_BATCH_BYTES = 65535;
    private static final int SIZES = 0x40;
    private static final int EXT_QOS_CHANNELS = 0x01;
    private static final int EXT_PATCH = 0x27;

    /** The most that this implementation offers. */
    public static Init offer(Mode mode, Zid zid, int batchBytes) {
        return new Init(Zenoh.VERSION, mode, zid, DEFAULT_RESOLUTION, batchBytes, true, true);
    }

    /** Reads what follows the header. An acknowledgement's cookie goes to the consumer. */
    public static Init read(int header, WireReader in, Consumer<byte[]> cookie) throws MalformedException {
        int version = in.u8();
        int identity = in.u8();
        if ((identity & 3) == 3) {
            throw MalformedException.unknown("mode", 3);
        }
        int zidBytes = (identity >> 4) + 1;
        in.skip(zidBytes);
        Zid zid = Zid.fromWire(in.passed(zidBytes));
        int resolution = Zenoh.has(header, SIZES) ? in.u8() : DEFAULT_RESOLUTION;
        int batchBytes = Zenoh.has(header, SIZES) ? in.u16() : DEFAULT_BATCH_BYTES;
        if (Zenoh.has(header, Zenoh.ACK)) {
            cookie.accept(in.passed(in.skipSized()));
        }
        boolean patched = false;
        boolean qos = false;
        for (boolean more = Zenoh.has(header, Zenoh.EXTENDED); more; ) {
            more = in.nextExtension();
            switch (in.extension()) {
                case EXT_PATCH -> patched = in.extensionValue() != 0;
                case EXT_QOS_CHANNELS, Zenoh.EXT_QOS -> qos = true;
                default -> in.ignoreExtension();
            }
        }
        return new Init(version, Mode.values()[identity & 3], zid, resolution, batchBytes, patched, qos);
    }

    /** With a cookie it is an acknowledgement. Every extension that is left out is thereby declined. */
    @SuppressWarnings("EnumOrdinal") // The modes are in the wire's order.
    public WireWriter write(WireWriter out, byte @Nullable [] cookie) {
        byte[] id = zid.toWire();
        int extended = marksFragments || offersQos ? Zenoh.EXTENDED : 0;
        out.u8(Zenoh.INIT | SIZES | (cookie != null ? Zenoh.ACK : 0) | extended);
        out.u8(version).u8((id.length - 1) << 4 | mode.ordinal()).raw(id);
        out.u8(resolution).u16(batchBytes);
        if (cookie != null) {
            out.sized(cookie);
        }
        if (offersQos) {
            out.u8(EXT_QOS_CHANNELS | (marksFragments ? Zenoh.EXTENDED : 0));
        }
        return marksFragments ? out.u8(EXT_PATCH).u8(1) : out;
    }

    /** Whether the sender is zenoh-pico, which has little memory and understands less than the Rust core. */
    public boolean isPico() {
        return !offersQos && !zid.isGateway() && mode != Mode.ROUTER;
    }

    /** Whether the sender is a gateway, or a router behind which there may be gateways. */
    public boolean leadsToGateways() {
        return zid.isGateway() || mode == Mode.ROUTER;
    }

    /**
     * This side's identity, with the lesser of both sides' sizes. A router that connects is answered as by its client,
     * since routers expect each other to share the state of their links. Channels for priorities are for uplinks.
     */
    public Init agreedWith(Init other) {
        int least =
                Math.min(resolution & 0x3, other.resolution & 0x3) | Math.min(resolution & 0xc, other.resolution & 0xc);
        int batch = Math.min(batchBytes, other.batchBytes);
        boolean channels = other.offersQos && (mode == Mode.CLIENT || other.zid.isGateway());
        Mode role = other.mode == Mode.ROUTER ? Mode.CLIENT : mode;
        return new Init(version, role, zid, least, batch, marksFragments && other.marksFragments, channels);
    }

    public int sequenceMask() {
        return mask(resolution & 3);
    }

    public int requestMask() {
        return mask(resolution >> 2 & 3);
    }

    /** "8 bits" stands for what a one-byte varint holds, and so on. */
    private static int mask(int width) {
        return (1 << (7 << Math.min(width, 2))) - 1;
    }
}
