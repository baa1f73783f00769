package org.skybridge.web;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.Finding;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.TopicId;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.support.Sockets;
import org.skybridge.internal.support.Threads;
import org.skybridge.internal.text.Words;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.channel.GatewayServices;
import org.skybridge.web.http.Access;
import org.skybridge.web.http.HttpRequests;
import org.skybridge.web.http.WebSettings;
import org.skybridge.web.viewer.Feeds;
import org.skybridge.web.viewer.Session;
import org.skybridge.web.viewer.Viewers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens with one set of settings. One thread serves all connections, and a second does what may block. Netty is
 * used only on these two, since its thread-locals would pin this bundle to any other.
 */
final class WebServer implements HttpRequests.Server, FindingSource, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
    private static final int MAX_CONNECTIONS = 128;
    private static final int RETRY_S = 2;
    private static final long REFUSAL_SHOWN_NS = TimeUnit.SECONDS.toNanos(60);

    private record Refusal(long atNs, Finding finding) {}

    private final WebSettings settings;
    private final Supplier<GatewayServices> services;
    private final Access access;
    private final ScheduledThreadPoolExecutor background =
            new ScheduledThreadPoolExecutor(1, work -> Threads.daemon("skybridge-web-survey", work));
    private @Nullable EventLoopGroup thread;
    private int connections;
    private volatile @Nullable Viewers viewers;
    private volatile String notListening = "";
    private volatile @Nullable Refusal refusal;

    WebServer(WebSettings settings, Supplier<GatewayServices> services) {
        this.settings = settings;
        this.services = services;
        access = new Access(settings, hostName());
        background.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        background.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    }

    /** Asking the JDK would look the name up, which can take long. */
    private static String hostName() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException e) {
            return "localhost";
        }
    }

    /** Returns after the first attempt to listen. If that fails, there is a finding, and it keeps trying. */
    void start() {
        CompletableFuture.runAsync(this::listen, background).join();
    }

    private void listen() {
        try {
            InetSocketAddress address = Sockets.resolve(settings.listen()).get(0);
            accept(Sockets.open(address, ServerSocketChannel::open, socket -> bind(socket, address)));
            notListening = "";
            announce(address);
        } catch (IOException e) {
            String reason = String.valueOf(e.getMessage());
            if (!reason.equals(notListening)) {
                LOG.warn("cannot serve viewers: {}", reason);
            }
            notListening = reason;
            var unused = background.schedule(this::listen, RETRY_S, TimeUnit.SECONDS);
        }
    }

    private static void bind(ServerSocketChannel socket, InetSocketAddress address) throws IOException {
        try {
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address, MAX_CONNECTIONS);
        } catch (IOException e) {
            throw Sockets.cannotListen("TCP", address, e);
        }
    }

    private void accept(ServerSocketChannel socket) {
        // Otherwise Netty searches for a hardware address to name its connections by, and warns if it finds none.
        System.getProperties().putIfAbsent("io.netty.machineId", "00:00:00:00:00:01");
        ThreadFactory threads = work -> Threads.daemon("skybridge-web", work);
        thread = new MultiThreadIoEventLoopGroup(1, threads, NioIoHandler.newFactory());
        // One arena in chunks of 512 KiB. By default Netty would take 4 MiB for each processor.
        PooledByteBufAllocator buffers = new PooledByteBufAllocator(true, 1, 1, 8192, 6, 0, 0, false);
        ChannelFactory<ServerChannel> bound = () -> new NioServerSocketChannel(socket);
        var unused = new ServerBootstrap()
                .group(thread)
                .channelFactory(bound)
                .childOption(ChannelOption.ALLOCATOR, buffers)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel connection) {
                        admit(connection);
                    }
                })
                .register()
                .syncUninterruptibly();
    }

    private void admit(Channel connection) {
        connections++;
        var unused = connection.closeFuture().addListener(closed -> connections--);
        if (connections > MAX_CONNECTIONS) {
            onRefused(connection, MAX_CONNECTIONS + " connections are open already");
            unused = connection.close();
        } else {
            HttpRequests.serve(this, connection);
        }
    }

    private void announce(InetSocketAddress address) {
        String host = address.getAddress().isAnyLocalAddress()
                ? hostName()
                : settings.listen().getHostString();
        String place = (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
        LOG.info(
                "the live page is at http://{}, and Foxglove's protocol at ws://{}; {}",
                place,
                place,
                address.getAddress().isLoopbackAddress()
                        ? "only this host can connect"
                        : "anyone who reaches the port can read every topic");
    }

    @Override
    public WebSettings settings() {
        return settings;
    }

    @Override
    public Access access() {
        return access;
    }

    @Override
    public int viewerCount() {
        Viewers present = viewers;
        return present == null ? 0 : present.size();
    }

    @Override
    public void addViewer(Channel socket, BiFunction<ChannelTable, Feeds, Session> protocol) {
        Viewers present = viewers;
        if (present == null) {
            present = new Viewers(
                    services,
                    settings::shows,
                    settings::isWritable,
                    socket.eventLoop(),
                    background,
                    () -> viewers = null);
            viewers = present;
        }
        present.add(socket, protocol);
    }

    /** Any thread. */
    void onServicesChanged() {
        Viewers present = viewers;
        if (present != null) {
            present.onServicesChanged();
        }
    }

    /** A viewer that is refused dials again every few seconds, so only the first refusal in a while is logged. */
    @Override
    public void onRefused(Channel socket, String reason) {
        String from = socket.remoteAddress() instanceof InetSocketAddress address ? address.getHostString() : "";
        String problem = Words.printable("a connection was refused: " + reason);
        if (recentRefusal() == null) {
            LOG.warn("{}: {}", from, problem);
        }
        refusal = new Refusal(
                System.nanoTime(),
                new Finding(
                        "",
                        "viewer_refused",
                        from,
                        problem,
                        "If the viewer is not yours, there is nothing to do. This finding goes a minute after the last attempt."));
    }

    private @Nullable Finding recentRefusal() {
        Refusal latest = refusal;
        return latest != null && System.nanoTime() - latest.atNs < REFUSAL_SHOWN_NS ? latest.finding : null;
    }

    @Override
    public List<Finding> findings() {
        String reason = notListening;
        if (!reason.isEmpty()) {
            return List.of(new Finding(
                    "",
                    "web_unavailable",
                    "web",
                    reason,
                    "The gateway keeps trying. --web or 'web' in its file sets the port."));
        }
        return Stream.concat(Stream.ofNullable(recentRefusal()), unknownLinks()).toList();
    }

    /** A mistyped name would hide a link's topics without a word. */
    private Stream<Finding> unknownLinks() {
        Links links = services.get().links();
        if (links == null || settings.links().isEmpty()) {
            return Stream.empty();
        }
        List<String> known = Stream.concat(links.plan().links().stream().map(LinkSpec::name), Stream.of(TopicId.LOCAL))
                .toList();
        return settings.links().stream()
                .filter(name -> !known.contains(name))
                .sorted()
                .map(name -> new Finding(
                        "",
                        "web_link_unknown",
                        "web",
                        Words.printable(Words.unknown("link", name, known)),
                        "Viewers see only the topics of the links that 'links' under 'web' names."));
    }

    /** Returns when the port is free and the viewers are gone. */
    @Override
    public void close() {
        CompletableFuture.runAsync(this::stop, background).join();
    }

    private void stop() {
        background.shutdown();
        if (thread != null) {
            thread.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
        }
    }
}
