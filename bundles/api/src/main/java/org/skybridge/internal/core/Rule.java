package org.skybridge.internal.core;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.Timing;

/**
 * One route of a gateway file, with its patterns not yet resolved.
 *
 * @param topic matches names on the {@code from} link, namespace included
 * @param as gives the name on the {@code to} link; it has the same wildcards as {@code topic}, or is that pattern
 * @param type the type to assume where a link knows none, or empty. With a literal topic, the topic is taken from a
 *     network even if the network has not reported it.
 * @param place where it was written, such as {@code gateway.yaml:12}
 */
public record Rule(
        String from,
        String to,
        TopicPattern topic,
        TopicPattern as,
        String type,
        Kind kind,
        Limits limits,
        String place) {
    /** What a rule does with the topics that it matches. */
    public enum Kind {
        ALLOW,
        DENY,
        /** Default routing: as {@code ALLOW}, but it joins two devices only if they are in the same domain. */
        DEFAULT
    }

    /**
     * How samples pass.
     *
     * @param intervalNs the rate limit's period, or 0 for none
     * @param depth the queue's depth, or 0 for what the reader declared
     * @param reliable overrides the QoS of endpoints opened on a network, unless null; so does {@code durable}
     * @param timing what writers opened on a network promise
     */
    public record Limits(
            long intervalNs,
            long maxAgeNs,
            int depth,
            @Nullable Boolean reliable,
            @Nullable Boolean durable,
            Timing timing) {
        public static final Limits DEFAULT = new Limits(0, 500_000_000, 0, null, null);

        public Limits(
                long intervalNs, long maxAgeNs, int depth, @Nullable Boolean reliable, @Nullable Boolean durable) {
            this(intervalNs, maxAgeNs, depth, reliable, durable, Timing.NONE);
        }
    }

    /** A rule that carries names as they are, with the default limits. */
    public static Rule of(String from, String to, TopicPattern topic, Kind kind, String place) {
        return new Rule(from, to, topic, topic, "", kind, Limits.DEFAULT, place);
    }
}
