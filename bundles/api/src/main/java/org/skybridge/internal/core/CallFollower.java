package org.skybridge.internal.core;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Sample;

/**
 * Passes calls on to an observer, and keeps copies while that is replaced. It is to calls what {@code TopicFollower} is
 * to topics, and like that it outlives an update of its owner's bundle. Any thread.
 */
public final class CallFollower implements CallObserver {
    private static final int MAX_KEPT_BYTES = 1 << 20;
    private static final int KEPT_OVERHEAD_BYTES = 256;

    private record Kept(String link, String device, Service service, boolean isReply, Sample message, long atNs) {
        int bytes() {
            return message.length() + KEPT_OVERHEAD_BYTES;
        }
    }

    public final String name;

    private final ArrayDeque<Kept> kept = new ArrayDeque<>();
    private @Nullable CallObserver observer;
    private int keptBytes;
    private long missed;

    /** It starts paused. */
    public CallFollower(String name) {
        this.name = name;
    }

    /** The observer is not called after this has returned. */
    public synchronized void pause() {
        observer = null;
    }

    /** Goes on with the messages that have waited. Returns how many older ones did not fit. */
    public synchronized long resume(CallObserver next) {
        observer = next;
        kept.forEach(call -> next.onCall(call.link, call.device, call.service, call.isReply, call.message, call.atNs));
        kept.clear();
        keptBytes = 0;
        long lost = missed;
        missed = 0;
        return lost;
    }

    @Override
    public synchronized void onCall(
            String link, String device, Service service, boolean isReply, Sample message, long nowNs) {
        if (observer != null) {
            observer.onCall(link, device, service, isReply, message, nowNs);
            return;
        }
        kept.add(new Kept(link, device, service, isReply, message.duplicate(), nowNs));
        keptBytes += kept.getLast().bytes();
        while (keptBytes > MAX_KEPT_BYTES) {
            keptBytes -= kept.remove().bytes();
            missed++;
        }
    }
}
