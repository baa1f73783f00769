package org.skybridge.itest;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.skybridge.testkit.Await;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** The JDK's WebSocket client, with all that it has received. Texts are JSON objects. */
final class JsonSocket implements WebSocket.Listener, AutoCloseable {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    final Queue<Map<String, Object>> texts = new ConcurrentLinkedQueue<>();
    final Queue<byte[]> binaries = new ConcurrentLinkedQueue<>();
    final WebSocket socket;
    volatile boolean ended;

    private final StringBuilder text = new StringBuilder();
    private final ByteArrayOutputStream binary = new ByteArrayOutputStream();
    private boolean reading = true;
    private boolean stopped;

    JsonSocket(String address, String... protocol) {
        WebSocket.Builder builder = CLIENT.newWebSocketBuilder();
        Stream.of(protocol).forEach(builder::subprotocols);
        socket = builder.buildAsync(URI.create(address), this).join();
    }

    void send(String json) {
        socket.sendText(json, true).join();
    }

    void send(byte[] message) {
        socket.sendBinary(ByteBuffer.wrap(message), true).join();
    }

    /** Takes the first text that fits out of those received. */
    Map<String, Object> take(Predicate<Map<String, Object>> wanted) {
        Await.until(() -> "another message than " + texts, () -> texts.stream().anyMatch(wanted));
        Map<String, Object> found = texts.stream().filter(wanted).findFirst().orElseThrow();
        texts.remove(found);
        return found;
    }

    /** The binary messages with this first byte, each positioned after it. */
    List<ByteBuffer> binaries(int opcode) {
        return binaries.stream()
                .filter(bytes -> bytes[0] == opcode)
                .map(bytes -> ByteBuffer.wrap(bytes).position(1).order(ByteOrder.LITTLE_ENDIAN))
                .toList();
    }

    /** While it does not read, it answers no ping, as behind a link that has faded. */
    synchronized void setReading(boolean on) {
        reading = on;
        if (on && stopped) {
            stopped = false;
            socket.request(1);
        }
    }

    synchronized boolean hasStopped() {
        return stopped;
    }

    private synchronized CompletionStage<?> next(WebSocket from) {
        stopped = !reading;
        if (reading) {
            from.request(1);
        }
        return null;
    }

    @Override
    @SuppressWarnings("unchecked")
    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
        text.append(part);
        if (last) {
            texts.add((Map<String, Object>) new Load(LoadSettings.builder().build()).loadFromString(text.toString()));
            text.setLength(0);
        }
        return next(from);
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer part, boolean last) {
        byte[] bytes = new byte[part.remaining()];
        part.get(bytes);
        binary.writeBytes(bytes);
        if (last) {
            binaries.add(binary.toByteArray());
            binary.reset();
        }
        return next(from);
    }

    @Override
    public CompletionStage<?> onPing(WebSocket from, ByteBuffer message) {
        return next(from);
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        ended = true;
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        ended = true;
    }

    @Override
    public void close() {
        socket.abort();
    }
}
