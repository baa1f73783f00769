/** Forwards addressed frames, such as MAVLink's, between links. See {@link org.skybridge.router.frames.FrameSwitch}. */
@NullMarked
package org.skybridge.router.frames;

import org.jspecify.annotations.NullMarked;
