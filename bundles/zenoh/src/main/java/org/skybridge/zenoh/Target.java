package org.skybridge.zenoh;

import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireWriter;

/**
 * A session that subscribes to a key.
 *
 * @param alias the key's number there, or 0
 * @param sinceNs it gets no sample that reached this host earlier
 */
record Target(Face face, KeyExpr key, int alias, long sinceNs, DropReport drops) {
    /** Writes a Push up to its extensions. */
    WireWriter startPush(WireWriter head, int flags) {
        return alias == 0
                ? head.u8(Wire.PUSH | Wire.SUFFIX | flags).key(key)
                : head.u8(Wire.PUSH | Wire.SENDERS_SCOPE | flags).varint(alias);
    }
}
