/**
 * The sending side of a byte stream: pacing, the queue of frames, and taking old samples back when a line stops. Start
 * at {@link org.skybridge.link.output.ConnectionOutput}.
 */
@NullMarked
package org.skybridge.link.output;

import org.jspecify.annotations.NullMarked;
