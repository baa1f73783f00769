package org.skybridge.itest;

import static org.skybridge.itest.ZenohWire.sized;
import static org.skybridge.itest.ZenohWire.varint;
import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.Bytes.join;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;
import org.skybridge.api.topic.RosNames;
import org.skybridge.testkit.Bytes;

/** A Zenoh client on TCP that opens as zenoh-pico does, with a lease of two minutes. It reads only when told to. */
final class ZenohDevice implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;
    private int sequence;

    ZenohDevice(int port, int id) throws IOException {
        this(InetAddress.getLoopbackAddress(), port, id);
    }

    ZenohDevice(InetAddress from, int port, int id) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port, from, 0);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(60_000);
        in = new DataInputStream(socket.getInputStream());
        send(hex("c10932 %08x 0a00082701", Integer.reverseBytes(id | 1 << 30)));
        read();
        send(hex("42 78 00 0100"));
        read();
    }

    /** The key of a topic of {@link Flow#TYPE}, as ROS 2 Humble names it. */
    static String key(int domain, String topic) {
        return domain + topic + "/" + RosNames.typeToDds(Flow.TYPE) + "/TypeHashNotSupported";
    }

    void subscribe(String key) throws IOException {
        frame(hex("1e 22"), varint(sequence), hex("00"), sized(key));
    }

    void token(String key) throws IOException {
        frame(hex("1e 26"), varint(sequence), hex("00"), sized(key));
    }

    void queryable(String key) throws IOException {
        frame(hex("1e 24"), varint(sequence), hex("00"), sized(key));
    }

    void query(String key) throws IOException {
        frame(hex("3c"), varint(sequence), hex("00"), sized(key), hex("03"));
    }

    /** The interest by which zenoh-pico declares a publisher. */
    void publisher(String key) throws IOException {
        frame(hex("59"), varint(sequence), hex("32 00"), sized(key));
    }

    /** One more piece of a message that never ends. */
    void fragment(boolean first, int bytes) throws IOException {
        send(join(hex(first ? "e6" : "66"), varint(sequence++), hex(first ? "02" : ""), new byte[bytes]));
    }

    /** Returns once the gateway has read all that was sent, by asking for tokens that nobody has. */
    void sync() throws IOException {
        frame(hex("39 7f 38 00"), sized("nobody"));
        byte[] last = hex("7f 1a");
        byte[] batch = read();
        while (!Arrays.equals(batch, Math.max(0, batch.length - 2), batch.length, last, 0, 2)) {
            batch = read();
        }
    }

    void put(String key, String value) throws IOException {
        frame(hex("3d 00"), sized(key), hex("01"), sized(value));
    }

    /** Sends network messages in the next reliable frame. */
    void frame(byte[]... pieces) throws IOException {
        send(join(hex("25"), varint(sequence++), join(pieces)));
    }

    /** The next batch. */
    byte[] read() throws IOException {
        byte[] batch = new byte[Character.reverseBytes(in.readChar())];
        in.readFully(batch);
        return batch;
    }

    void send(byte[] batch) throws IOException {
        socket.getOutputStream().write(join(Bytes.le(batch.length, 2), batch));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
