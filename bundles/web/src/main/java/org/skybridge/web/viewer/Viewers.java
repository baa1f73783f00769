package org.skybridge.web.viewer;

import io.netty.channel.Channel;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.registry.Registry;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.channel.GatewayServices;
import org.skybridge.web.channel.Survey;

/**
 * The viewers that are connected. At each tick, each gets what has come since the last in one write. This object and
 * its timer last from the first viewer's arrival until the last one leaves. On the server's thread.
 */
public final class Viewers {
    public static final int MAX_VIEWERS = 32;

    static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(50);

    /** A write costs far more than the telemetry in it. While a tick sends less than this, the next waits twice as long. */
    private static final int LIGHT_BYTES = 16 << 10;

    /** The page shows each survey. Other viewers need one only for a network's new topics, or a change of layout. */
    private static final long PAGE_SURVEY_PERIOD_NS = TimeUnit.SECONDS.toNanos(1);

    private static final long SURVEY_PERIOD_NS = TimeUnit.SECONDS.toNanos(2);
    private static final long MAX_WRITING_BYTES = 16 << 20;
    /** A smaller change of the wall clock is not followed, since viewers clear their plots when time steps back. */
    private static final long CLOCK_STEP_NS = TimeUnit.SECONDS.toNanos(1);

    final Frames out = new Frames();
    final Batch batch = new Batch();
    long writingBytes;
    long bytesSinceTick;

    private final Supplier<GatewayServices> services;
    private final Executor surveyor;
    private final Runnable onEnd;
    private final Loop loop;
    private final ChannelTable table;
    private final ScheduledExecutorService thread;
    private Future<?> timer;
    private List<Viewer> all = List.of();
    private @Nullable Registry registry;
    private Handle listening = () -> {};
    /** Writers are pinged at each tick, which dates what they send. */
    private boolean hasWriter;

    private long surveyDueNs;
    private long wallOffsetNs;

    private volatile Survey survey = Survey.NONE;
    private volatile boolean surveying;
    private volatile boolean surveyed;
    private volatile boolean changed;

    /** The surveyor runs what waits for the loop. {@code onEnd} runs when the last viewer has left. */
    public Viewers(
            Supplier<GatewayServices> services,
            Predicate<String> shownLinks,
            Predicate<String> writable,
            ScheduledExecutorService thread,
            Executor surveyor,
            Runnable onEnd) {
        this.onEnd = onEnd;
        this.services = services;
        this.surveyor = surveyor;
        loop = services.get().loop();
        table = new ChannelTable(services.get(), shownLinks, writable);
        this.thread = thread;
        timer = thread.schedule(this::tick, TICK_NS, TimeUnit.NANOSECONDS);
    }

    /** Serves a WebSocket whose handshake is done. */
    public void add(Channel socket, BiFunction<ChannelTable, Feeds, Session> protocol) {
        Feeds feeds = new Feeds(table);
        Viewer viewer = new Viewer(this, socket, feeds, protocol.apply(table, feeds));
        all = Stream.concat(all.stream(), Stream.of(viewer)).toList();
        hasWriter = has(Session.Kind.WRITER);
        socket.pipeline().addLast(viewer);
        surveyDueNs = 0;
        surveyIfDue(nowNs());
    }

    void remove(Viewer viewer) {
        all = all.stream().filter(other -> other != viewer).toList();
        hasWriter = has(Session.Kind.WRITER);
        if (all.isEmpty()) {
            onEnd.run();
            timer.cancel(false);
            listening.close();
        }
    }

    public int size() {
        return all.size();
    }

    private void tick() {
        boolean light = bytesSinceTick < LIGHT_BYTES && !hasWriter;
        bytesSinceTick = 0;
        timer = thread.schedule(this::tick, light ? 2 * TICK_NS : TICK_NS, TimeUnit.NANOSECONDS);
        surveyIfDue(nowNs());
        // Channels are named by the gateway's domain, which the first survey tells.
        if (changed && surveyed) {
            refresh();
        }
        long nowNs = nowNs();
        for (Viewer viewer : all) {
            viewer.guarded(() -> viewer.tick(nowNs));
        }
    }

    private void refresh() {
        changed = false;
        GatewayServices gateway = services.get();
        if (!Objects.equals(registry, gateway.registry())) {
            registry = gateway.registry();
            listening.close();
            listening = registry == null ? () -> {} : registry.listen(id -> changed = true);
        }
        table.refresh(gateway, survey);
    }

    /** Any thread. */
    public void onServicesChanged() {
        changed = true;
    }

    private void surveyIfDue(long nowNs) {
        if (surveying || nowNs < surveyDueNs) {
            return;
        }
        boolean forPage = has(Session.Kind.PAGE);
        surveyDueNs = nowNs + (forPage ? PAGE_SURVEY_PERIOD_NS : SURVEY_PERIOD_NS);
        long offsetNs = loop.wallNs(nowNs) - nowNs;
        if (Math.abs(offsetNs - wallOffsetNs) > CLOCK_STEP_NS) {
            wallOffsetNs = offsetNs;
        }
        boolean forWriters = hasWriter;
        surveying = true;
        surveyor.execute(() -> {
            try {
                survey = survey.next(services.get(), forWriters, forPage);
                surveyed = true;
                changed = true;
            } finally {
                surveying = false;
            }
        });
    }

    private boolean has(Session.Kind kind) {
        return all.stream().anyMatch(viewer -> viewer.session.kind() == kind);
    }

    long nowNs() {
        return loop.clockNs();
    }

    long wallOffsetNs() {
        return wallOffsetNs;
    }

    boolean isShortOfMemory() {
        return writingBytes > MAX_WRITING_BYTES;
    }
}
