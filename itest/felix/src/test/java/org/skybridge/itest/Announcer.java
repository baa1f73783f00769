package org.skybridge.itest;

import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.Bytes.join;
import static org.skybridge.testkit.Bytes.le;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import org.skybridge.api.topic.RosNames;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.XrceWire;

/** Announces made-up DDS participants and writers to the participant at a domain's first index, on loopback. */
final class Announcer implements AutoCloseable {
    private static final int PUBLICATIONS = 0x3c2;
    private static final int ACKNACK = 0x06;

    private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
    private final int port;
    private int announced;

    Announcer(int domain) throws IOException {
        port = 7410 + 250 * domain;
        socket.setSoTimeout(60_000);
    }

    void participant(int id, String name) throws IOException {
        byte[] locator = join(le(1, 4), le(socket.getLocalPort(), 4), new byte[12], hex("7f000001"));
        send(
                id,
                data(
                        0x100c2,
                        1,
                        parameter(0x50, prefix(id), hex("000001c1")),
                        parameter(0x62, XrceWire.string(name)),
                        parameter(0x31, locator),
                        parameter(0x32, locator)));
    }

    /** Writers of participant 0. It returns once they are acknowledged. */
    void writers(List<String> topics) throws IOException {
        byte[][] parts = new byte[topics.size() + 1][];
        for (int i = 0; i < topics.size(); i++) {
            parts[i] = data(
                    PUBLICATIONS,
                    ++announced,
                    parameter(0x5a, prefix(0), hex("%06x03", announced)),
                    parameter(0x05, XrceWire.string(RosNames.topicToDds(topics.get(i)))),
                    parameter(0x07, XrceWire.string(RosNames.typeToDds(Flow.TYPE))));
        }
        parts[topics.size()] =
                submessage(0x07, 1, hex("00000000 %08x", PUBLICATIONS), number(1), number(announced), le(announced, 4));
        send(0, parts);
        DatagramPacket packet = new DatagramPacket(new byte[65_536], 65_536);
        do {
            socket.receive(packet);
        } while (!acknowledgesAll(Bytes.littleEndian(packet.getData()).limit(packet.getLength())));
    }

    private boolean acknowledgesAll(ByteBuffer message) {
        for (int at = 20; at + 20 <= message.limit(); at += 4 + message.getChar(at + 2)) {
            if (message.get(at) == ACKNACK
                    && Integer.reverseBytes(message.getInt(at + 8)) == PUBLICATIONS
                    && message.getInt(at + 16) > announced) {
                return true;
            }
        }
        return false;
    }

    private void send(int id, byte[]... submessages) throws IOException {
        byte[] message = join(hex("52545053 0203 ffff"), prefix(id), join(submessages));
        socket.send(new DatagramPacket(message, message.length, InetAddress.getLoopbackAddress(), port));
    }

    private static byte[] prefix(int id) {
        return hex("ffffaaaa %08x bbbbcccc", id);
    }

    private static byte[] number(int sequence) {
        return join(le(0, 4), le(sequence, 4));
    }

    private static byte[] data(int writer, int sequence, byte[]... parameters) {
        return submessage(
                0x15,
                5,
                hex("0000 1000 00000000 %08x", writer),
                number(sequence),
                hex("00030000"),
                join(parameters),
                hex("01000000"));
    }

    private static byte[] submessage(int id, int flags, byte[]... pieces) {
        return parameter(id | flags << 8, pieces);
    }

    private static byte[] parameter(int id, byte[]... pieces) {
        byte[] value = join(pieces);
        int padding = -value.length & 3;
        return join(le(id, 2), le((long) value.length + padding, 2), value, new byte[padding]);
    }

    @Override
    public void close() {
        socket.close();
    }
}
