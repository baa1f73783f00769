/**
 * Routes service calls: which server gets a call, its queue, and the way back for its reply. Start at {@link
 * org.skybridge.router.calls.CallResolver}.
 */
@NullMarked
package org.skybridge.router.calls;

import org.jspecify.annotations.NullMarked;
