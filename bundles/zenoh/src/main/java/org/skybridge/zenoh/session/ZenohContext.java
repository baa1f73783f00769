package org.skybridge.zenoh.session;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.plan.Commands;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.zenoh.codec.KeyExpr;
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
    private static final int FAULTS = 32;

    /** A ROS topic's key ends in two chunks for its type. */
    private static final Pattern TYPED_KEY = Pattern.compile("^(\\d+/.+)/[^/]+/[^/]+$");

    public ZenohContext(LinkContext link, Zid zid, ZenohOptions options) {
        this(link, zid, options, new ZenohDrops(link.health()), new Message(), new FindingSet(link.health(), FAULTS));
    }

    /** Where a gateway answers questions for its time. */
    public static KeyExpr clockKey(Zid gateway) {
        return KeyExpr.of("@skybridge_clock/" + gateway);
    }

    /** Whether a query on the key is a ping or a question for the time, which no session may answer in its place. */
    public boolean isForGateway(KeyExpr key) {
        return key.equals(SessionSender.PROBE) || (key.text().startsWith("@") && key.equals(clockKey(zid)));
    }

    /** For a command's key, what it has in common with its vehicle's other keys, such as {@code 0/uav1/fmu}; else null. */
    public @Nullable String vehicleOf(KeyExpr key) {
        Commands commands = link.exchange().commands();
        String prefix = commands.vehicleOf(key.text());
        return prefix != null
                ? prefix
                : commands.vehicleOf(TYPED_KEY.matcher(key.text()).replaceFirst("$1"));
    }
}
