package org.skybridge.record.replay;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.text.Words;
import org.skybridge.record.bag.Bag;
import org.skybridge.record.bag.Channel;
import org.skybridge.record.bag.Message;
import org.skybridge.record.mcap.Mcap;

/** Publishes a recording's messages as local topics, each when the pace says. */
public final class Player implements Bag.Sink {
    /** Fewer than a route from a local topic queues, in samples and in bytes. */
    private static final int BURST_SAMPLES = 64;

    private static final int BURST_BYTES = 4 << 20;
    private static final int MAX_PADDING = 3;
    private static final int NAMES_SHOWN = 5;

    /** Decides when each sample is published. */
    public interface Pace {
        /** Returns when this much of the recording has passed. */
        void reach(long offsetNs) throws InterruptedException;

        /** Returns when the loop has had a turn, so that a burst overruns no ring. */
        void letLoopCatchUp();
    }

    private record Output(Publisher publisher, String type, int fixedSize) {}

    private final Registry registry;
    private final Types types;
    private final Predicate<String> isWithheld;
    private final Pace pace;
    private final Consumer<String> notices;
    private final Map<String, Output> byTopic = new HashMap<>();
    private final Map<Channel, Output> byChannel = new HashMap<>();
    private final Map<Channel, Px4Conversion> conversions = new HashMap<>();
    private final Sample view = new Sample();
    private long published;
    private long leftOut;
    private long unusable;
    private int burstSamples;
    private int burstBytes;

    public Player(Registry registry, Types types, Predicate<String> isWithheld, Pace pace, Consumer<String> notices) {
        this.registry = registry;
        this.types = types;
        this.isWithheld = isWithheld;
        this.pace = pace;
        this.notices = notices;
    }

    /** Advertises the topics ahead, so that subscribers can find them before the first sample. It names those that it cannot play. */
    public void advertise(List<Channel> channels) {
        Set<String> refusals = new LinkedHashSet<>();
        for (Channel channel : channels) {
            try {
                byChannel.put(channel, outputFor(channel));
            } catch (RefusedException e) {
                refusals.add(Words.printable("left out " + channel.topic() + ": " + e.getMessage()));
            }
        }
        refusals.forEach(notices);
    }

    @Override
    public void accept(Message message, long offsetNs) throws InterruptedException {
        Output output = byChannel.get(message.channel());
        if (output == null) {
            leftOut++;
            return;
        }
        Sample sample = sampleOf(message, output);
        if (sample == null) {
            unusable++;
            return;
        }
        pace.reach(offsetNs);
        if (output.publisher.publish(sample)) {
            published++;
        } else {
            unusable++;
        }
        burstBytes += sample.length();
        if (++burstSamples == BURST_SAMPLES || burstBytes >= BURST_BYTES) {
            burstSamples = 0;
            burstBytes = 0;
            pace.letLoopCatchUp();
        }
    }

    private @Nullable Sample sampleOf(Message message, Output output) {
        Px4Conversion conversion = conversions.get(message.channel());
        if (conversion != null) {
            try {
                return conversion.convert(message);
            } catch (RefusedException outOfRange) {
                return null;
            }
        }
        if (!message.wrapCdr(view)) {
            return null;
        }
        // ros2 bag keeps the padding that RTPS added.
        int padding = view.length() - output.fixedSize;
        return output.fixedSize > 0 && padding > 0 && padding <= MAX_PADDING
                ? view.wrap(view.buffer(), view.offset(), output.fixedSize)
                : view;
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

    /** Samples that are not plain CDR, that do not fit their type, or that the registry refused. */
    long unusable() {
        return unusable;
    }

    public void close() {
        byTopic.values().forEach(output -> output.publisher.close());
    }

    private Output outputFor(Channel channel) {
        if (isWithheld.test(channel.topic())) {
            throw new RefusedException("it goes to a device; --to-devices publishes it");
        }
        if (channel.isUlog()) {
            Px4Conversion conversion = Px4Conversion.of(channel, types);
            List<String> absent = List.copyOf(conversion.absentFields());
            if (!absent.isEmpty()) {
                notices.accept(Words.printable(channel.topic() + " is logged without " + Words.some(absent, NAMES_SHOWN)
                        + ", played as NaN or 0"));
            }
            conversions.put(channel, conversion);
            return outputFor(conversion.topicOf(channel), conversion.type.name(), channel.qos());
        }
        if (!channel.isCdr() || channel.type().equals(Mcap.BYTES_TYPE)) {
            throw new RefusedException("its messages are '"
                    + (channel.isCdr() ? "application/octet-stream" : channel.encoding()) + "', not CDR");
        }
        return outputFor(channel.topic(), channel.type(), channel.qos());
    }

    private Output outputFor(String topic, String typeName, Qos qos) {
        if (topic.isEmpty() || typeName.isEmpty() || Math.max(topic.length(), typeName.length()) > Topic.MAX_NAME) {
            throw new RefusedException("DDS needs a name and a type of 1 to " + Topic.MAX_NAME + " characters");
        }
        Output output = byTopic.computeIfAbsent(topic, unused -> {
            MessageType type = types.find(typeName);
            TopicSpec spec = new TopicSpec(typeName, TopicSpec.VARIABLE, qos);
            return new Output(
                    registry.advertise(TopicId.fromLocal(topic), spec), typeName, type == null ? 0 : type.fixedSize());
        });
        if (!output.type.equals(typeName)) {
            throw new RefusedException("it is recorded as " + typeName + " too, and played as " + output.type);
        }
        return output;
    }
}
