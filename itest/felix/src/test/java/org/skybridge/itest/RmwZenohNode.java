package org.skybridge.itest;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.skybridge.itest.ZenohWire.sized;
import static org.skybridge.itest.ZenohWire.varint;
import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.Bytes.join;
import static org.skybridge.testkit.Bytes.le;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.RosNames;
import org.skybridge.testkit.Bytes;

/** Sends what an rmw_zenoh node sends for its services and its graph, over TCP, with none of the product's codec. */
final class RmwZenohNode implements AutoCloseable {
    private static final String ANY_HASH = "RIHS01_" + "5".repeat(64);
    private static final byte[] CDR = hex("00010000");
    private static final AtomicInteger IDS = new AtomicInteger();

    private final int zid = IDS.incrementAndGet();
    private final Socket socket;
    private final DataInputStream batches;
    private final Map<Long, String> tokens = new ConcurrentHashMap<>();
    private final Map<String, UnaryOperator<byte[]>> servers = new ConcurrentHashMap<>();
    private final Map<Long, CompletableFuture<byte[]>> calls = new ConcurrentHashMap<>();
    private int sequence;

    RmwZenohNode(Background threads, int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        batches = new DataInputStream(socket.getInputStream());
        // A peer that offers QoS, with a lease of an hour; then a standing interest in the graph.
        send(join(hex("c1 09 11"), le(zid, 2), hex("0a ffff 01")));
        nextBatch();
        send(hex("42 901c 00 0100"));
        nextBatch();
        frame(hex("79 01 39"), key("@ros2_lv/**"));
        threads.start("rmw_zenoh", () -> {
            while (!socket.isClosed()) {
                onBatch(nextBatch());
            }
        });
    }

    /** The graph's entries of one kind, as {@code /ns/node} or {@code /ns/node /name}. */
    List<String> graph(String kind) {
        return tokens.values().stream()
                .map(token -> token.split("/", -1))
                .filter(parts -> parts[5].equals(kind))
                .map(parts -> (parts[7].replaceFirst("%$", "") + "/" + parts[8]
                                + (parts.length > 9 ? " " + parts[9] : ""))
                        .replace('%', '/'))
                .sorted()
                .toList();
    }

    boolean seesServer(Service service) {
        return graph("SS").stream().anyMatch(entry -> entry.endsWith(" " + service.name()));
    }

    void serve(Service service, UnaryOperator<byte[]> answer) {
        int id = IDS.incrementAndGet();
        servers.put(keyOf(service), answer);
        frame(hex("1e a4"), varint(id), key(keyOf(service)), hex("21 01"));
        String token = "@ros2_lv/%d/%x/0/%d/SS/%%/%%/node/%s/%s/%s/::,10:,:,:,,"
                .formatted(
                        service.domain(),
                        zid,
                        id,
                        service.name().replace('/', '%'),
                        RosNames.typeToDds(service.type()),
                        hashOf(service));
        frame(hex("1e 26"), varint(id), key(token));
    }

    /** The result is null if the query ends with no reply. */
    CompletableFuture<byte[]> call(Service service, byte[] request) {
        long id = IDS.incrementAndGet();
        CompletableFuture<byte[]> reply = new CompletableFuture<>();
        calls.put(id, reply.orTimeout(90, TimeUnit.SECONDS));
        frame(
                hex("bc"),
                varint(id),
                key(keyOf(service)),
                hex("34 02  a3 01  c3"),
                sized(join(hex("00"), CDR, request)),
                hex("45"),
                sized(join(le(id, 8), le(1, 8), gid())));
        return reply;
    }

    private byte[] gid() {
        return sized(Arrays.copyOf(le(zid, 4), 16));
    }

    private static String keyOf(Service service) {
        return service.domain() + service.name() + "/" + RosNames.typeToDds(service.type()) + "/" + hashOf(service);
    }

    private static String hashOf(Service service) {
        return service.hashes().service().isEmpty()
                ? ANY_HASH
                : service.hashes().service();
    }

