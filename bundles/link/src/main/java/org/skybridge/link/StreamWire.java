package org.skybridge.link;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.skybridge.api.wire.Port;

/** A serial port, or a connection that this side made. */
final class StreamWire extends Wire {
    private final Connection connection;

    StreamWire(LinkScope link, WireListener listener, Address address, Port port) throws IOException {
        super(link, listener, address, port instanceof Port.Device device ? device.bytesPerSecond() : 0);
        Conduit conduit = port instanceof Port.Stream stream
                ? Conduit.of(stream.selectable(), stream.bytes())
                : Conduit.of((Port.Device) port);
        connection = new Connection(this, address.uri().target(), conduit, reason -> listener.onLost(this, reason));
        // A session that is moving here must not be told to start again.
        if (!link.dials() && !listener.hasSessions()) {
            connection.greet();
        }
    }

    @Override
    Collection<Connection> lanes() {
        return List.of(connection);
    }

    @Override
    Lane onlyLane() {
        return connection;
    }

    @Override
    void drain() {
        connection.read(DRAIN_READS);
    }

    @Override
    void reconfigure() {
        connection.reconfigure();
    }

    @Override
    boolean isMadeBy(ClassLoader loader) {
        Conduit conduit = connection.conduit();
        return conduit.bytes().getClass().getClassLoader() == loader
                || conduit.selectable().getClass().getClassLoader() == loader;
    }

    @Override
    void release() {
        connection.close();
    }
}
