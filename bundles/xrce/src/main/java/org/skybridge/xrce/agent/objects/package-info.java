/**
 * The objects that a device creates, and the router's writers, readers, servers and clients for them. Start at {@link
 * org.skybridge.xrce.agent.objects.DeviceObjects}.
 */
@NullMarked
package org.skybridge.xrce.agent.objects;

import org.jspecify.annotations.NullMarked;
