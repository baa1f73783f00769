package org.skybridge.api;

import org.osgi.annotation.versioning.ConsumerType;

/** Something that is held until closed. Closing twice is harmless. */
@ConsumerType
public interface Handle extends AutoCloseable {
    @Override
    void close();
}
