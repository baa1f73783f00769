package org.skybridge.dds;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.Sample;

/** What a writer says under one sequence number: a view of a body, and its inline QoS. Reused, and only borrowed. */
final class Change {
    /** A remote port, whose address may change. */
    interface Destination {
        InetSocketAddress address();
    }

    static final long NO_TIME = 0;
    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

    long sequence;
    /** The writer's wall clock, or {@link #NO_TIME}. */
    long sourceWallNs;

    long expiresNs;
    /** The encapsulation, or -1 with no payload. */
    int scheme;

    ByteBuffer buffer = EMPTY;
    int offset;
    int length;
    /** The instance is disposed or unregistered, and the body, if any, is only its key. */
    boolean ended;
    /** It was received with no reader named. */
    boolean toAllReaders;
    /** Only discovery has keys, and they are GUIDs. */
    @Nullable
    Guid key;

    /** Of a request or a reply in Fast DDS's convention. */
    @Nullable
    Identity related;

    /** The one port that a request or a reply is for; readers elsewhere are told of a gap. */
    @Nullable
    Destination addressee;

    static int schemeOf(Sample cdr) {
        return cdr.encoding() == Sample.Encoding.CDR_LE ? Rtps.CDR_LE : Rtps.CDR_BE;
    }

    /** {@code OPAQUE} for all but plain CDR. */
    Sample.Encoding encoding() {
        return switch (scheme) {
            case Rtps.CDR_LE -> Sample.Encoding.CDR_LE;
            case Rtps.CDR_BE -> Sample.Encoding.CDR_BE;
            default -> Sample.Encoding.OPAQUE;
        };
    }

    /** By the address: the participants of one Cyclone DDS process share a port, and what they have of a writer. */
    boolean isFor(Destination port) {
        return addressee == null || addressee.address().equals(port.address());
    }

    int identityBytes() {
        return related == null ? 0 : Identity.INLINE_BYTES;
    }

    /** Starts a change with no payload, no inline QoS and no expiry. */
    Change reset(long newSequence, long newSourceWallNs) {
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
    Change resetFrom(Change other) {
        reset(other.sequence, other.sourceWallNs);
        ended = other.ended;
        toAllReaders = other.toAllReaders;
        key = other.key;
        related = other.related;
        return this;
    }

    /** A change that owns its bytes. */
    Change copy() {
        ByteBuffer bytes = ByteBuffer.allocate(length).order(buffer.order()).put(0, buffer, offset, length);
        return new Change().resetFrom(this).body(scheme, bytes, 0, length);
    }

    Change body(int newScheme, ByteBuffer newBuffer, int newOffset, int newLength) {
        scheme = newScheme;
        buffer = newBuffer;
        offset = newOffset;
        length = newLength;
        return this;
    }

    /** Takes a payload as it is on the wire, and strips its header and the padding that it declares. */
    Change payload(ByteBuffer in, int at, int bytes) {
        if (bytes < Rtps.ENCAPSULATION_BYTES) {
            return body(-1, EMPTY, 0, 0);
        }
        int padded = bytes - Rtps.ENCAPSULATION_BYTES;
        int padding = Math.min(in.get(at + 3) & 3, padded);
        return body(Rtps.u16(in, at, false), in, at + Rtps.ENCAPSULATION_BYTES, padded - padding);
    }

    int payloadBytes() {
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
