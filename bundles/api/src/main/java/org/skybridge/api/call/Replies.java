package org.skybridge.api.call;

import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;

/** Where a server's replies enter the router. Closing it ends the server, and its calls with it. On the loop. */
@ProviderType
public interface Replies extends Handle {
    /** Hands the reply to its caller. One for a call that is unknown, over or another server's is counted as dropped. */
    void reply(long call, Sample reply);
}
