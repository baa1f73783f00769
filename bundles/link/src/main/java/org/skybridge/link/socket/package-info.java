/**
 * UDP sockets on the loop, for links and for protocols that open their own, and the dating of input. Start at {@link
 * org.skybridge.link.socket.UdpSocket}.
 */
@NullMarked
package org.skybridge.link.socket;

import org.jspecify.annotations.NullMarked;
