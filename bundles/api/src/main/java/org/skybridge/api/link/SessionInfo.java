package org.skybridge.api.link;

import java.util.Map;

/**
 * A device's session, or a remote participant.
 *
 * @param id unique on its link
 * @param name what it calls itself, or empty
 * @param details the protocol's own facts
 */
public record SessionInfo(
        String link,
        String id,
        String name,
        String address,
        long ageNs,
        long silentNs,
        int writers,
        int readers,
        Map<String, String> details) {}
