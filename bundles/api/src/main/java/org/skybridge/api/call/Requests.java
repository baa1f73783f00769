package org.skybridge.api.call;

import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;

/** Where a client's calls enter the router. Closing it withdraws those that wait. On the loop. */
@ProviderType
public interface Requests extends Handle {
    /** Hands the borrowed request to one server, or queues it, or counts it as dropped. Its age runs from its stamp. */
    void call(Sample request, Caller caller);
}
