package org.skybridge.api.call;

import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.topic.Sample;

/** Where calls end. It answers through the {@link Replies} that it was opened with. On the loop. */
@ConsumerType
public interface Server {
    /**
     * Takes a request, which is borrowed and has no header of any protocol.
     *
     * @param call what to give back with the reply; no other call has it, in this run of the gateway or an earlier one
     * @param expiresNs from then on the request must not be sent, nor sent again
     * @return false if there is no room now: the router keeps the call queued, and offers it again until it expires
     */
    boolean offer(long call, Sample request, long expiresNs);

    /** Nobody waits any longer for this call, which was taken and not answered. */
    default void abandon(long call) {}
}
