package org.skybridge.record.replay;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.topic.Qos;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.McapReader;
import org.skybridge.record.mcap.QosProfiles;

/** What a recording holds, as far as that shows without opening its chunks. */
public final class RecordingSummary implements McapReader.Visitor {
    private final Map<Integer, String> types = new HashMap<>();
    private final Map<Integer, Channel> channels = new TreeMap<>();
    private final Set<String> toDevice = new HashSet<>();
    private long firstNs = Long.MAX_VALUE;
    private long lastNs;

    record Channel(String topic, String type, String encoding, Qos qos) {}

    @Override
    public void schema(int id, String name) {
        types.putIfAbsent(id, name);
    }

    @Override
    public void channel(int id, int schemaId, String topic, String encoding, Map<String, String> details) {
        channels.computeIfAbsent(
                id,
                unused -> new Channel(
                        topic,
                        types.getOrDefault(schemaId, ""),
                        encoding,
                        QosProfiles.parse(details.getOrDefault(QosProfiles.KEY, ""))));
    }

    @Override
    public void metadata(String name, Map<String, String> values) {
        if (name.equals(Mcap.TO_DEVICE)) {
            toDevice.addAll(values.keySet());
        }
    }

    @Override
    public void span(long fromNs, long toNs) {
        firstNs = Math.min(firstNs, fromNs);
        lastNs = Math.max(lastNs, toNs);
    }

    Map<Integer, Channel> channels() {
        return channels;
    }

    /** Whether a gateway that heard this topic would be likely to pass it to a device. */
    boolean isCommand(String topic, Commands commands) {
        return toDevice.contains(topic) || commands.includes(topic);
    }

    long firstNs() {
        return Math.min(firstNs, lastNs);
    }

    public long durationNs() {
        return lastNs - firstNs();
    }
}
