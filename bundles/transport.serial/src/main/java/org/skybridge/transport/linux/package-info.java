/** The C library, for the transports that open what the JDK cannot. Each of their bundles holds its own copy. */
@NullMarked
package org.skybridge.transport.linux;

import org.jspecify.annotations.NullMarked;
