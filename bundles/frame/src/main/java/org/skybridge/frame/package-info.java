/** The framings: state machines that find frames in bytes, and their encoders. */
@NullMarked
package org.skybridge.frame;

import org.jspecify.annotations.NullMarked;
