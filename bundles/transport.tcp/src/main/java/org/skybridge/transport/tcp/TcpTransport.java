package org.skybridge.transport.tcp;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.support.Sockets;

/** {@code tcp://HOST:PORT} connects; {@code tcp-listen://[HOST]:PORT} lets devices connect. */
@Component
public final class TcpTransport implements Transport {
    private static final String DIAL = "tcp";
    private static final String LISTEN = "tcp-listen";

    @Override
    public Set<String> schemes() {
        return Set.of(DIAL, LISTEN);
    }

    @Override
    public Medium medium() {
        return Medium.STREAM;
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters();
        uri.hostAndPort();
    }

    @Override
    public Port open(LinkUri uri) throws IOException {
        List<InetSocketAddress> addresses = Sockets.resolve(uri.hostAndPort());
        if (uri.scheme().equals(LISTEN)) {
            return new Port.Listener(Sockets.listen(addresses.get(0)));
        }
        SocketChannel channel = Sockets.dial(addresses);
        return new Port.Stream(channel, channel);
    }
}
