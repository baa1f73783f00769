package org.skybridge.record.bag;

import java.nio.ByteBuffer;
import org.skybridge.api.topic.Sample;
import org.skybridge.record.mcap.Mcap;

/**
 * One recorded sample.
 *
 * @param payload little-endian and on the heap, from 0 to its limit; it is lent
 */
public record Message(Channel channel, long logNs, long sequence, ByteBuffer payload) {
    /** Points a sample at the body. False unless the payload is plain CDR. */
    public boolean wrapCdr(Sample sample) {
        if (payload.limit() < Mcap.CDR_HEADER_BYTES || payload.get(0) != 0 || (payload.get(1) & ~1) != 0) {
            return false;
        }
        sample.wrap(payload, Mcap.CDR_HEADER_BYTES, payload.limit() - Mcap.CDR_HEADER_BYTES)
                .stamp(payload.get(1) == 1 ? Sample.Encoding.CDR_LE : Sample.Encoding.CDR_BE, 0, sequence, 0);
        return true;
    }
}
