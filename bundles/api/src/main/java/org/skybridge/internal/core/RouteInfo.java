package org.skybridge.internal.core;

import java.util.Map;
import org.skybridge.api.topic.Qos;

/**
 * One live route. {@code from} and {@code to} are a link's name, then a slash and the device's where there is one.
 * A route of calls leads from the client to the server, and counts requests.
 *
 * @param rule where its rule was written
 */
public record RouteInfo(
        String from,
        String topic,
        String to,
        String as,
        String type,
        Qos qos,
        String rule,
        long forwarded,
        int queued,
        Map<String, Long> drops) {
    /** The link that it leads to. */
    public String toLink() {
        return endsAtDevice() ? to.substring(0, to.indexOf('/')) : to;
    }

    /** Whether it leads to one device of its link. A link's name has no slash. */
    public boolean endsAtDevice() {
        return to.contains("/");
    }
}
