/** The UDP transport. */
@NullMarked
package org.skybridge.transport.udp;

import org.jspecify.annotations.NullMarked;
