/**
 * What links need of the operating system, behind an interface that the simulation replaces. Start at {@link
 * org.skybridge.link.host.Host}.
 */
@NullMarked
package org.skybridge.link.host;

import org.jspecify.annotations.NullMarked;
