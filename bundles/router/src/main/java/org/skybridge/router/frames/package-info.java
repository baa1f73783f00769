/** Finds the routes of frames that a protocol forwards itself, such as MAVLink's. Start at {@code FrameSwitch}. */
@NullMarked
package org.skybridge.router.frames;

import org.jspecify.annotations.NullMarked;
