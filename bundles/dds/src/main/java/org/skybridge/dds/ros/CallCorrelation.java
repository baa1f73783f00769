package org.skybridge.dds.ros;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.Sample;
import org.skybridge.dds.context.DropCounters;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.SampleIdentity;

/**
 * What ties a reply to its request. rmw_cyclonedds puts a client id and a number before the message; rmw_fastrtps, and
 * so every other vendor here, sends an {@link SampleIdentity} beside it.
 */
sealed interface CallCorrelation {
    int HEADER_BYTES = 16;

    /** rmw_cyclonedds's. */
    record Header(long client, long number) implements CallCorrelation {}

    /** rmw_fastrtps's. */
    record Related(SampleIdentity identity) implements CallCorrelation {}

    static boolean usesHeader(RemoteEndpoint remote) {
        return remote.participant.vendor == Rtps.VENDOR_CYCLONE;
    }

    /** The header of a change that is CDR and long enough. */
    static Header header(CacheChange change) {
        ByteBuffer in = change.buffer.duplicate().order(order(change.scheme));
        return new Header(in.getLong(change.offset), in.getLong(change.offset + Long.BYTES));
    }

    /** The message within a request or a reply; null, and counted, if there is none. */
    static @Nullable Sample unwrap(DropCounters drops, RemoteEndpoint writer, CacheChange change, long receivedNs) {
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

    /** A change with a copy of the message that carries this correlation; null, and counted, if it cannot be made. */
    default @Nullable CacheChange wrap(SharedResources shared, Sample message) {
        if (message.encoding() == Sample.Encoding.OPAQUE) {
            shared.drops.notCdr.increment();
            return null;
        }
        int scheme = CacheChange.schemeOf(message);
        int skipped = this instanceof Header ? HEADER_BYTES : 0;
        ByteBuffer body = shared.histories.take(Math.max(1, skipped + message.length()));
        if (body == null) {
            shared.drops.noMemory.increment();
            return null;
        }
        body.put(skipped, message.buffer(), message.offset(), message.length());
        CacheChange change = new CacheChange().reset(0, shared.link.wallNs(shared.link.nowNs()));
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
