package org.skybridge.metrics;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.internal.support.Sockets;
import org.skybridge.internal.text.Words;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers {@code /metrics}, {@code /health} and {@code /ready}. It holds nothing that the loop or another client needs while it writes. */
final class MetricsServer implements Handle {
    private static final Logger LOG = LoggerFactory.getLogger(MetricsServer.class);

    private static final int OK = 200;
    private static final int NOT_FOUND = 404;
    private static final int METHOD_NOT_ALLOWED = 405;
    private static final int INTERNAL_ERROR = 500;
    private static final int UNAVAILABLE = 503;

    private static final Pattern GZIP = Pattern.compile("(?i)\\bgzip\\b(?!\\s*;\\s*q=0(\\.0*)?\\s*(,|$))");

    private final HttpServer server;
    private final Supplier<GatewayServices> sources;
    private final RequestThreads threads = new RequestThreads();

    /** One scrape is put together at a time, which bounds the memory and processor time that scrapers take. */
    private final Lock collecting = new ReentrantLock(true);

    private MetricsServer(HttpServer server, Supplier<GatewayServices> sources) {
        this.server = server;
        this.sources = sources;
    }

    /** @param where {@code [HOST:]PORT} */
    static MetricsServer start(String where, Supplier<GatewayServices> sources) throws IOException {
        InetSocketAddress address = Sockets.resolve(parse(where)).get(0);
        HttpServer server;
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw Sockets.cannotListen("TCP", address, e);
        }
        MetricsServer metrics = new MetricsServer(server, sources);
        server.setExecutor(metrics.threads);
        server.createContext("/", metrics::handle);
        server.start();
        return metrics;
    }

    private static InetSocketAddress parse(String where) throws IOException {
        try {
            return new LinkUri("http", where.strip(), Map.of()).hostAndPort();
        } catch (RefusedException e) {
            throw new IOException(
                    "'" + where + "' is not [HOST:]PORT, such as 9464, 0.0.0.0:9464 or [::1]:9464, with a port from 1"
                            + " to 65535",
                    e);
        }
    }

    InetSocketAddress address() {
        return server.getAddress();
    }

    @Override
    public void close() {
        threads.close();
        server.stop(0);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try {
            answer(exchange);
        } catch (RefusedException e) {
            sendText(exchange, UNAVAILABLE, List.of(String.valueOf(e.getMessage())));
        } catch (RuntimeException e) {
            LOG.warn("cannot answer a request for metrics", e);
            sendText(exchange, INTERNAL_ERROR, List.of("see the gateway's log"));
        }
        // After an IOException the server must close the exchange itself, or it would keep the dead connection listed.
        exchange.close();
    }

    private void answer(HttpExchange exchange) throws IOException {
        if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            sendText(exchange, METHOD_NOT_ALLOWED, List.of("use GET"));
            return;
        }
        switch (exchange.getRequestURI().getPath()) {
            case "/metrics" -> sendMetrics(exchange);
            case "/health" -> sendVerdict(exchange, sources.get().faults());
            case "/ready" -> sendVerdict(exchange, sources.get().obstacles());
            default -> sendText(exchange, NOT_FOUND, List.of("try /metrics, /health or /ready"));
        }
    }

    private void sendMetrics(HttpExchange exchange) throws IOException {
        InputStream packed = new ByteArrayInputStream(collect());
        boolean gzip = exchange.getRequestHeaders().getOrDefault("Accept-Encoding", List.of()).stream()
                .anyMatch(GZIP.asPredicate());
        if (gzip) {
            exchange.getResponseHeaders().set("Content-Encoding", "gzip");
        }
        try (InputStream body = gzip ? packed : new GZIPInputStream(packed)) {
            send(exchange, OK, Exposition.CONTENT_TYPE, body);
        }
    }

    /** Compressed for every client, so that one that stops reading holds kilobytes and not megabytes. */
    private byte[] collect() throws IOException {
        try {
            collecting.lockInterruptibly();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("a newer request took this one's place");
        }
        try {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (GZIPOutputStream text = new GZIPOutputStream(packed)) {
                Scrape.of(sources.get()).write(text);
            }
            return packed.toByteArray();
        } finally {
            collecting.unlock();
        }
    }

    private static void sendVerdict(HttpExchange exchange, List<String> problems) throws IOException {
        sendText(exchange, problems.isEmpty() ? OK : UNAVAILABLE, problems.isEmpty() ? List.of("ok") : problems);
    }

    private static void sendText(HttpExchange exchange, int status, List<String> lines) throws IOException {
        String text = lines.stream().map(line -> Words.printable(line) + "\n").collect(Collectors.joining());
        send(
                exchange,
                status,
                "text/plain; charset=utf-8",
                new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
    }

    private static void send(HttpExchange exchange, int status, String type, InputStream body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(status, -1);
        } else {
            exchange.sendResponseHeaders(status, 0);
            body.transferTo(exchange.getResponseBody());
        }
    }
}
