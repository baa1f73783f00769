package org.skybridge.web.page;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.text.Words;
import org.skybridge.web.channel.Channel;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.channel.Survey;
import org.skybridge.web.viewer.Feeds;
import org.skybridge.web.viewer.Frames;
import org.skybridge.web.viewer.JsonObject;
import org.skybridge.web.viewer.Session;

/**
 * The page's own protocol, in JSON. The gateway decodes, so that only the fields in view cross the link. It is private
 * to the page, which comes from the same bundle.
 *
 * <ul>
 *   <li>The page sends {@code watch} with all that it wants: topics by name, each with the fields to plot, or with
 *       none for its values.
 *   <li>The gateway sends {@code topics} when they change, {@code state} each second, a {@code point} for each sample
 *       of a plotted topic, and {@code values} a few times a second.
 * </ul>
 */
public final class PageSession implements Session {
    public static final String PROTOCOL = "skybridge.page";

    private static final int MAX_WATCHES = 128;
    private static final int MAX_FIELDS = 128;
    private static final int HEX_BYTES = 128;
    private static final long VALUES_PERIOD_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private record Watch(String topic, List<String> fields) {}

    private record Opened(Channel channel, Handle feed) {}

    private final ChannelTable table;
    private final Feeds feeds;
    private final Map<Watch, Opened> opened = new HashMap<>();
    private Set<Watch> wanted = Set.of();
    private long toldVersion = -1;
    private long toldSurveyNs;
    private long wallOffsetNs;
    private String refusal = "";

    public PageSession(ChannelTable table, Feeds feeds) {
        this.table = table;
        this.feeds = feeds;
    }

    @Override
    public Kind kind() {
        return Kind.PAGE;
    }

    @Override
    public void onText(JsonObject message) {
        Set<Watch> watches = message.objects("watch").stream()
                .map(watch -> new Watch(watch.text("topic"), watch.texts("fields")))
                .collect(Collectors.toSet());
        if (watches.size() > MAX_WATCHES || watches.stream().anyMatch(watch -> watch.fields.size() > MAX_FIELDS)) {
            throw new RefusedException("a page shows at most " + MAX_WATCHES + " topics at once, and plots "
                    + MAX_FIELDS + " fields of each");
        }
        wanted = watches;
        follow();
    }

    /** A topic may be watched before it has a channel, and its channel may be replaced. */
    private void follow() {
        Map.copyOf(opened).forEach((watch, open) -> {
            if (!wanted.contains(watch) || table.named(watch.topic) != open.channel) {
                opened.remove(watch);
                open.feed.close();
            }
        });
        for (Watch watch : wanted) {
            Channel channel = table.named(watch.topic);
            if (channel != null && !opened.containsKey(watch)) {
                Handle feed = watch.fields.isEmpty()
                        ? feeds.open(channel, VALUES_PERIOD_NS, valuesOf(channel))
                        : feeds.open(channel, 0, pointsOf(channel, watch.fields));
                opened.put(watch, new Opened(channel, feed));
            }
        }
    }

    private Feeds.Encoder valuesOf(Channel channel) {
        return (sample, fits, out) -> {
            List<?> rows;
            String problem = "";
            try {
                rows = Fields.rows(decode(channel, sample, fits));
            } catch (RefusedException e) {
                problem = String.valueOf(e.getMessage());
                byte[] start = new byte[Math.min(sample.length(), HEX_BYTES)];
                sample.buffer().get(sample.offset(), start);
                String hex = HexFormat.ofDelimiter(" ").formatHex(start) + (start.length < sample.length() ? " …" : "");
                rows = List.of(List.of(Words.count(sample.length(), "byte"), hex, false));
            }
            out.json(Map.of(
                    "op", "values", "topic", channel.name, "ms", wallMs(sample), "rows", rows, "problem", problem));
            return true;
        };
    }

    private Feeds.Encoder pointsOf(Channel channel, List<String> fields) {
        List<List<Object>> paths = fields.stream().map(Fields::parse).toList();
        return (sample, fits, out) -> {
            try {
                Map<String, Object> decoded = decode(channel, sample, fits);
                Map<String, @Nullable Number> values = new HashMap<>();
                for (int i = 0; i < fields.size(); i++) {
                    values.put(fields.get(i), Fields.number(decoded, paths.get(i)));
                }
                out.json(Map.of("op", "point", "topic", channel.name, "ms", wallMs(sample), "values", values));
                return true;
            } catch (RefusedException e) {
                return false;
            }
        };
    }

    private Map<String, Object> decode(Channel channel, Sample sample, boolean fits) {
        if (channel.hasFrames()) {
            MessageType frame = table.gateway().frameType(channel.type);
            if (frame == null) {
                throw new RefusedException("the gateway has no definition of " + channel.type
                        + ". Put its dialect's XML under 'types' in the gateway file");
            }
            return frame.decode(sample);
        }
        if (channel.layout == null || !fits) {
            throw new RefusedException(
                    channel.type.isEmpty()
                            ? "its publisher names no type"
                            : "the gateway has no definition of " + channel.type
                                    + " that fits these samples. Give it the firmware's package with --types, or 'types' in its file");
        }
        return channel.layout.decode(sample);
    }

    private double wallMs(Sample sample) {
        long wallUs = (sample.receivedNs() + wallOffsetNs) / 1000;
        return wallUs / 1e3;
    }

    @Override
    public void onBinary(ByteBuffer message, long sentNs) {
        throw new RefusedException("the page's protocol has no binary messages");
    }

    @Override
    public void onRefused(String reason) {
        refusal = reason;
    }

    @Override
    public void catchUp(Frames out, long nowNs, long offsetNs) {
        wallOffsetNs = offsetNs;
        Survey.Condition condition = table.survey().condition();
        if (condition == null) {
            return;
        }
        boolean surveyed = condition.takenNs() != toldSurveyNs;
        if (toldVersion != table.version()) {
            follow();
        }
        if (surveyed) {
            // The list waits for the survey, as a device that connects changes it many times in a row.
            if (toldVersion != table.version()) {
                toldVersion = table.version();
                out.json(Overview.topics(table));
            }
            toldSurveyNs = condition.takenNs();
            out.json(Overview.state(table, condition, (nowNs + offsetNs) / 1_000_000, feeds.tooSlow()));
        }
        if (!refusal.isEmpty()) {
            out.json(Map.of("op", "refused", "reason", refusal));
            refusal = "";
        }
    }

    @Override
    public void close() {
        // The viewer closes the feeds.
    }
}
