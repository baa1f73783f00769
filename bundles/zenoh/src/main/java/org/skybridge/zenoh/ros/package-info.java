/**
 * The gateway's own publishers, subscribers and services on a Zenoh link, its part of the ROS graph, and the claims of
 * zenoh-pico vehicles. Start at {@code ZenohNetwork}, which the gateway's router calls.
 */
@NullMarked
package org.skybridge.zenoh.ros;

import org.jspecify.annotations.NullMarked;
