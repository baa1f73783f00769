package org.skybridge.internal.core;

import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Sample;

/**
 * Sees each request that the router hands to a device, and each reply. The router holds every such service, so register
 * it by hand and only while it is needed. On the loop.
 */
@ConsumerType
public interface CallObserver {
    /** The message is borrowed. The device's name is empty where its link is a network. */
    void onCall(String link, String device, Service service, boolean isReply, Sample message, long nowNs);
}
