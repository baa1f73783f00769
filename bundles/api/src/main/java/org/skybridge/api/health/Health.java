package org.skybridge.api.health;

import org.osgi.annotation.versioning.ProviderType;

/** Where one link's losses and findings go. On the loop. */
@ProviderType
public interface Health {
    /** The counter of dropped frames or samples for a reason, in snake case. Look it up once and keep it. */
    Counter drops(String reason);

    /** Raises a {@link Finding}, and logs it unless the same code and subject stand already. Not for each sample. */
    void raise(String code, String subject, String problem, String advice);

    void clear(String code, String subject);
}
