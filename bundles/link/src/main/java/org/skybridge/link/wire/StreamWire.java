package org.skybridge.link.wire;

import java.io.IOException;
import java.security.ProtectionDomain;
import java.util.Collection;
import java.util.List;
import org.skybridge.api.wire.Port;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.output.StreamChannels;

/** A serial port, or a connection that this side made. */
final class StreamWire extends Wire {
    private final Connection connection;

    StreamWire(LinkScope link, WireListener listener, LinkAddress address, Port port) throws IOException {
        super(link, listener, address, port instanceof Port.Device device ? device.bytesPerSecond() : 0);
        StreamChannels channels = port instanceof Port.Stream stream
                ? StreamChannels.of(stream.selectable(), stream.bytes())
                : StreamChannels.of((Port.Device) port);
        connection = new Connection(this, address.uri().target(), channels, reason -> listener.onLost(this, reason));
        // A session that is moving here must not be told to start again.
        if (!link.dials() && !listener.hasSessions()) {
            connection.greet();
        }
    }

    @Override
    public Collection<Connection> paths() {
        return List.of(connection);
    }

    @Override
    public PeerPath onlyPath() {
        return connection;
    }

    @Override
    public void drain() {
        connection.read(DRAIN_READS);
    }

    @Override
    public void reconfigure() {
        connection.reconfigure();
    }

    @Override
    public boolean isMadeBy(ProtectionDomain bundle) {
        StreamChannels channels = connection.channels();
        return channels.bytes().getClass().getProtectionDomain() == bundle
                || channels.selectable().getClass().getProtectionDomain() == bundle;
    }

    @Override
    void release() {
        connection.close();
    }
}
