/**
 * The protocol {@code xrce-client}, which reaches ROS 2 through another agent. Start at {@link
 * org.skybridge.xrce.client.ClientEngine}.
 */
@NullMarked
package org.skybridge.xrce.client;

import org.jspecify.annotations.NullMarked;
