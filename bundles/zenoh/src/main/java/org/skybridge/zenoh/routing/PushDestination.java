package org.skybridge.zenoh.routing;

import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;

/**
 * A session that subscribes to a key.
 *
 * @param scopeId the key's number there, or 0
 * @param sinceNs it gets no sample that reached this host earlier
 */
public record PushDestination(Face face, KeyExpr key, int scopeId, long sinceNs, DropReport drops) {
    /** Writes a Push up to its extensions. */
    public WireWriter startPush(WireWriter head, int flags) {
        return scopeId == 0
                ? head.u8(Zenoh.PUSH | Zenoh.SUFFIX | flags).key(key)
                : head.u8(Zenoh.PUSH | Zenoh.SENDERS_SCOPE | flags).varint(scopeId);
    }
}
