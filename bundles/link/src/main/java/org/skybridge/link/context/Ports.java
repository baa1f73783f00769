package org.skybridge.link.context;

import java.io.Closeable;
import java.io.IOException;
import java.security.ProtectionDomain;
import java.util.stream.Stream;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What can be done with any kind of port. */
public final class Ports {
    private static final Logger LOG = LoggerFactory.getLogger(Ports.class);

    private Ports() {}

    /** For a port that never became a wire. */
    public static void discard(Port port) {
        partsOf(port).filter(Closeable.class::isInstance).forEach(part -> close((Closeable) part));
    }

    /** Whether the port has objects of the transport's own classes. Bundles may share a loader, but never a domain. */
    public static boolean needs(Port port, Transport transport) {
        ProtectionDomain bundle = transport.getClass().getProtectionDomain();
        return partsOf(port).anyMatch(part -> part != null && part.getClass().getProtectionDomain() == bundle);
    }

    private static Stream<?> partsOf(Port port) {
        if (port instanceof Port.Device device) {
            return Stream.of(device.file());
        } else if (port instanceof Port.Packets packets) {
            return Stream.of(packets.file(), packets.format());
        } else if (port instanceof Port.Stream stream) {
            return Stream.of(stream.bytes(), stream.selectable());
        } else if (port instanceof Port.Listener listener) {
            return Stream.of(listener.channel(), listener.security());
        }
        return Stream.of(((Port.Datagram) port).channel());
    }

    public static void close(Closeable channel) {
        try {
            channel.close();
        } catch (IOException e) {
            LOG.debug("closing a channel: {}", e.toString());
        }
    }
}
