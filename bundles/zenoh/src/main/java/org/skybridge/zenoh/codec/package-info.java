/** Zenoh's bytes and key expressions. Nothing here knows of sessions. */
@NullMarked
package org.skybridge.zenoh.codec;

import org.jspecify.annotations.NullMarked;
