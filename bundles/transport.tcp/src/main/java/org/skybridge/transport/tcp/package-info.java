/** Opens TCP connections and listeners, in {@link org.skybridge.transport.tcp.TcpTransport}. */
@NullMarked
package org.skybridge.transport.tcp;

import org.jspecify.annotations.NullMarked;
