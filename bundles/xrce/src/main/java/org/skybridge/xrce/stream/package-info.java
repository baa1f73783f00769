/**
 * A session's best-effort and reliable streams, for both roles: order, repeats, fragments and expiry. Start at {@link
 * org.skybridge.xrce.stream.Streams}.
 */
@NullMarked
package org.skybridge.xrce.stream;

import org.jspecify.annotations.NullMarked;
