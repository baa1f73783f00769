/**
 * ROS 2's topics, services and graph, as the router's outlets, inlets and calls on RTPS endpoints. Start at {@code
 * RosDomain}.
 */
@NullMarked
package org.skybridge.dds.ros;

import org.jspecify.annotations.NullMarked;
