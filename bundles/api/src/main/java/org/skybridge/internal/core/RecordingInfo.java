package org.skybridge.internal.core;

import java.util.List;
import java.util.Map;

/**
 * A recording as it stands.
 *
 * @param file the file that is being written, or else the latest; empty if there has been none
 * @param folder the black box's folder; empty for {@code sky:record}
 * @param problem why it failed, or empty
 * @param samples those written, in all its files
 * @param missed by reason
 * @param undefined the types that have no definition in the file
 * @param unmatched the names and patterns that no topic has matched
 */
public record RecordingInfo(
        State state,
        String file,
        String folder,
        String problem,
        int topics,
        long samples,
        long bytes,
        Map<String, Long> missed,
        List<String> undefined,
        List<String> unmatched) {
    /** What a recording is doing. */
    public enum State {
        IDLE,
        /** The black box waits for a vehicle to arm. */
        WAITING,
        RECORDING,
        STOPPING,
        STOPPED,
        /** The black box tries again by itself. */
        FAILED
    }
}
