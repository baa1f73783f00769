package org.skybridge.dds;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.Sample;

/**
 * What ties a reply to its request. rmw_cyclonedds puts a client id and a number before the message; rmw_fastrtps, and
 * so every other vendor here, sends an {@link Identity} beside it.
 */
sealed interface Envelope {
    int HEADER_BYTES = 16;

    /** rmw_cyclonedds's. */
    record Header(long client, long number) implements Envelope {}

    /** rmw_fastrtps's. */
    record Related(Identity identity) implements Envelope {}

    static boolean usesHeader(RemoteEndpoint remote) {
        return remote.participant.vendor == Rtps.VENDOR_CYCLONE;
    }

    /** The header of a change that is CDR and long enough. */
    static Header header(Change change) {
        ByteBuffer in = change.buffer.duplicate().order(order(change.scheme));
        return new Header(in.getLong(change.offset), in.getLong(change.offset + Long.BYTES));
    }

    /** The message within a request or a reply; null, and counted, if there is none. */
    static @Nullable Sample open(Drops drops, RemoteEndpoint writer, Change change, long receivedNs) {
        int skipped = usesHeader(writer) ? HEADER_BYTES : 0;
        if (change.ended) {
            return null;
        }
        if (change.encoding() == Sample.Encoding.OPAQUE || change.length < skipped) {
            (change.encoding() == Sample.Encoding.OPAQUE ? drops.notCdr : drops.malformed).increment();
            return null;
        }
        return new Sample()
                .wrap(change.buffer, change.offset + skipped, change.length - skipped)
                .stamp(change.encoding(), writer.data.origin(), change.sequence, receivedNs);
    }

    /** A change with a copy of the message in this envelope; null, and counted, if it cannot be made. */
    default @Nullable Change seal(Shared shared, Sample message) {
        if (message.encoding() == Sample.Encoding.OPAQUE) {
            shared.drops.notCdr.increment();
            return null;
        }
        int scheme = Change.schemeOf(message);
        int skipped = this instanceof Header ? HEADER_BYTES : 0;
        ByteBuffer body = shared.histories.take(Math.max(1, skipped + message.length()));
        if (body == null) {
            shared.drops.noMemory.increment();
            return null;
        }
        body.put(skipped, message.buffer(), message.offset(), message.length());
        Change change = new Change().reset(0, shared.link.wallNs(shared.link.nowNs()));
        if (this instanceof Header header) {
            body.duplicate().order(order(scheme)).putLong(header.client()).putLong(header.number());
        } else if (this instanceof Related related) {
            change.related = related.identity();
        }
        return change.body(scheme, body, 0, skipped + message.length());
    }

    private static ByteOrder order(int scheme) {
        return scheme == Rtps.CDR_LE ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
    }
}
