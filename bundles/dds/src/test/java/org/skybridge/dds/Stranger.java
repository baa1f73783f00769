package org.skybridge.dds;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.FakeLink;

/** A remote participant that says just what a test tells it to. */
final class Stranger {
    static final int PORT = 40_000;
    static final int WRITER = 0x103;
    static final int READER = 0x204;

    final Guid guid;
    InetSocketAddress target = new InetSocketAddress(Hosts.LOOPBACK, Rtps.unicastPort(0, 0));
    int vendor = Rtps.VENDOR_UNREGISTERED;

    private final FakeNetwork network;
    final FakeNetwork.Host host;
    private final Map<Integer, Long> announced = new HashMap<>();
    private int count;

    Stranger(FakeNetwork network, FakeNetwork.Host host, int number) {
        this(network, host, new Guid(0x7777_0000_0000_0000L + number, 1, Rtps.PARTICIPANT));
    }

    Stranger(FakeNetwork network, FakeNetwork.Host host, Guid guid) {
        this.network = network;
        this.host = host;
        this.guid = guid;
    }

    long wallNs() {
        return FakeLink.EPOCH_NS + network.nowNs();
    }

    Stranger hello() {
        return hello(0, "", new InetSocketAddress(Hosts.LOOPBACK, PORT));
    }

    Stranger hello(int domain, String tag, InetSocketAddress... locators) {
        List<InetSocketAddress> all = List.of(locators);
        ParameterWriter list = new ParticipantData(
                        guid, domain, "", "stranger", 100 * Rtps.SECOND_NS, all, all, Map.of(), Mark.NONE)
                .write()
                .string(Parameters.DOMAIN_TAG, tag);
        send(out -> Submessages.data(out, 0, Rtps.SPDP_WRITER, list.toChange(1, wallNs())));
        return this;
    }

    /** An announcement, to which a test may add policies. */
    ParameterWriter describe(int entity, String topic, String type, Qos qos) {
        return EndpointData.of(guid.with(entity), new Topic(0, topic, type, qos), Mark.NONE)
                .write();
    }

    Stranger announce(int entity, String topic, Qos qos) {
        return announce(entity, describe(entity, topic, Gateway.TYPE, qos));
    }

    Stranger announce(int entity, ParameterWriter list) {
        return discover(entity, sequence -> list.toChange(sequence, wallNs()));
    }

    Stranger withdraw(int entity) {
        return discover(entity, sequence -> ParameterWriter.goodbye(guid.with(entity), sequence, wallNs()));
    }

    private Stranger discover(int entity, Function<Long, Change> change) {
        int writer = (entity & 0xff) <= Rtps.KEYLESS_WRITER ? Rtps.PUBLICATIONS_WRITER : Rtps.SUBSCRIPTIONS_WRITER;
        send(out -> Submessages.data(out, 0, writer, change.apply(announced.merge(writer, 1L, Long::sum))));
        return this;
    }

    void goodbye() {
        send(out -> Submessages.data(out, 0, Rtps.SPDP_WRITER, ParameterWriter.goodbye(guid, 2, wallNs())));
    }

    static Change numbered(int sequence, long wallNs, int bytes) {
        ByteBuffer body = ByteBuffer.wrap(DdsPeer.numbered(sequence, bytes));
        return new Change().reset(sequence, wallNs).body(Rtps.CDR_LE, body, 0, bytes);
    }

    void data(int sequence) {
        data(sequence, wallNs());
    }

    void data(int sequence, long wallNs) {
        send(out -> Submessages.data(out, 0, WRITER, numbered(sequence, wallNs, 5)));
    }

    void heartbeat(long first, long last) {
        send(out -> Submessages.heartbeat(out, 0, WRITER, first, last, ++count, true));
    }

    /** From its reader to the gateway's first endpoint. */
    void ackNack(long base, long... missing) {
        NumberSet set = new NumberSet().reset(base);
        Arrays.stream(missing).forEach(set::add);
        send(out -> Submessages.ackNack(out, READER, WRITER, set, ++count, false));
    }

    void sendHex(String submessages) {
        send(out -> out.put(HexFormat.of().parseHex(submessages.replaceAll("\\s", ""))));
    }

    void send(Consumer<ByteBuffer> submessages) {
        ByteBuffer out = FakeNetwork.little(new byte[2048]);
        Submessages.header(out, guid);
        out.putShort(6, Short.reverseBytes((short) vendor));
        submessages.accept(out);
        InetAddress source = target.getAddress().isLoopbackAddress() ? Hosts.LOOPBACK : host.addresses.get(0);
        network.post(new FakeNetwork.Packet(
                host, new InetSocketAddress(source, PORT), target, FakeNetwork.UNICAST, out.flip()));
        network.settle();
    }
}
