/**
 * systemd's readiness and watchdog notifications. Start at {@code SystemdComponent}.
 */
@NullMarked
package org.skybridge.systemd;

import org.jspecify.annotations.NullMarked;
