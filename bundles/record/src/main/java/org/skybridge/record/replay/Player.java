package org.skybridge.record.replay;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.text.Words;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.McapReader;

/** Publishes a recording's messages as local topics, each when the pace says. */
public final class Player implements McapReader.Visitor {
    /** Fewer than a route from a local topic queues, in samples and in bytes. */
    private static final int BURST_SAMPLES = 64;

    private static final int BURST_BYTES = 4 << 20;
    private static final int MAX_PADDING = 3;

    /** Decides when each sample is published. */
    public interface Pace {
        /** Returns when this much of the recording has passed. */
        void reach(long offsetNs) throws InterruptedException;

        /** Returns when the loop has had a turn, so that a burst overruns no ring. */
        void letLoopCatchUp();
    }

    private record Output(Publisher publisher, String type, int fixedSize) {}

    private final RecordingSummary contents;
    private final Registry registry;
    private final Function<String, @Nullable MessageType> types;
    private final Predicate<String> isWithheld;
    private final Pace pace;
    private final Consumer<String> notices;
    private final Set<Integer> considered = new HashSet<>();
    private final Map<String, Output> byTopic = new HashMap<>();
    private final @Nullable Output[] byChannel = new Output[Mcap.MAX_ID + 1];
    private final Sample sample = new Sample();
    private long published;
    private long leftOut;
    private long unusable;
    private int burstSamples;
    private int burstBytes;

    public Player(
            RecordingSummary contents,
            Registry registry,
            Function<String, @Nullable MessageType> types,
            Predicate<String> isWithheld,
            Pace pace,
            Consumer<String> notices) {
        this.contents = contents;
        this.registry = registry;
        this.types = types;
        this.isWithheld = isWithheld;
        this.pace = pace;
        this.notices = notices;
    }

    /** Advertises the topics that are known ahead, so that subscribers can find them before the first sample. */
    public void advertise() {
        contents.channels().forEach(this::consider);
    }

    @Override
    public void schema(int id, String name) {
        contents.schema(id, name);
    }

    @Override
    public void channel(int id, int schemaId, String topic, String encoding, Map<String, String> details) {
        contents.channel(id, schemaId, topic, encoding, details);
        consider(id, Objects.requireNonNull(contents.channels().get(id)));
    }

    @Override
    public void message(int channel, long sequence, long logNs, ByteBuffer bytes, int offset, int length)
            throws InterruptedException {
        Output output = byChannel[channel];
        if (output == null) {
            leftOut++;
            return;
        }
        if (length < Mcap.CDR_HEADER_BYTES || bytes.get(offset) != 0 || (bytes.get(offset + 1) & ~1) != 0) {
            unusable++;
            return;
        }
        int body = length - Mcap.CDR_HEADER_BYTES;
        // ros2 bag keeps the padding that RTPS added.
        if (output.fixedSize > 0 && body > output.fixedSize && body - output.fixedSize <= MAX_PADDING) {
            body = output.fixedSize;
        }
        pace.reach(logNs - contents.firstNs());
        Sample.Encoding encoding = bytes.get(offset + 1) == 1 ? Sample.Encoding.CDR_LE : Sample.Encoding.CDR_BE;
        sample.wrap(bytes, offset + Mcap.CDR_HEADER_BYTES, body).stamp(encoding, 0, sequence, 0);
        if (output.publisher.publish(sample)) {
            published++;
        } else {
            unusable++;
        }
        burstBytes += body;
        if (++burstSamples == BURST_SAMPLES || burstBytes >= BURST_BYTES) {
            burstSamples = 0;
            burstBytes = 0;
            pace.letLoopCatchUp();
        }
    }

    int topics() {
        return byTopic.size();
    }

    long published() {
        return published;
    }

    /** Samples of the topics that were left out. */
    long leftOut() {
        return leftOut;
    }

    /** Samples that are not plain CDR, or that the registry refused. */
    long unusable() {
        return unusable;
    }

    public void close() {
        byTopic.values().forEach(output -> output.publisher.close());
    }

    private void consider(int id, RecordingSummary.Channel channel) {
        if (considered.add(id)) {
            try {
                byChannel[id] = outputFor(channel);
            } catch (RefusedException e) {
                notices.accept(Words.printable("left out " + channel.topic() + ": " + e.getMessage()));
            }
        }
    }

    private Output outputFor(RecordingSummary.Channel channel) {
        String topic = channel.topic();
        if (isWithheld.test(topic)) {
            throw new RefusedException("it goes to a device; --to-devices publishes it");
        }
        if (!channel.encoding().equals(Mcap.CDR)) {
            throw new RefusedException("its messages are '" + channel.encoding() + "', not CDR");
        }
        if (topic.isEmpty()
                || channel.type().isEmpty()
                || Math.max(topic.length(), channel.type().length()) > Topic.MAX_NAME) {
            throw new RefusedException("DDS needs a name and a type of 1 to " + Topic.MAX_NAME + " characters");
        }
        Output output = byTopic.computeIfAbsent(topic, unused -> {
            MessageType type = types.apply(channel.type());
            TopicSpec spec = new TopicSpec(channel.type(), TopicSpec.VARIABLE, channel.qos());
            return new Output(
                    registry.advertise(TopicId.fromLocal(topic), spec),
                    channel.type(),
                    type == null ? 0 : type.fixedSize());
        });
        if (!output.type.equals(channel.type())) {
            throw new RefusedException("it is recorded as " + channel.type() + " too, and played as " + output.type);
        }
        return output;
    }
}
