package org.skybridge.sim.machine;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Medium;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;

/** Opens virtual channels under the schemes of the real transports. */
record VirtualTransport(Wiring wiring, Medium medium) implements Transport {
    @Override
    public Set<String> schemes() {
        return switch (medium) {
            case SERIAL -> Set.of("serial");
            case STREAM -> Set.of("tcp", "tcp-listen");
            case DATAGRAM -> Set.of("udp", "udp-listen");
        };
    }

    @Override
    public void check(LinkUri uri) {
        uri.allowParameters();
    }

    @Override
    public Port open(LinkUri uri) throws IOException {
        return switch (uri.scheme()) {
            case "udp" -> new Port.Datagram(new VirtualDatagramChannel(wiring).connect(onLoopback(uri)));
            case "udp-listen" -> new Port.Datagram(new VirtualDatagramChannel(wiring).bind(onLoopback(uri)));
            case "tcp-listen" ->
                new Port.Listener(new VirtualListener(wiring, onLoopback(uri).getPort()));
            default -> {
                Plug plug = wiring.waiting.get(uri.target());
                if (plug == null) {
                    throw new PortAbsentException("it is not there");
                }
                VirtualStream stream = plug.accept();
                yield new Port.Stream(stream, stream);
            }
        };
    }

    private static InetSocketAddress onLoopback(LinkUri uri) {
        return new InetSocketAddress(Wiring.LOOPBACK, uri.hostAndPort().getPort());
    }
}
