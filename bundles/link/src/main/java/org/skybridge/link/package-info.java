/**
 * Named links: each joins a protocol's engine to its ports, and lets either be replaced. Start at {@link
 * org.skybridge.link.LinkManager}, which applies a plan, and then {@link org.skybridge.link.Link}.
 *
 * <p>Imports point down this list: exchange, failover and store; peer; wire; output, socket and diagnosis; context; host.
 */
@NullMarked
package org.skybridge.link;

import org.jspecify.annotations.NullMarked;
