package org.skybridge.web.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketHandshakeException;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker13;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.text.Words;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.foxglove.FoxgloveSession;
import org.skybridge.web.page.PageSession;
import org.skybridge.web.viewer.Feeds;
import org.skybridge.web.viewer.Session;
import org.skybridge.web.viewer.Viewers;

/** Answers a connection's one request, with a file of the page or by making it a viewer. On the server's thread. */
public final class HttpRequests extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final int TIMEOUT_S = 30;
    private static final int MAX_READER_MESSAGE_BYTES = 1 << 20;
    private static final int MAX_WRITER_MESSAGE_BYTES = Sample.MAX_BYTES + 64;
    /** The page runs only its own scripts, talks only to this server, and cannot be framed. */
    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    /** The server as its connections see it. */
    public interface Server {
        WebSettings settings();

        Access access();

        int viewerCount();

        void addViewer(Channel socket, BiFunction<ChannelTable, Feeds, Session> protocol);

        /** A browser does not show why a WebSocket was refused, so the gateway must. */
        void onRefused(Channel socket, String reason);
    }

    private final Server server;
    private final Future<?> timeout;
    private boolean answered;

    private HttpRequests(Server server, Channel socket) {
        this.server = server;
        timeout = socket.eventLoop()
                .schedule(
                        () -> {
                            var unused = socket.close();
                        },
                        TIMEOUT_S,
                        TimeUnit.SECONDS);
    }

    public static void serve(Server server, Channel socket) {
        socket.pipeline()
                .addLast(new HttpServerCodec(), new HttpObjectAggregator(0, true), new HttpRequests(server, socket));
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        timeout.cancel(false);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) throws IOException {
        if (answered) {
            return;
        }
        answered = true;
        Channel socket = context.channel();
        try {
            if (request.decoderResult().isFailure()) {
                throw new IllegalArgumentException("this is not a valid HTTP request");
            }
            String host = request.headers().get(HttpHeaderNames.HOST, "");
            server.access().checkHost(host);
            server.access().checkOrigin(request.headers().get(HttpHeaderNames.ORIGIN), host);
            QueryStringDecoder address = new QueryStringDecoder(request.uri());
            if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
                sendText(socket, HttpResponseStatus.METHOD_NOT_ALLOWED, "use GET");
            } else if (request.headers().containsValue(HttpHeaderNames.UPGRADE, "websocket", true)) {
                upgrade(socket, request, address);
            } else {
                sendFile(socket, address.rawPath());
            }
        } catch (RefusedException e) {
            refuse(socket, HttpResponseStatus.FORBIDDEN, String.valueOf(e.getMessage()));
        } catch (IllegalArgumentException | WebSocketHandshakeException e) {
            sendText(socket, HttpResponseStatus.BAD_REQUEST, String.valueOf(e.getMessage()));
        }
    }

    private void upgrade(Channel socket, FullHttpRequest request, QueryStringDecoder address) {
        List<String> tokens = address.parameters().get("token");
        boolean mayWrite = server.access().mayWrite(tokens == null ? null : tokens.get(0));
        String protocol = request.headers().getAll(HttpHeaderNames.SEC_WEBSOCKET_PROTOCOL).stream()
                .flatMap(header -> Stream.of(header.split(",")))
                .map(String::strip)
                .filter(name -> name.equals(PageSession.PROTOCOL) || FoxgloveSession.PROTOCOLS.contains(name))
                .findFirst()
                .orElse(null);
        if (protocol == null) {
            refuse(
                    socket,
                    HttpResponseStatus.BAD_REQUEST,
                    "it does not ask for Foxglove's protocol; choose Foxglove WebSocket in the viewer, or offer the subprotocol "
                            + String.join(" or ", FoxgloveSession.PROTOCOLS));
            return;
        }
        if (server.viewerCount() >= Viewers.MAX_VIEWERS) {
            refuse(
                    socket,
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    Viewers.MAX_VIEWERS + " viewers are connected already; close one");
            return;
        }
        // Netty looks at the first such header only.
        request.headers().set(HttpHeaderNames.SEC_WEBSOCKET_PROTOCOL, protocol);
        int maxBytes = mayWrite ? MAX_WRITER_MESSAGE_BYTES : MAX_READER_MESSAGE_BYTES;
        Predicate<String> writable = mayWrite ? server.settings()::isWritable : null;
        var unused = new WebSocketServerHandshaker13("/", protocol, false, maxBytes)
                .handshake(socket, request)
                .addListener(done -> {
                    if (done.isSuccess()) {
                        socket.pipeline().remove(this).addLast(new WebSocketFrameAggregator(maxBytes));
                        server.addViewer(
                                socket,
                                protocol.equals(PageSession.PROTOCOL)
                                        ? PageSession::new
                                        : (table, feeds) -> new FoxgloveSession(table, feeds, writable));
                    }
                });
    }

    private static void sendFile(Channel socket, String path) throws IOException {
        PageFiles.File file = PageFiles.find(path);
        if (file == null) {
            sendText(socket, HttpResponseStatus.NOT_FOUND, "the page is at /");
        } else {
            send(socket, HttpResponseStatus.OK, file.type(), file.text());
        }
    }

    private void refuse(Channel socket, HttpResponseStatus status, String reason) {
        server.onRefused(socket, reason);
        sendText(socket, status, "Refused: " + reason);
    }

    private static void sendText(Channel socket, HttpResponseStatus status, String text) {
        send(socket, status, "text/plain; charset=utf-8", Words.printable(text) + "\n");
    }

    private static void send(Channel socket, HttpResponseStatus status, String type, String text) {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, type)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
                .set(HttpHeaderNames.CONNECTION, "close")
                .set(HttpHeaderNames.CACHE_CONTROL, "no-cache")
                .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, POLICY)
                .set("x-content-type-options", "nosniff");
        var unused = socket.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable fault) {
        if (!(fault instanceof IOException)) {
            server.onRefused(context.channel(), "its request could not be answered: " + fault);
        }
        var unused = context.close();
    }
}
