/** {@code sky:record} and {@code skybridge replay}. The file format is in {@code docs/recording.md}. */
@NullMarked
package org.skybridge.record;

import org.jspecify.annotations.NullMarked;
