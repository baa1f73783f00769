package org.skybridge.dds;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.skybridge.api.topic.Qos;
import org.skybridge.dds.context.DiscoveryScope;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.context.RosEnvironment;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.EndpointData;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.Pcap;

/** A recorded exchange between two real participants, in which the gateway takes the place of the reader. */
final class Capture {

    record Frame(long wallNs, ByteBuffer datagram) {}

    final List<Frame> frames = new ArrayList<>();
    private final Guid reader;

    Capture(String name) throws IOException {
        for (Pcap.Datagram datagram : Pcap.read("rtps/" + name + ".pcap")) {
            if (datagram.bytes().limit() >= Rtps.HEADER_BYTES) {
                frames.add(new Frame(datagram.wallNs(), datagram.bytes()));
            }
        }
        reader = findReader();
        // What was sent before the reader's participant started was not heard by it.
        while (!Guid.read(frames.get(0).datagram(), 8).hasPrefixOf(reader)) {
            frames.remove(0);
        }
    }

    /** The first subscription that is announced. */
    private Guid findReader() {
        for (Frame frame : frames) {
            ByteBuffer in = frame.datagram();
            for (int at = Rtps.HEADER_BYTES; at < in.limit(); at += 4 + Rtps.u16(in, at + 2, true)) {
                if (in.get(at) == Rtps.DATA && Rtps.octets(in, at + 12) == Rtps.SUBSCRIPTIONS_WRITER) {
                    CacheChange change = new CacheChange().payload(in, at + 24, Rtps.u16(in, at + 2, true) - 20);
                    EndpointData data = EndpointData.read(change, false);
                    if (data != null) {
                        return data.guid();
                    }
                }
            }
        }
        throw new AssertionError("the capture announces no reader");
    }

    /** Starts a gateway with the reader's GUID and the capture's clock, and subscribes. */
    FakeExchange.FakeInlet impersonate(Gateway gateway, Qos qos) {
        gateway.epochNs = frames.get(0).wallNs() - gateway.nowNs();
        DiscoveryScope reach = new DiscoveryScope(DiscoveryScope.Range.LOCALHOST, Set.of());
        DdsEngine engine = new DdsEngine(
                        gateway, reach, new ParticipantGuids(reader.head(), reader.tail() - 1), RosEnvironment.EMPTY)
                .start();
        gateway.engine = engine;
        for (int key = 1; key < reader.entity() >> 8; key++) {
            gateway.outlet("/takes_an_entity_id", qos).close();
        }
        return gateway.subscribe("/chatter", qos);
    }

    void play(Gateway gateway, Frame frame, ByteBuffer datagram) {
        gateway.link.advance(Math.max(0, frame.wallNs() - gateway.wallNs(gateway.nowNs())));
        ((FakeNetwork.Host) gateway.datagrams())
                .ports
                .get(Rtps.unicastPort(0, 0))
                .onDatagram(
                        datagram,
                        new InetSocketAddress(HostAddresses.LOOPBACK, ScriptedParticipant.PORT),
                        gateway.nowNs());
        gateway.link.endTurn();
    }
}
