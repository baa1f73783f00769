/** The serial transport. */
@NullMarked
package org.skybridge.transport.serial;

import org.jspecify.annotations.NullMarked;
