package org.skybridge.internal.core;

import org.osgi.annotation.versioning.ProviderType;

/** The configuration that the gateway runs. Any thread but the loop's. */
@ProviderType
public interface GatewayFile {
    /**
     * Reads it again and applies the difference.
     *
     * @return what changed, in one line
     * @throws RefusedException with file, line and column; nothing has changed
     */
    String reload();

    /** Why the latest change was not applied, or an empty string. */
    String problem();
}
