/** Opens serial ports and makes pseudo-terminals. Start at {@link org.skybridge.transport.serial.SerialTransport}. */
@NullMarked
package org.skybridge.transport.serial;

import org.jspecify.annotations.NullMarked;
