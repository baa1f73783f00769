package org.skybridge.api.health;

import org.osgi.annotation.versioning.ProviderType;

/**
 * Takes the drops of one topic. The router counts them for the link and, if the topic is on its way to a device, raises
 * a finding. It allocates nothing after the first drop for a reason. On the loop.
 */
@ProviderType
public interface DropReport {
    void dropped(DropReason reason, long samples);
}
