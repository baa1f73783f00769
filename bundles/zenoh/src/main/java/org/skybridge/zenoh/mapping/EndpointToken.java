package org.skybridge.zenoh.mapping;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.Zid;

/**
 * What the token of a publisher, a subscription, a server or a client says.
 *
 * @param kind one of those of {@link LivelinessTokens}
 * @param keys a key expression for the endpoint's name
 * @param topic null past the gateway's limits. A service is given as a topic of its name and type.
 * @param isBridged whether the token has zenoh-bridge-ros2dds's form
 */
public record EndpointToken(
        Zid zid, String kind, String keys, @Nullable Topic topic, Mark mark, boolean isBridged) {}
