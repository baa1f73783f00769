package org.skybridge.dds.wire;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.Sample;

/** One sample or announcement of a writer: its sequence number, inline QoS and a view of its body. Reused, and only borrowed. */
public final class CacheChange {
    /** A remote port, whose address may change. */
    public interface Destination {
        InetSocketAddress address();
    }

    public static final long NO_TIME = 0;
    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

    public long sequence;
    /** The writer's wall clock, or {@link #NO_TIME}. */
    public long sourceWallNs;

    public long expiresNs;
    /** The encapsulation, or -1 with no payload. */
    public int scheme;

    public ByteBuffer buffer = EMPTY;
    public int offset;
    public int length;
    /** The instance is disposed or unregistered, and the body, if any, is only its key. */
    public boolean ended;
    /** It was received with no reader named. */
    public boolean toAllReaders;
    /** Only discovery has keys, and they are GUIDs. */
    public @Nullable Guid key;

    /** Of a request or a reply in Fast DDS's convention. */
    public @Nullable SampleIdentity related;

    /** The one port that a request or a reply is for; readers elsewhere are told of a gap. */
    public @Nullable Destination addressee;

    public static int schemeOf(Sample cdr) {
        return cdr.encoding() == Sample.Encoding.CDR_LE ? Rtps.CDR_LE : Rtps.CDR_BE;
    }

    /** {@code OPAQUE} for all but plain CDR. */
    public Sample.Encoding encoding() {
        return switch (scheme) {
            case Rtps.CDR_LE -> Sample.Encoding.CDR_LE;
            case Rtps.CDR_BE -> Sample.Encoding.CDR_BE;
            default -> Sample.Encoding.OPAQUE;
        };
    }

    /** By the address: the participants of one Cyclone DDS process share a port, and what they have of a writer. */
    public boolean isFor(Destination port) {
        return addressee == null || addressee.address().equals(port.address());
    }

    public int identityBytes() {
        return related == null ? 0 : SampleIdentity.INLINE_BYTES;
    }

    /** Starts a change with no payload, no inline QoS and no expiry. */
    public CacheChange reset(long newSequence, long newSourceWallNs) {
        sequence = newSequence;
        sourceWallNs = newSourceWallNs;
        expiresNs = Rtps.INFINITE;
        ended = false;
        toAllReaders = false;
        key = null;
        related = null;
        addressee = null;
        return body(-1, EMPTY, 0, 0);
    }

    /** Takes all but the payload. */
    public CacheChange resetFrom(CacheChange other) {
        reset(other.sequence, other.sourceWallNs);
        ended = other.ended;
        toAllReaders = other.toAllReaders;
        key = other.key;
        related = other.related;
        return this;
    }

    /** A change that owns its bytes. */
    public CacheChange copy() {
        ByteBuffer bytes = ByteBuffer.allocate(length).order(buffer.order()).put(0, buffer, offset, length);
        return new CacheChange().resetFrom(this).body(scheme, bytes, 0, length);
    }

    public CacheChange body(int newScheme, ByteBuffer newBuffer, int newOffset, int newLength) {
        scheme = newScheme;
        buffer = newBuffer;
        offset = newOffset;
        length = newLength;
        return this;
    }

    /** Takes a payload as it is on the wire, and strips its header and the padding that it declares. */
    public CacheChange payload(ByteBuffer in, int at, int bytes) {
        if (bytes < Rtps.ENCAPSULATION_BYTES) {
            return body(-1, EMPTY, 0, 0);
        }
        int padded = bytes - Rtps.ENCAPSULATION_BYTES;
        int padding = Math.min(in.get(at + 3) & 3, padded);
        return body(Rtps.u16(in, at, false), in, at + Rtps.ENCAPSULATION_BYTES, padded - padding);
    }

    public int payloadBytes() {
        return Rtps.ENCAPSULATION_BYTES + Rtps.align(length);
    }

    /** Writes a part of the payload: header, body and padding. Both ends are multiples of four. */
    void putPayload(ByteBuffer out, int from, int to) {
        if (from == 0) {
            Rtps.putOctets(out, (scheme << 16) | (-length & 3));
        }
        int start = Math.max(0, from - Rtps.ENCAPSULATION_BYTES);
        int end = Math.min(length, to - Rtps.ENCAPSULATION_BYTES);
        out.put(out.position(), buffer, offset + start, end - start);
        out.position(out.position() + end - start);
        for (int i = end; i < to - Rtps.ENCAPSULATION_BYTES; i++) {
            out.put((byte) 0);
        }
    }
}
