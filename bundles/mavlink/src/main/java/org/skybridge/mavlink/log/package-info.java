/** Telemetry logs, and the flight logs that autopilots stream. Start at {@code Logs}. */
@NullMarked
package org.skybridge.mavlink.log;

import org.jspecify.annotations.NullMarked;
