package org.skybridge.link.peer;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.link.wire.PeerPath;

/**
 * The last short frame of each far end from the time that a link has no engine. A device may open its session then and
 * never ask again, as zenoh-pico does, so the next engine gets the frames that open one.
 */
final class UnansweredFrames {
    private static final int MAX_FRAMES = 1024;
    private static final int MAX_BYTES = 256;

    /** No device waits longer for its answer. */
    private static final long WAIT_NS = 10_000_000_000L;

    record Frame(PeerPath path, ByteBuffer bytes, int station, long receivedNs) {}

    private final Map<String, Frame> byAddress = new LinkedHashMap<>();

    void add(PeerPath path, ByteBuffer frame, int station, long receivedNs) {
        byAddress.remove(path.address());
        if (frame.remaining() <= MAX_BYTES && byAddress.size() < MAX_FRAMES) {
            ByteBuffer copy = ByteBuffer.allocate(frame.remaining()).order(ByteOrder.LITTLE_ENDIAN);
            copy.put(0, frame, frame.position(), frame.remaining());
            byAddress.put(path.address(), new Frame(path, copy, station, receivedNs));
        }
    }

    /** Forgets all frames, and returns those whose senders may still wait. */
    List<Frame> take(long nowNs) {
        List<Frame> waiting = byAddress.values().stream()
                .filter(frame -> nowNs - frame.receivedNs() < WAIT_NS
                        && !frame.path().wire.isClosed())
                .toList();
        byAddress.clear();
        return waiting;
    }

    void forget(PeerPath lost) {
        byAddress.remove(lost.address());
    }
}
