/**
 * The framings: state machines that find frames in bytes, and their encoders. Each has a {@code Framing} service that
 * makes one codec for each connection. Start at {@link org.skybridge.frame.LengthPrefixCodec}, the simplest.
 */
@NullMarked
package org.skybridge.frame;

import org.jspecify.annotations.NullMarked;
