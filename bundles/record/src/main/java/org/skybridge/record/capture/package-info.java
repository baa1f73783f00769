/**
 * Follows topics and writes them to files. Start at {@code Recording}, then {@code BlackBox}.
 */
@NullMarked
package org.skybridge.record.capture;

import org.jspecify.annotations.NullMarked;
