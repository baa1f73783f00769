package org.skybridge.web.foxglove;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.web.channel.Channel;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.viewer.Feeds;
import org.skybridge.web.viewer.Frames;
import org.skybridge.web.viewer.JsonObject;
import org.skybridge.web.viewer.Session;

/** Foxglove's WebSocket protocol, version 1. Samples pass as they are, and the viewer decodes them. */
public final class FoxgloveSession implements Session {
    /** Both names stand for the same messages. */
    public static final List<String> PROTOCOLS = List.of("foxglove.websocket.v1", "foxglove.sdk.v1");

    /** Channels and replies are written about this much at a time. */
    static final int CHUNK_BYTES = 512 << 10;

    private static final byte MESSAGE_DATA = 1;
    private static final byte TIME = 2;
    private static final byte SERVICE_CALL = 2;
    private static final int DATA_HEADER_BYTES = 1 + Integer.BYTES + Long.BYTES;
    private static final long TIME_STEP_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private record Subscribed(Channel channel, Handle feed) {}

    private record Writing(ClientChannels channels, ServiceCalls calls) {}

    private final ChannelTable table;
    private final Feeds feeds;
    private final @Nullable Writing writing;
    private final StatusMessages status = new StatusMessages();
    private final Set<Channel> advertised = new LinkedHashSet<>();
    private final Map<Integer, Subscribed> subscriptions = new HashMap<>();
    private final Set<Channel> subscribed = new HashSet<>();
    private boolean greeted;
    private long advertisedVersion = -1;
    private long wallOffsetNs;
    private long toldTimeNs;

    /** {@code writable} has the names that this viewer may publish and call, and is null if it may only read. */
    public FoxgloveSession(ChannelTable table, Feeds feeds, @Nullable Predicate<String> writable) {
        this.table = table;
        this.feeds = feeds;
        writing = writable == null
                ? null
                : new Writing(new ClientChannels(table, writable), new ServiceCalls(table, writable, status));
    }

    @Override
    public Kind kind() {
        return writing == null ? Kind.READER : Kind.WRITER;
    }

    @Override
    public void onText(JsonObject message) {
        String op = message.text("op");
        switch (op) {
            case "subscribe" -> each(message.objects("subscriptions"), this::subscribe);
            case "unsubscribe" -> each(message.ids("subscriptionIds"), this::unsubscribe);
            case "advertise" -> each(message.objects("channels"), writing().channels::advertise);
            case "unadvertise" -> each(message.ids("channelIds"), writing().channels::unadvertise);
            default -> throw new RefusedException("the gateway does not support the operation '" + op + "'");
        }
    }

    /** One item that is refused does not keep the others from being done. */
    private <T> void each(List<T> items, Consumer<T> action) {
        for (T item : items) {
            try {
                action.accept(item);
            } catch (RefusedException e) {
                onRefused(String.valueOf(e.getMessage()));
            }
        }
    }

    private void subscribe(JsonObject request) {
        int id = request.id("id");
        int channelId = request.id("channelId");
        Channel channel = table.withId(channelId);
        if (channel == null || !advertised.contains(channel)) {
            throw new RefusedException("no channel has the id " + Integer.toUnsignedString(channelId));
        }
        if (subscriptions.containsKey(id)) {
            throw new RefusedException("the subscription id " + Integer.toUnsignedString(id) + " is in use");
        }

        if (!subscribed.add(channel)) {
            throw new RefusedException("this viewer has subscribed to " + channel.name + " already");
        }
        Handle feed = feeds.open(channel, 0, (sample, fits, out) -> {
            // The viewer would misread it, and PlotJuggler would end its stream.
            if (!fits) {
                return false;
            }
            ByteBuffer frame = out.binary(DATA_HEADER_BYTES + Cdr.HEADER_BYTES + sample.length());
            Cdr.put(sample, frame.put(MESSAGE_DATA).putInt(id).putLong(sample.receivedNs() + wallOffsetNs));
            return true;
        });
        subscriptions.put(id, new Subscribed(channel, feed));
    }

