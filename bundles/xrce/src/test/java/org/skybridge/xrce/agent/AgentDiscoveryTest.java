package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.link.Datagrams;
import org.skybridge.testkit.FakeLink;

/** A host with loopback, 10.0.0.1 and 10.1.0.1. */
public class AgentDiscoveryTest implements Datagrams, Datagrams.Socket {
    /** What eProsima's client sends. */
    private static final String GET_INFO = "80000000" + "02010800" + "0009fffd03000000";

    private final FakeLink link = new FakeLink();
    private final List<InetAddress> local =
            new ArrayList<>(List.of(host("127.0.0.1"), host("10.0.0.1"), host("10.1.0.1")));
    private final List<String> open = new ArrayList<>();
    private Receiver receiver;
    private String answer;

    private static InetAddress host(String text) {
        return new InetSocketAddress(text, 0).getAddress();
    }

    private AgentDiscovery start() {
        link.datagrams = this;
        AgentDiscovery discovery = new AgentDiscovery(link, 7400);
        link.endTurn();
        return discovery;
    }

    /** The answer's one locator in hexadecimal, or null. */
    private String ask(String listening, String client) {
        link.listenAddresses = List.of(new InetSocketAddress(listening, 0x22b8));
        answer = null;
        receiver.onDatagram(
                ByteBuffer.wrap(HexFormat.of().parseHex(GET_INFO)).order(ByteOrder.LITTLE_ENDIAN),
                new InetSocketAddress(client, 5000),
                0);
        return answer == null ? null : answer.substring(answer.length() - 24);
    }

    @Test
    public void onlyAClientThatCanReachTheLinkIsToldItsAddress() {
        start();
        assertEquals("01000000" + "01" + "0a010001" + "00b822", ask("0.0.0.0", "10.1.0.9"));
        assertEquals("01000000" + "01" + "0a000001" + "00b822", ask("10.0.0.1", "10.0.0.9"));
        assertEquals("01000000" + "01" + "7f000001" + "00b822", ask("127.0.0.1", "10.0.0.1"));
        assertEquals(null, ask("10.0.0.1", "10.1.0.9"));
        assertEquals(null, ask("127.0.0.1", "10.0.0.9"));
    }

    @Test
    public void itListensOnAnAddressThatComesLaterAndClosesAll() {
        AgentDiscovery discovery = start();
        local.add(host("10.2.0.1"));
        link.advance(3 * AgentRig.SECOND);
        assertEquals(List.of("10.2.0.1 []", "239.255.0.2 [/10.2.0.1]"), open.subList(6, open.size()));
        discovery.close();
        assertEquals(List.of(), open);
    }

    @Override
    public List<InetAddress> localAddresses() {
        return List.copyOf(local);
    }

    @Override
    public List<InetAddress> addressesOfInterface(InetAddress address) {
        return List.of(address);
    }

    @Override
    public InetAddress sourceAddressFor(InetAddress far) {
        return host(far.getHostAddress().replaceFirst("\\d+$", "1"));
    }

    @Override
    public Socket bind(InetSocketAddress address, Receiver ignored) {
        return this;
    }

    @Override
    public Sender connect(InetSocketAddress to) {
        return null;
    }

    @Override
    public Handle join(InetSocketAddress group, List<InetAddress> via, Receiver joined) {
        String name = group.getHostString() + " " + via;
        receiver = joined;
        open.add(name);
        return () -> open.remove(name);
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) {
        byte[] bytes = new byte[datagram.remaining()];
        datagram.get(datagram.position(), bytes);
        answer = HexFormat.of().formatHex(bytes);
        return true;
    }

    @Override
    public boolean multicast(ByteBuffer datagram, InetSocketAddress group, InetAddress via, int ttl) {
        throw new AssertionError();
    }

    @Override
    public void readInBackground() {}

    @Override
    public void drain() {}

    @Override
    public void close() {}
}
