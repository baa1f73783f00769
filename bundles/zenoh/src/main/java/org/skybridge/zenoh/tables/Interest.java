package org.skybridge.zenoh.tables;

import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.support.Handles;

/**
 * A session's request to hear of others' declarations. A publisher is not declared in Zenoh, and shows only by its
 * interest in subscribers.
 *
 * @param held what is to close when it is withdrawn
 */
public record Interest(Face owner, long id, int options, KeyExpr key, Handles held) {
    public boolean wants(DeclarationKind kind) {
        return Zenoh.has(options, kind.option);
    }

    /** Whether one declaration, on the interest's own key, is to stand for all that match. */
    public boolean aggregates(DeclarationKind kind) {
        return Zenoh.has(options, Zenoh.AGGREGATE) && kind != DeclarationKind.TOKEN && !key.equals(KeyExpr.EVERYTHING);
    }

    public boolean isPublisher() {
        return wants(DeclarationKind.SUBSCRIBER) && !key.isWild();
    }
}
