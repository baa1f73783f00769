package org.skybridge.internal.core;

import org.skybridge.api.call.Service;

/**
 * A service that a device serves, or that a network has reported.
 *
 * @param server a link's name, then a slash and the device's where there is one
 * @param service as its link knows it, namespace included
 */
public record ServiceInfo(String server, Service service) {}
