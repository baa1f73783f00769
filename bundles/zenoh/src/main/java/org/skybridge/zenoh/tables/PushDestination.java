package org.skybridge.zenoh.tables;

import org.skybridge.api.health.DropReport;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.session.Traffic;

/**
 * A session that subscribes to a key.
 *
 * @param scopeId the key's number there, or 0
 * @param sinceNs it gets no sample that was written earlier
 * @param isCommand whether the key commands a vehicle
 */
public record PushDestination(Face face, KeyExpr key, int scopeId, long sinceNs, boolean isCommand, DropReport drops) {
    /** Whether no sample may wait for it past max_age, whatever its publisher asks for. */
    public boolean needsFreshSamples() {
        return isCommand || face.isPico;
    }

    /** Writes a Push up to its Put or Del. */
    public WireWriter startPush(WireWriter head, long qos, long writtenNs) {
        int flags = Zenoh.PUSH | face.extendedFlag(qos);
        if (scopeId == 0) {
            head.u8(flags | Zenoh.SUFFIX).key(key);
        } else {
            head.u8(flags | Zenoh.SENDERS_SCOPE).varint(scopeId);
        }
        return face.writeExtensions(head, qos, writtenNs, false);
    }

    /** Sends the Push. A command goes as one, whatever its publisher's traffic is. */
    public void send(Traffic traffic, long qos, boolean reliable, long expiresNs) {
        face.sender.send(isCommand ? Traffic.COMMAND : traffic, key, qos, reliable, expiresNs, drops);
    }

    /** See {@link SessionSender#takes}. */
    public boolean takes(Traffic traffic) {
        return face.sender.takes(isCommand ? Traffic.COMMAND : traffic, key);
    }
}
