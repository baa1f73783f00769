package org.skybridge.zenoh;

import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Wire;

/** A session's wish to hear of others' declarations. It is also all that shows of a publisher. */
record Interest(Face owner, long id, int options, KeyExpr key) {
    boolean wants(Kind kind) {
        return Wire.has(options, kind.option);
    }

    /** Whether one declaration, on the interest's own key, is to stand for all that match. */
    boolean aggregates(Kind kind) {
        return Wire.has(options, Wire.AGGREGATE) && kind != Kind.TOKEN && !key.equals(KeyExpr.EVERYTHING);
    }

    boolean isPublisher() {
        return wants(Kind.SUBSCRIBER) && !key.isWild();
    }
}
