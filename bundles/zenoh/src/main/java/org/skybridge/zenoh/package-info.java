/** Zenoh sessions, the routing among them, and their place in the gateway. */
@NullMarked
package org.skybridge.zenoh;

import org.jspecify.annotations.NullMarked;
