package org.skybridge.link.wire;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.skybridge.link.context.LinkScope;

/**
 * Whom a wire reports to. On the loop.
 *
 * @param onLost the whole wire has ended for the given reason, and is to be closed
 * @param onUnreachable nobody listens at the far end of a connected datagram socket
 */
public record WireOwner(
        LinkScope link, PathListener peers, BiConsumer<Wire, String> onLost, Consumer<Wire> onUnreachable) {}
