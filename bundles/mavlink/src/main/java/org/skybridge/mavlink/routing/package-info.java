/** Learns who is behind each peer, and forwards frames. Start at {@code MavlinkEngine}. */
@NullMarked
package org.skybridge.mavlink.routing;

import org.jspecify.annotations.NullMarked;
