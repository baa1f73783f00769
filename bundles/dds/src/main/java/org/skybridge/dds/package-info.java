/** The {@code dds} protocol: the part of RTPS that ROS 2 uses. All but {@link DdsProtocol} is on the loop. */
@NullMarked
package org.skybridge.dds;

import org.jspecify.annotations.NullMarked;
