package org.skybridge.dds;

import static org.junit.Assert.assertTrue;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Datagrams;
import org.skybridge.testkit.FakeStore;

/** Hosts, UDP and multicast in memory, for gateways that share a virtual clock. */
final class FakeNetwork {
    static final long MS = Rtps.MILLISECOND_NS;
    static final long SECOND = Rtps.SECOND_NS;
    static final int UNICAST = -1;

    /** A datagram on its way. */
    static final class Packet {
        final Host host;
        final InetSocketAddress from;
        final InetSocketAddress to;
        final int ttl;
        final byte[] bytes;
        long sentNs;

        Packet(Host host, InetSocketAddress from, InetSocketAddress to, int ttl, ByteBuffer datagram) {
            this.host = host;
            this.from = from;
            this.to = to;
            this.ttl = ttl;
            bytes = new byte[datagram.remaining()];
            datagram.get(datagram.position(), bytes);
        }

        /** The bodies of its submessages of one kind that concern a topic's writer, not discovery. */
        List<ByteBuffer> user(int id) {
            List<ByteBuffer> found = new ArrayList<>();
            ByteBuffer in = little(bytes);
            for (int at = Rtps.HEADER_BYTES; at < bytes.length; at += 4 + Rtps.u16(in, at + 2, true)) {
                int writerKindAt = at + (id == Rtps.DATA || id == Rtps.DATA_FRAG ? 15 : 11);
                if (bytes[at] == id && bytes[writerKindAt] == Rtps.KEYLESS_WRITER) {
                    found.add(in.slice(at + 4, Rtps.u16(in, at + 2, true)).order(ByteOrder.LITTLE_ENDIAN));
                }
            }
            return found;
        }

        boolean isFor(Host receiver, int port) {
            boolean routed =
                    receiver == host ? host.owns(to.getAddress()) : receiver.addresses.contains(to.getAddress());
            return routed && to.getPort() == port;
        }

        boolean hasSample() {
            return !user(Rtps.DATA).isEmpty() || !user(Rtps.DATA_FRAG).isEmpty();
        }
    }

    /** One machine, with loopback and the addresses in its list. */
    final class Host implements Datagrams {
        final List<InetAddress> addresses = new ArrayList<>();
        final Map<Integer, Receiver> ports = new HashMap<>();
        final Map<Integer, InetAddress> boundTo = new HashMap<>();
        final List<Member> members = new ArrayList<>();
        final List<Sender> senders = new ArrayList<>();
        int connects;
        private int lastFreePort = 45_000;
        boolean sendersFail;

        Gateway gateway() {
            return gateway(Map.of(), Map.of());
        }

        Gateway gateway(String range) {
            return gateway(Map.of("range", range), Map.of());
        }

        Gateway gateway(Map<String, String> options, Map<String, String> environment) {
            return unstarted().start(new DdsProtocol(), options, environment);
        }

        Gateway unstarted() {
            Gateway gateway = new Gateway();
            gateway.link.datagrams = this;
            gateway.link.advance(elapsedNs);
            gateways.add(gateway);
            return gateway;
        }

        /** Ends a gateway as a kill does, and starts the next one with what it had saved. */
        Gateway restart(Gateway killed) {
            gateways.remove(killed);
            FakeStore saved = killed.link.store.afterKill(peer -> peer);
            Predicate<Packet> before = loses;
            loses = packet -> true;
            killed.engine.close();
            loses = before;
            Gateway next = unstarted();
            next.link.store = saved;
            return next.start(new DdsProtocol(), Map.of(), Map.of());
        }

        boolean owns(InetAddress address) {
            return address.isLoopbackAddress() || addresses.contains(address);
        }

        @Override
        public List<InetAddress> localAddresses() {
            List<InetAddress> all = new ArrayList<>(addresses);
            all.add(Hosts.LOOPBACK);
            return all;
        }

        @Override
        public Socket bind(InetSocketAddress address, Receiver receiver) {
            int port = address.getPort() == 0 ? ++lastFreePort : address.getPort();
            if (ports.putIfAbsent(port, receiver) != null) {
                return null;
            }
            boundTo.put(port, address.getAddress());
            return new Socket() {
                @Override
                public boolean send(ByteBuffer datagram, InetSocketAddress to) {
                    if (tap != null) {
                        tap.accept(datagram, to);
                        return true;
                    }
                    InetAddress source = address.getAddress().isLoopbackAddress() || owns(to.getAddress())
                            ? Hosts.LOOPBACK
                            : addresses.get(0);
                    return post(new Packet(Host.this, new InetSocketAddress(source, port), to, UNICAST, datagram));
                }

                @Override
                public void readInBackground() {}

                @Override
                public void drain() {
                    for (Packet packet :
                            Stream.concat(later.stream(), inFlight.stream()).toList()) {
                        if (packet.isFor(Host.this, port) && (later.remove(packet) || inFlight.remove(packet))) {
                            deliver(packet, Host.this);
                        }
                    }
                }

                @Override
                public boolean multicast(ByteBuffer datagram, InetSocketAddress group, InetAddress via, int ttl) {
                    return tap != null
                            || post(new Packet(Host.this, new InetSocketAddress(via, port), group, ttl, datagram));
                }

                @Override
                public void close() {
                    ports.remove(port, receiver);
                }
            };
        }

