/** DDS-XRCE as eProsima, PX4 and micro-ROS speak it. Both roles share the codec and {@code Streams}. */
@NullMarked
package org.skybridge.xrce;

import org.jspecify.annotations.NullMarked;
