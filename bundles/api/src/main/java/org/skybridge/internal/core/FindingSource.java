package org.skybridge.internal.core;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.health.Finding;

/**
 * Findings that belong to no link, such as a full disk. The doctor holds every such service, so register it by hand
 * and only while the feature is in use. Any thread; it must not block.
 */
@ConsumerType
public interface FindingSource {
    List<Finding> findings();
}
