/**
 * Zenoh's bytes and key expressions. Nothing here knows of sessions. Start at {@code Zenoh} for the message ids, or at
 * {@code KeyExpr} for matching.
 */
@NullMarked
package org.skybridge.zenoh.codec;

import org.jspecify.annotations.NullMarked;
