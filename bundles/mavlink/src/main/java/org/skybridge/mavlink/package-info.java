/** MAVLink's services. Start at {@code MavlinkProtocol}. */
@NullMarked
package org.skybridge.mavlink;

import org.jspecify.annotations.NullMarked;
