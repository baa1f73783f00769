/**
 * Stands between the engines and the router, so that the router's bundle can be replaced with no loss. Start at {@link
 * org.skybridge.link.exchange.ReplaceableRouter}.
 */
@NullMarked
package org.skybridge.link.exchange;

import org.jspecify.annotations.NullMarked;
