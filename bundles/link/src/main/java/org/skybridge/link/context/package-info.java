/**
 * What every part of a link is given: the loop, the installed providers, a checked address, and the link's counters and
 * findings. Start at {@link org.skybridge.link.context.LinkScope}.
 */
@NullMarked
package org.skybridge.link.context;

import org.jspecify.annotations.NullMarked;
