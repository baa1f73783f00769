/**
 * The lowest layer: the plan's rules, the attached links, and the findings about drops. Start at {@link
 * org.skybridge.router.rules.RoutingTable}.
 */
@NullMarked
package org.skybridge.router.rules;

import org.jspecify.annotations.NullMarked;
