/** The cooperative loop. */
@NullMarked
package org.skybridge.scheduler;

import org.jspecify.annotations.NullMarked;