        @Override
        public List<InetAddress> addressesOfInterface(InetAddress local) {
            return List.of(local);
        }

        @Override
        public InetAddress sourceAddressFor(InetAddress host) {
            return addresses.get(0);
        }

        @Override
        public Sender connect(InetSocketAddress to) {
            assertTrue(owns(to.getAddress()));
            Socket socket = bind(new InetSocketAddress(Hosts.LOOPBACK, 50_000 + ++connects), (bytes, from, ns) -> {});
            Sender sender = new Sender() {
                @Override
                public boolean send(ByteBuffer datagram) {
                    return !sendersFail && socket.send(datagram, to);
                }

                @Override
                public void close() {
                    socket.close();
                    senders.remove(this);
                }
            };
            senders.add(sender);
            return sender;
        }

        @Override
        public Handle join(InetSocketAddress group, List<InetAddress> via, Receiver receiver) {
            Member member = new Member(group, via, receiver);
            members.add(member);
            return () -> members.remove(member);
        }
    }

    record Member(InetSocketAddress group, List<InetAddress> via, Datagrams.Receiver receiver) {}

    final List<Packet> sent = new ArrayList<>();
    Predicate<Packet> loses = packet -> false;
    /** For how long before a packet the receiver has not looked at its socket. */
    long stalledNs;
    /** Holds a packet back until the next step. */
    Predicate<Packet> delays = packet -> false;
    /** If set, it gets every unicast datagram in place of the network. */
    BiConsumer<ByteBuffer, InetSocketAddress> tap;

    private final List<Host> hosts = new ArrayList<>();
    private final List<Gateway> gateways = new ArrayList<>();
    private final Queue<Packet> inFlight = new ArrayDeque<>();
    private final List<Packet> later = new ArrayList<>();
    private long elapsedNs;

    static ByteBuffer little(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** What a packet that starts with a participant's announcement says; null for any other. */
    static ParticipantData announcedBy(Packet packet) {
        ByteBuffer in = little(packet.bytes);
        int at = Rtps.HEADER_BYTES + Submessages.INFO_TS_BYTES;
        if (in.get(Rtps.HEADER_BYTES) != Rtps.INFO_TS || Rtps.octets(in, at + 12) != Rtps.SPDP_WRITER) {
            return null;
        }
        Change change = new Change().payload(in, at + 24, packet.bytes.length - at - 24);
        return ParticipantData.read(change, Guid.read(in, 8).with(Rtps.PARTICIPANT));
    }

    /** An address of 192.0.2.0/24, which is kept for examples. */
    static InetAddress address(int number) {
        return Rtps.ipv4(0xc0000200 + number);
    }

    Host host() {
        Host host = new Host();
        hosts.add(host);
        host.addresses.add(address(hosts.size()));
        return host;
    }

    boolean post(Packet packet) {
        packet.sentNs = nowNs();
        sent.add(packet);
        return loses.test(packet) || inFlight.add(packet);
    }

    long nowNs() {
        return gateways.isEmpty() ? 0 : gateways.get(0).nowNs();
    }

    void run(long nanos) {
        long stepNs = nanos > SECOND ? 20 * MS : MS;
        settle();
        for (long leftNs = nanos; leftNs > 0; leftNs -= stepNs) {
            elapsedNs += stepNs;
            gateways.forEach(gateway -> gateway.link.advance(stepNs));
            settle();
        }
    }

    /** Ends turns and delivers until all is quiet, with no time passing. */
    void settle() {

        gateways.forEach(gateway -> gateway.link.endTurn());
        for (int hops = 0; !inFlight.isEmpty(); hops++) {
            assertTrue("the network never falls quiet", hops < 100_000);
            Packet packet = inFlight.remove();
            if (delays.test(packet)) {
                later.add(packet);
            } else {
                hosts.forEach(host -> deliver(packet, host));
                gateways.forEach(gateway -> gateway.link.endTurn());
            }
        }
        inFlight.addAll(later);
        later.clear();
    }

    private void deliver(Packet packet, Host host) {
        boolean sameHost = host == packet.host;
        InetAddress source = packet.from.getAddress();
        InetAddress target = packet.to.getAddress();
        if (packet.ttl == UNICAST) {
            Datagrams.Receiver receiver = host.ports.get(packet.to.getPort());
            InetAddress bound = host.boundTo.get(packet.to.getPort());
            if (packet.isFor(host, packet.to.getPort())
                    && receiver != null
                    && (bound.isAnyLocalAddress() || bound.equals(target))) {
                receiver.onDatagram(little(packet.bytes), packet.from, nowNs() - stalledNs);
            }
            return;
        }
        boolean leavesHost = packet.ttl > 0 && !source.isLoopbackAddress();
        for (Member member : List.copyOf(host.members)) {
            boolean hears = sameHost
                    ? packet.ttl == 0 && member.via().contains(source)
                    : leavesHost && !member.via().contains(Hosts.LOOPBACK);
            if (hears && member.group().equals(packet.to)) {
                member.receiver().onDatagram(little(packet.bytes), packet.from, nowNs());
            }
        }
    }
}