    private void onBatch(ByteBuffer in) {
        while (in.hasRemaining()) {
            int header = in.get() & 0xFF;
            switch (header & 0x1f) {
                // A Close leaves the node with nothing more to hear.
                case 0x03 -> in.get();
                case 0x04 -> {}
                case 0x05 -> varint(in);
                case 0x1a -> {
                    calls.remove(varint(in)).complete(null);
                    assertBlocks(header, in);
                }
                case 0x1b -> onResponse(header, in);
                case 0x1c -> onRequest(header, in);
                case 0x1e -> onDeclaration(header, in);
                case 0x1f -> {
                    varint(in);
                    sized(in);
                }
                default -> throw new AssertionError("message " + header);
            }
        }
    }

    private void onDeclaration(int outer, ByteBuffer in) {
        if ((outer & 0x20) != 0) {
            varint(in);
        }
        switch (in.get() & 0x1f) {
            case 6 -> tokens.put(varint(in), key(in));
            case 7 -> tokens.remove(varint(in));
            default -> assertEquals(0x1a, in.get(in.position() - 1));
        }
    }

    private void onRequest(int header, ByteBuffer in) {
        long id = varint(in);
        String key = key(in);
        assertBlocks(header, in);
        Map<Integer, byte[]> query = extensions(in.get(), in);
        byte[] value = query.get(0x43);
        byte[] reply = servers.get(key).apply(body(Arrays.copyOfRange(value, 1, value.length)));
        frame(hex("3b"), varint(id), key(key), hex("04 81 43"), sized(query.get(0x45)), sized(join(CDR, reply)));
        frame(hex("1a"), varint(id));
    }

    /** Passes a message's extensions. The first must be a QoS that keeps a congested zenohd from dropping it. */
    private static void assertBlocks(int header, ByteBuffer in) {
        assertEquals(
                List.of(0x80, 0x21, 0x08),
                List.of(header & 0x80, in.get(in.position()) & 0x7f, in.get(in.position() + 1) & 0x08));
        extensions(header, in);
    }

    private void onResponse(int header, ByteBuffer in) {
        long id = varint(in);
        key(in);
        assertBlocks(header, in);
        assertEquals(4, in.get());
        byte[] attachment = extensions(in.get(), in).get(0x43);
        assertEquals(id, Bytes.littleEndian(attachment).getLong());
        assertArrayEquals(gid(), Arrays.copyOfRange(attachment, 16, attachment.length));
        calls.get(id).complete(body(sized(in)));
    }

    private static byte[] body(byte[] value) {
        assertArrayEquals(CDR, Arrays.copyOf(value, CDR.length));
        return Arrays.copyOfRange(value, CDR.length, value.length);
    }

    /** Those that hold bytes. */
    private static Map<Integer, byte[]> extensions(int header, ByteBuffer in) {
        Map<Integer, byte[]> found = new HashMap<>();
        for (int last = header; (last & 0x80) != 0; ) {
            last = in.get();
            if ((last & 0x40) != 0) {
                found.put(last & 0x7f, sized(in));
            } else if ((last & 0x20) != 0) {
                varint(in);
            }
        }
        return found;
    }

    private static byte[] key(String key) {
        return join(varint(0), sized(key));
    }

    private static String key(ByteBuffer in) {
        assertEquals(0, varint(in));
        return new String(sized(in), StandardCharsets.UTF_8);
    }

    private synchronized void frame(byte[]... pieces) {
        send(join(hex("25"), varint(sequence++), join(pieces)));
    }

    private void send(byte[] batch) {
        try {
            socket.getOutputStream().write(join(le(batch.length, 2), batch));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ByteBuffer nextBatch() throws IOException {
        int low = batches.read();
        if (low < 0) {
            socket.close();
            return ByteBuffer.allocate(0);
        }
        return ByteBuffer.wrap(batches.readNBytes(low | (batches.readUnsignedByte() << 8)));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
