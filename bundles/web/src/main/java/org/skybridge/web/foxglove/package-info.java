/**
 * Foxglove's WebSocket protocol. Start at {@code FoxgloveSession}.
 */
@NullMarked
package org.skybridge.web.foxglove;

import org.jspecify.annotations.NullMarked;
