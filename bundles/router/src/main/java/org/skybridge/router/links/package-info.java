/**
 * The lowest layer: the attached links, the plan's rules, and the findings about drops. Start at {@link
 * org.skybridge.router.links.RoutingTable}.
 */
@NullMarked
package org.skybridge.router.links;

import org.jspecify.annotations.NullMarked;
