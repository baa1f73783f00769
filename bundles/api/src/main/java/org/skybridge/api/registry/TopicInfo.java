package org.skybridge.api.registry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node as it stands.
 *
 * @param spec null if it was never advertised
 * @param lastNs when its newest sample was received, or 0
 * @param refused samples of the wrong size, or past the buffer budget
 * @param missed samples that were overwritten before a reader got to them, or on which its callback threw; summed over
 *     its readers, past and present
 */
public record TopicInfo(
        TopicId id,
        @Nullable TopicSpec spec,
        boolean advertised,
        long generation,
        long bytes,
        long lastNs,
        long refused,
        long missed,
        List<String> readers) {}
