package org.skybridge.internal.core;

import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Keeps a bundle's state while the bundle is replaced. The state must be made of JDK and API types only, or it would
 * pin the old class loader. Any thread.
 */
@ProviderType
public interface Handover {
    void leave(String key, Object state);

    /** Removes and returns what was left under the key. */
    @Nullable
    Object collect(String key);
}
