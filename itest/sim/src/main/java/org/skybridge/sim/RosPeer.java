package org.skybridge.sim;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Datagrams;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.route.Network;
import org.skybridge.dds.DdsProtocol;
import org.skybridge.sim.machine.Wiring;

/** A DDS participant, on the gateway's host or on another. */
class RosPeer extends EnginePeer implements Datagrams {
    private final boolean remote;
    private final List<Wiring.FarSocket> sockets = new ArrayList<>();

    RosPeer(Scene scene, String name, boolean remote) {
        super(scene, name, "ros");
        this.remote = remote;
    }

    @Override
    Protocol protocol() {
        return new DdsProtocol(world.random);
    }

    @Override
    Map<String, String> options() {
        return Map.of("range", "localhost", "peers", remote ? Wiring.GATEWAY.getHostAddress() : "");
    }

    @Override
    Network network() {
        return scene.numbered(super.network());
    }

    @Override
    boolean repairs() {
        return true;
    }

    @Override
    boolean sharesClock() {
        return !remote;
    }

    @Override
    void connect() {
        context.datagrams = this;
    }

    @Override
    void flush() {}

    @Override
    void disconnect() {
        sockets.forEach(Handle::close);
        sockets.clear();
    }

    @Override
    public List<InetAddress> localAddresses() {
        return List.of(Wiring.LOOPBACK, remote ? Wiring.OTHER_HOST : Wiring.GATEWAY);
    }

    @Override
    public List<InetAddress> addressesOfInterface(InetAddress local) {
        return List.of(local);
    }

    @Override
    public InetAddress sourceAddressFor(InetAddress host) {
        return localAddresses().get(1);
    }

    @Override
    public Sender connect(InetSocketAddress to) {
        return null;
    }

    @Override
    public Socket bind(InetSocketAddress address, Receiver receiver) {
        Wiring.FarSocket socket = scene.wiring.bind(
                new InetSocketAddress(
                        remote ? Wiring.OTHER_HOST : Wiring.LOOPBACK,
                        address.getPort() == 0 ? scene.wiring.freePort() : address.getPort()),
                line,
                (bytes, from) -> turn(() -> receiver.onDatagram(Wiring.little(bytes), from, context.nowNs())));
        if (socket == null) {
            return null;
        }
        sockets.add(socket);
        return new Socket() {
            @Override
            public boolean send(ByteBuffer datagram, InetSocketAddress to) {
                socket.send(Wiring.copy(datagram), to);
                return true;
            }

            @Override
            public void readInBackground() {}

            @Override
            public void drain() {}

            @Override
            public boolean multicast(ByteBuffer datagram, InetSocketAddress group, InetAddress via, int ttl) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void close() {
                socket.close();
            }
        };
    }

    @Override
    public Handle join(InetSocketAddress group, List<InetAddress> via, Receiver receiver) throws IOException {
        throw new IOException("the simulation has no multicast");
    }
}
