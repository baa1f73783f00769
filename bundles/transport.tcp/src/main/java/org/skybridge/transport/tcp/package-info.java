/** The TCP transport. */
@NullMarked
package org.skybridge.transport.tcp;

import org.jspecify.annotations.NullMarked;
