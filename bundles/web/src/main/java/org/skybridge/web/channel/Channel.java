package org.skybridge.web.channel;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.types.MessageType;

/** A topic as viewers see it. Its name and layout never change; its sources come and go. */
public final class Channel {
    public final int id;
    /** The topic's name, after a prefix where that alone would mix what does not belong together. */
    public final String name;

    public final String topic;
    public final String type;
    /** Null without a definition. */
    public final @Nullable MessageType layout;

    List<TopicInfo> sources = List.of();
    /** The links whose networks would send the topic if asked. */
    List<String> offeredBy = List.of();

    long samples;

    Channel(int id, String name, String topic, String type, @Nullable MessageType layout) {
        this.id = id;
        this.name = name;
        this.topic = topic;
        this.type = type;
        this.layout = layout;
    }

    /** The nodes that are advertised, with their counts as of the latest refresh. */
    public List<TopicInfo> sources() {
        return sources;
    }

    public List<String> offeredBy() {
        return offeredBy;
    }

    /** How many samples its sources have had, as of the latest refresh. */
    public long samples() {
        return samples;
    }

    /** Whether it has a protocol's whole frames, such as MAVLink's, and not CDR. Their topic is also their type. */
    public boolean hasFrames() {
        return type.equals(topic);
    }

    /** Whether samples of the other layout can pass as this channel's. */
    public boolean has(@Nullable MessageType other) {
        return layout != null && other != null && layout.hash().equals(other.hash());
    }

    boolean isLive() {
        return !sources.isEmpty() || !offeredBy.isEmpty();
    }
}
