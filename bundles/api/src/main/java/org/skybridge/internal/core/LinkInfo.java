package org.skybridge.internal.core;

import java.util.Map;

/**
 * A link as it stands.
 *
 * @param at the address in use, or empty
 * @param planned the address in the file, where a swap or a failover has led away from it; else empty
 * @param status for people: {@code up}, or what it waits for
 * @param bytesPerSecond the line rate that it is paced to, or 0
 * @param drops by reason, without those at 0
 */
public record LinkInfo(
        String name,
        String protocol,
        String at,
        String planned,
        LinkState state,
        String status,
        int sessions,
        long bytesPerSecond,
        long framesIn,
        long framesOut,
        long bytesIn,
        long bytesOut,
        Map<String, Long> drops) {}
