package org.skybridge.web.viewer;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One WebSocket. It has at most one write under way, which bounds its memory. On the server's thread. */
final class Viewer extends SimpleChannelInboundHandler<WebSocketFrame> {
    private static final Logger LOG = LoggerFactory.getLogger(Viewer.class);
    private static final long PING_PERIOD_NS = TimeUnit.MILLISECONDS.toNanos(500);
    /** A writer is pinged at each tick. What it sends counts as fresh while its answers are no older than this. */
    private static final long FRESH_NS = 2 * Viewers.TICK_NS;

    final Session session;
    private final Viewers viewers;
    private final Channel socket;
    private final Feeds feeds;
    private final PingWindow window;
    private final ChannelFutureListener whenWritten = write -> onWritten(write.isSuccess());
    private int writingBytes;

    Viewer(Viewers viewers, Channel socket, Feeds feeds, Session session) {
        this.viewers = viewers;
        this.socket = socket;
        this.feeds = feeds;
        this.session = session;
        window = new PingWindow(
                viewers.nowNs(), session.kind() == Session.Kind.WRITER ? Viewers.TICK_NS / 2 : PING_PERIOD_NS);
    }

    /** The first ping has nothing before it, and so measures the link's own delay. */
    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        viewers.out.clear();
        viewers.out.ping(window.ping(viewers.nowNs()));
        write(viewers.out);
    }

    void tick(long nowNs) {
        feeds.poll(nowNs);
        if (window.isDead(nowNs)) {
            disconnect("it has not answered a ping for 30 s");
        } else {
            send(nowNs);
        }
    }

    private void send(long nowNs) {
        // A task may run after the viewer has left, and must open no feed then.
        if (writingBytes > 0 || !socket.isActive()) {
            return;
        }
        Frames out = viewers.out;
        out.clear();
        int room = window.room(nowNs);
        if (room > 0) {
            session.catchUp(out, nowNs, viewers.wallOffsetNs());
            viewers.batch.clear();
            feeds.fill(viewers.batch, room, viewers.isShortOfMemory(), nowNs);
            viewers.batch.moveTo(out, session);
            if (!feeds.hasBacklog()) {
                session.onTime(out, nowNs);
            }
            window.onSent(out.size());
        }
        if (window.wantsPing(nowNs)) {
            out.ping(window.ping(nowNs));
        }
        write(out);
    }

    private void write(Frames out) {
        if (out.size() > 0) {
            var buffer = socket.alloc().directBuffer(out.size()).writeBytes(out.array(), 0, out.size());
            writingBytes = out.size();
            viewers.writingBytes += writingBytes;
            viewers.bytesSinceTick += writingBytes;
            var unused = socket.writeAndFlush(buffer).addListener(whenWritten);
        }
    }

    private void onWritten(boolean success) {
        viewers.writingBytes -= writingBytes;
        writingBytes = 0;
        if (success) {
            continueBacklog();
        } else {
            var unused = socket.close();
        }
    }

    /** As a task of its own, so that the other viewers have their turns in between. */
    private void continueBacklog() {
        if (feeds.hasBacklog()) {
            socket.eventLoop().execute(() -> guarded(() -> send(viewers.nowNs())));
        }
    }

    void guarded(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            LOG.warn("cannot serve the viewer at {}", socket.remoteAddress(), e);
            var unused = socket.close();
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, WebSocketFrame frame) {
        long nowNs = viewers.nowNs();
        try {
            if (frame instanceof TextWebSocketFrame text) {
                session.onText(JsonObject.parse(text.text()));
            } else if (frame instanceof BinaryWebSocketFrame) {
                session.onBinary(
                        frame.content().nioBuffer().slice().order(ByteOrder.LITTLE_ENDIAN),
                        Math.min(nowNs, window.heardSinceNs() + FRESH_NS));
            } else if (frame instanceof PongWebSocketFrame && frame.content().readableBytes() == Long.BYTES) {
                window.onPong(frame.content().readLongLE(), nowNs);
                continueBacklog();
            } else if (frame instanceof PingWebSocketFrame && socket.isWritable()) {
                var unused = socket.writeAndFlush(
                        new PongWebSocketFrame(frame.content().retain()));
            } else if (frame instanceof CloseWebSocketFrame) {
                var unused = socket.writeAndFlush(frame.retain());
                unused = socket.close();
            }
        } catch (RefusedException e) {
            session.onRefused(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable fault) {
        if (fault instanceof IOException) {
            var unused = socket.close();
        } else {
            disconnect(fault.toString());
        }
    }

    private void disconnect(String reason) {
        LOG.info("disconnected the viewer at {}: {}", socket.remoteAddress(), Words.printable(reason));
        var unused = socket.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        viewers.remove(this);
        session.close();
        feeds.close();
        if (feeds.tooSlow() + feeds.wrongLayout() > 0) {
            LOG.info(
                    "the viewer at {} has left; samples not sent to it: too_slow={} wrong_layout={}",
                    socket.remoteAddress(),
                    feeds.tooSlow(),
                    feeds.wrongLayout());
        }
    }
}
