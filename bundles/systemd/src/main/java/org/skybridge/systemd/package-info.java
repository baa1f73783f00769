/** systemd's readiness and watchdog notifications. */
@NullMarked
package org.skybridge.systemd;

import org.jspecify.annotations.NullMarked;
