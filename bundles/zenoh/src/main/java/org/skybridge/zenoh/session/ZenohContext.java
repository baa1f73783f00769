package org.skybridge.zenoh.session;

import org.skybridge.api.link.LinkContext;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Zid;

/**
 * What all parts of one link's engine share.
 *
 * @param message the one message being composed; send it before calling anything else
 * @param sessionFaults why sessions were refused or closed. Only the latest stand, since nothing else clears them.
 */
public record ZenohContext(
        LinkContext link, Zid zid, ZenohOptions options, ZenohDrops drops, Message message, FindingSet sessionFaults) {
    private static final int MAX_SESSION_FAULTS = 32;

    public ZenohContext(LinkContext link, Zid zid, ZenohOptions options) {
        this(
                link,
                zid,
                options,
                new ZenohDrops(link.health()),
                new Message(),
                new FindingSet(link.health(), MAX_SESSION_FAULTS));
    }
}
