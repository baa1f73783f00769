/**
 * Open ports. A wire turns a port's bytes into frames, and has one path to each far end. It knows nothing of sessions.
 * Start at {@link org.skybridge.link.wire.Wire}.
 */
@NullMarked
package org.skybridge.link.wire;

import org.jspecify.annotations.NullMarked;
