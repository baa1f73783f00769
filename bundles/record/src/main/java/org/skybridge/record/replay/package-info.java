/**
 * {@code skybridge replay}: publishes a recording again. Start at {@code Replay}, then {@code Player}.
 */
@NullMarked
package org.skybridge.record.replay;

import org.jspecify.annotations.NullMarked;
