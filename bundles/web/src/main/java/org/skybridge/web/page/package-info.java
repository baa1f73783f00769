/**
 * What our own page and the gateway say to each other. Start at {@code PageSession}; the page itself is among the resources.
 */
@NullMarked
package org.skybridge.web.page;

import org.jspecify.annotations.NullMarked;
