/** The CAN FD transport. Start at {@link org.skybridge.transport.can.CanTransport}. */
@NullMarked
package org.skybridge.transport.can;

import org.jspecify.annotations.NullMarked;
