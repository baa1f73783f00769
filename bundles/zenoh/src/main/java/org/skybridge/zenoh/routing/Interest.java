package org.skybridge.zenoh.routing;

import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Zenoh;

/**
 * A session's request to hear of others' declarations. A publisher is not declared in Zenoh, and shows only by its
 * interest in subscribers.
 */
public record Interest(Face owner, long id, int options, KeyExpr key) {
    boolean wants(DeclarationKind kind) {
        return Zenoh.has(options, kind.option);
    }

    /** Whether one declaration, on the interest's own key, is to stand for all that match. */
    boolean aggregates(DeclarationKind kind) {
        return Zenoh.has(options, Zenoh.AGGREGATE) && kind != DeclarationKind.TOKEN && !key.equals(KeyExpr.EVERYTHING);
    }

    boolean isPublisher() {
        return wants(DeclarationKind.SUBSCRIBER) && !key.isWild();
    }
}
