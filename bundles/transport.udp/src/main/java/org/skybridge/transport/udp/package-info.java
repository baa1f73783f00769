/** Opens UDP sockets, in {@link org.skybridge.transport.udp.UdpTransport}. */
@NullMarked
package org.skybridge.transport.udp;

import org.jspecify.annotations.NullMarked;
