package org.skybridge.zenoh;

import org.skybridge.api.link.LinkContext;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Zid;

/**
 * What all parts of one link's engine share.
 *
 * @param message the one message being composed; it is sent before anything else is called
 */
record Node(LinkContext link, Zid zid, Options options, Drops drops, Message message) {
    Node(LinkContext link, Zid zid, Options options) {
        this(link, zid, options, new Drops(link.health()), new Message());
    }
}
