package org.skybridge.link.wire;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.skybridge.api.wire.Port;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.output.StreamChannels;

/** A serial port, or a connection that this side made. */
final class StreamWire extends Wire {
    StreamWire(WireOwner owner, LinkAddress address, Port port) throws IOException {
        super(owner, address, port);
        StreamChannels channels = port instanceof Port.Stream stream
                ? StreamChannels.of(stream.selectable(), stream.bytes())
                : StreamChannels.of((Port.Device) port);
        onlyPath = new Connection(this, address.uri().target(), channels, (connection, reason) -> fail(reason));
    }

    @Override
    public List<PeerPath> paths() {
        return List.of(Objects.requireNonNull(onlyPath));
    }
}
