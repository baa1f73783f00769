package org.skybridge.xrce.agent;

import static org.junit.Assert.assertEquals;
import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.Bytes.join;
import static org.skybridge.testkit.Bytes.le;
import static org.skybridge.testkit.XrceWire.request;
import static org.skybridge.testkit.XrceWire.string;
import static org.skybridge.testkit.XrceWire.submessage;

import java.util.List;
import org.skybridge.testkit.FakePeer;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.wire.Xrce;

/** A device that sends what a test tells it to. */
final class ScriptedDevice {
    static final byte[] PING_OUTSIDE = hex("80000000 02010800 000afffd 02000000");
    static final byte[] PING = hex("81000000 02010800 000afffd 02000000");
    static final byte[] GOODBYE = hex("81000000 03010400 0002fffe");
    static final String TOPIC = "<dds><topic><name>rt/a</name><dataType>p::msg::dds_::T_</dataType></topic></dds>";

    final FakePeer peer;
    int nextReliable;
    int nextFromAgent;
    private final AgentRig rig;

    ScriptedDevice(AgentRig rig, FakePeer peer) {
        this.rig = rig;
        this.peer = peer;
    }

    static byte[] timestamp(long nanos) {
        return XrceWire.message(
                0, 0, submessage(14, 1, le(nanos / AgentRig.SECOND, 4), le(nanos % AgentRig.SECOND, 4)));
    }

    static byte[] write(int stream, int sequence, byte[] sample) {
        return XrceWire.message(stream, sequence, submessage(7, 1, request(0x15), sample));
    }

    static byte[] acknack(int first, int missing) {
        return XrceWire.message(0, 0, submessage(10, 1, le(first, 2), hex("%04x80".formatted(missing))));
    }

    static String endpoint(String tag, String topicQos, String qos) {
        return "<dds><%s><topic><name>rt/a</name>%s</topic><qos>%s</qos></%s></dds>".formatted(tag, topicQos, qos, tag);
    }

    void send(byte[] frame) {
        rig.link.deliver(rig.engine, peer, frame);
    }

    void reliably(byte[] submessage) {
        send(XrceWire.message(0x80, nextReliable++, submessage));
    }

    ScriptedDevice hello(int key) {
        nextReliable = 0;
        nextFromAgent = 0;
        send(XrceWire.hello(key));
        return this;
    }

    ScriptedDevice declare() {
        assertEquals(0, create(0x11, 4, "<dds><participant/></dds>", 0));
        assertEquals(0, create(0x12, 4, TOPIC, 0x11));
        assertEquals(0, create(0x13, 4, "", 0x11));
        assertEquals(0, create(0x14, 4, "", 0x11));
        assertEquals(0, create(0x15, 4, endpoint("data_writer", "", ""), 0x13));
        assertEquals(0, create(0x16, 4, endpoint("data_reader", "", ""), 0x14));
        return this;
    }

    int create(int object, int flags, String xml, int parent) {
        return create(object, flags, 2, xml, parent);
    }

    int create(int object, int flags, int format, String text, int parent) {
        byte[] body = string(text);
        byte[] trailer =
                (object & 15) == 1 ? join(new byte[body.length % 2], le(parent, 2)) : hex("%04x".formatted(parent));
        reliably(submessage(1, 1 | flags, request(object), le(object & 15, 1), le(format, 3), body, trailer));
        return status();
    }

    int delete(int object) {
        reliably(submessage(3, 1, request(object)));
        return status();
    }

    ScriptedDevice read(int stream) {
        return read(stream, 0xFFFF, 0, 0);
    }

    ScriptedDevice read(int stream, int samples, int seconds, int bytesPerSecond) {
        return read(0x16, stream, samples, seconds, bytesPerSecond);
    }

    ScriptedDevice read(int reader, int stream, int samples, int seconds, int bytesPerSecond) {
        byte[] limits = join(le(samples, 2), le(seconds, 2), le(bytesPerSecond, 2), le(0, 2));
        reliably(submessage(8, 1, request(reader), le(stream, 1), hex("000001"), limits));
        peer.sent.clear();
        return this;
    }

    /** Empties the inbox, and returns its submessages of one kind. */
    List<XrceWire.Part> take(int id) {
        rig.link.endTurn();
        List<XrceWire.Part> parts = peer.sent.stream()
                .flatMap(message -> XrceWire.parts(message).stream())
                .filter(part -> part.id() == id)
                .toList();
        peer.sent.clear();
        return parts;
    }

    private int status() {
        XrceWire.Part status = take(Xrce.STATUS).get(0);
        nextFromAgent = status.sequence() + 1;
        send(acknack(nextFromAgent, 0));
        return status.payload()[4] & 0xFF;
    }
}
