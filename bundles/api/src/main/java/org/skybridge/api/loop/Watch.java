package org.skybridge.api.loop;

import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;

/** A channel's place in the loop's selector. */
@ProviderType
public interface Watch extends Handle {
    /** Called while the channel is ready. It does a bounded piece of work and returns. */
    @ConsumerType
    interface Handler {
        void onReady(boolean readable, boolean writable);
    }

    void interest(boolean read, boolean write);
}
