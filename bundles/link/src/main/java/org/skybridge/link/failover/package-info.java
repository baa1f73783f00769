/**
 * Keeps the best of a link's addresses open: retries, failover, and closing the old wire after a swap. Start at {@link
 * org.skybridge.link.failover.WireSupervisor}.
 */
@NullMarked
package org.skybridge.link.failover;

import org.jspecify.annotations.NullMarked;