    private void unsubscribe(int id) {
        Subscribed ended = subscriptions.remove(id);
        if (ended != null) {
            subscribed.remove(ended.channel);
            ended.feed.close();
        }
    }

    @Override
    public void onBinary(ByteBuffer message, long sentNs) {
        Writing allowed = writing();
        int opcode = message.remaining() > Integer.BYTES ? message.get() : -1;
        switch (opcode) {
            case MESSAGE_DATA -> allowed.channels.publish(message.getInt(), message, sentNs);
            case SERVICE_CALL -> allowed.calls.call(message, sentNs);
            default -> throw new RefusedException("a binary message is cut short, or has an unknown opcode");
        }
    }

    private Writing writing() {
        if (writing == null) {
            throw new RefusedException("this connection is read-only; to publish or call, set 'writable' and"
                    + " 'token_file' under 'web' in the gateway file, and add ?token=TOKEN to the address");
        }
        return writing;
    }

    @Override
    public void onRefused(String reason) {
        status.error(reason);
    }

    @Override
    public void catchUp(Frames out, long nowNs, long offsetNs) {
        wallOffsetNs = offsetNs;
        if (!greeted) {
            greeted = true;
            // Lichtblick speaks ROS 2 if there is a ROS_DISTRO, and has Humble's definitions for all later ones.
            out.json(Map.of(
                    "op",
                    "serverInfo",
                    "name",
                    "Skybridge",
                    "capabilities",
                    writing == null ? List.of("time") : List.of("time", "clientPublish", "services"),
                    "supportedEncodings",
                    List.of(Cdr.ENCODING),
                    "metadata",
                    Map.of("ROS_DISTRO", "humble")));
        }
        if (advertisedVersion != table.version()) {
            unadvertise(out);
            advertise(out);
        }
        if (writing != null) {
            writing.calls.catchUp(out);
        }
        status.noteSkipped(feeds);
        status.catchUp(out);
    }

    private void unadvertise(Frames out) {
        Set<Channel> gone = advertised.stream()
                .filter(channel -> table.withId(channel.id) == null)
                .collect(Collectors.toSet());
        if (!gone.isEmpty()) {
            advertised.removeAll(gone);
            Map.copyOf(subscriptions).forEach((id, subscription) -> {
                if (gone.contains(subscription.channel)) {
                    unsubscribe(id);
                }
            });
            out.json(Map.of(
                    "op",
                    "unadvertise",
                    "channelIds",
                    gone.stream().map(channel -> channel.id).toList()));
        }
    }

    private void advertise(Frames out) {
        List<Object> added = new ArrayList<>();
        Set<String> undefined = new TreeSet<>();
        int bytes = 0;
        for (Iterator<Channel> channels = table.all().iterator(); channels.hasNext() && bytes < CHUNK_BYTES; ) {
            Channel channel = channels.next();
            if (channel.hasFrames()) {
                status.noteFrames();
            } else if (channel.layout == null) {
                undefined.add(channel.type.isEmpty() ? channel.name : channel.type);
            } else if (advertised.add(channel)) {
                Map<String, Object> description = new HashMap<>(Cdr.describe(channel.layout));
                description.put("id", channel.id);
                description.put("topic", channel.name);
                added.add(description);
                bytes += description.toString().length();
            }
        }
        if (!added.isEmpty()) {
            out.json(Map.of("op", "advertise", "channels", added));
        }
        if (bytes < CHUNK_BYTES) {
            advertisedVersion = table.version();
            status.noteLeftOut(undefined, table.leftOut());
        }
    }

    /** Lichtblick dates each sample by the latest time that it was told. Without this, a write's samples would share one. */
    @Override
    public void onTime(Frames out, long timeNs) {
        if (timeNs - toldTimeNs >= TIME_STEP_NS) {
            toldTimeNs = timeNs;
            out.binary(1 + Long.BYTES).put(TIME).putLong(timeNs + wallOffsetNs);
        }
    }

    @Override
    public void close() {
        if (writing != null) {
            writing.channels.close();
            writing.calls.close();
        }
    }
}
