package org.skybridge.record;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.record.mcap.Mcap;

/** Numbers what is recorded. A track is a node with one type, and has two channels: one for CDR, one for other bytes. */
final class ChannelTable {
    static final int MAX_TRACKS = Mcap.MAX_ID / 2;
    static final int NONE = 0;

    private final Map<Track, Integer> channels = new HashMap<>();
    private final List<Track> tracks = new ArrayList<>();

    record Track(TopicId id, String type, Qos qos) {}

    static int channel(int cdrChannel, Sample.Encoding encoding) {
        return encoding == Sample.Encoding.OPAQUE ? cdrChannel + 1 : cdrChannel;
    }

    static boolean isCdr(int channel) {
        return channel % 2 == 1;
    }

    /** {@link #NONE} when MCAP's channel numbers are used up. */
    synchronized int cdrChannel(Track track) {
        if (!channels.containsKey(track) && tracks.size() < MAX_TRACKS) {
            channels.put(track, 2 * tracks.size() + 1);
            tracks.add(track);
        }
        return channels.getOrDefault(track, NONE);
    }

    synchronized Track of(int channel) {
        return tracks.get((channel - 1) / 2);
    }
}
